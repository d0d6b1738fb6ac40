find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Optimizing test code costs minutes and checks nothing more. Benchmarks are optimized.
add_library(pmu_test_options INTERFACE)
target_compile_options(pmu_test_options INTERFACE -O0)
target_link_libraries(pmu_test_options INTERFACE GTest::gmock rapidcheck)

# Makes the program <name>_test from the current folder, linked with the libraries that follow.
function(pmu_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE pmu_test_main pmu_test_options ${ARGN})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES TIMEOUT 600)
endfunction()

# A test may look into any layer.
include_directories(${PROJECT_SOURCE_DIR})
pmu_add_folders()
