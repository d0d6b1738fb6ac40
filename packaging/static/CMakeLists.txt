# pmu-exporter-static: the objects of pmu-exporter, linked so that they run on any distribution.
# It is built only when asked for, because it downloads sources.

# Debian has no static build of these four libraries, so the parts that we use are compiled from
# its source packages, against the installed headers.
set(folder ${CMAKE_CURRENT_BINARY_DIR}/sources)
set(sources
  libfmt-dev/src/format.cc
  libspdlog-dev/src/spdlog.cpp libspdlog-dev/src/stdout_sinks.cpp libspdlog-dev/src/color_sinks.cpp
  libspdlog-dev/src/async.cpp libsimdjson-dev/singleheader/simdjson.cpp
  prometheus-cpp-dev/core/src/text_serializer.cc prometheus-cpp-dev/core/src/serializer.cc)
list(TRANSFORM sources PREPEND ${folder}/)
add_custom_command(
  OUTPUT ${sources}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetch-sources ${folder}
          libfmt-dev libspdlog-dev libsimdjson-dev prometheus-cpp-dev
  DEPENDS fetch-sources VERBATIM)

add_library(pmu_third_party STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(pmu_third_party PRIVATE spdlog::spdlog simdjson::simdjson)
target_compile_options(pmu_third_party PRIVATE -w)
set_target_properties(pmu_third_party PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

# Adds to `archives` each library of ours that the target needs. They are linked by file name, since
# by target name they would bring the shared libraries with them.
function(collect_archives target)
  get_target_property(needed ${target} LINK_LIBRARIES)
  list(FILTER needed INCLUDE REGEX "^pmu_")
  foreach(library IN LISTS needed)
    if(NOT library IN_LIST archives)
      list(APPEND archives ${library})
      collect_archives(${library})
    endif()
  endforeach()
  set(archives ${archives} PARENT_SCOPE)
endfunction()
set(archives pmu_third_party)
collect_archives(pmu-exporter)
list(TRANSFORM archives REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)

add_executable(pmu-exporter-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:pmu-exporter> name_service.cpp)
add_dependencies(pmu-exporter-static pmu-exporter ${archives})
target_link_libraries(pmu-exporter-static PRIVATE
  -Wl,--start-group ${files} -Wl,--end-group -lyaml-cpp ssl crypto crypt deflate cap bpf elf z sqlite3
  ncursesw tinfo)
target_link_options(pmu-exporter-static PRIVATE -static-pie LINKER:--gc-sections,-z,relro,-z,now)
set_target_properties(pmu-exporter-static PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
