cmake_minimum_required(VERSION 3.25)
project(pmu-exporter VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(PMU_TESTS "Build the tests and benchmarks" ON)
option(PMU_WERROR "Treat warnings as errors" ON)
set(PMU_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

# Most of a source's compile time goes on headers and templates that its neighbours share. So a
# folder's sources are compiled together, and their private names must differ.
option(CMAKE_UNITY_BUILD "Compile the sources of each folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Designated initializers leave out defaulted members on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${PMU_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 reports these inside std::string and std::variant when it optimizes (GCC bug 105329).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # It takes the sources of a unity build for headers, which should have no anonymous namespace.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(PMU_SANITIZE)
  add_compile_options(-fsanitize=${PMU_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PMU_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)

# Lets a target, and whatever links it, include the current folder's headers. Nothing else can
# reach them, which keeps dependencies running one way.
function(pmu_export_headers target)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
             OUTPUT_VARIABLE folder)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# Makes the library pmu_<name> from the current folder and the folders below it.
function(pmu_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(pmu_${name} STATIC ${sources})
  pmu_export_headers(pmu_${name})
  target_link_libraries(pmu_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(pmu_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(config)
add_subdirectory(collectors)
add_subdirectory(daemon)
add_subdirectory(systemd)
add_subdirectory(packaging)
if(PMU_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

install(FILES CONTRIBUTING.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
