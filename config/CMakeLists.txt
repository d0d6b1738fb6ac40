# Every YAML file in a folder below this one is compiled into the binary.
file(GLOB data_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.yaml)
set(entries "")
foreach(name IN LISTS data_files)
  file(READ ${name} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${data_files})
configure_file(embedded.cpp.in embedded.cpp @ONLY)

add_library(pmu_embedded STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(pmu_embedded PRIVATE ${PROJECT_SOURCE_DIR})

install(FILES pmu-exporter.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR})
