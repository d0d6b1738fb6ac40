# Some parsers come by their sources, since their libraries would bring the whole daemon with them.
add_library(pmu_fuzz_targets STATIC targets.cpp small_machine.cpp
            ${PROJECT_SOURCE_DIR}/collectors/replay/recording_file.cpp
            ${PROJECT_SOURCE_DIR}/daemon/http/request_fields.cpp ${PROJECT_SOURCE_DIR}/daemon/http/daemon_url.cpp
            ${PROJECT_SOURCE_DIR}/daemon/figures/figures_json.cpp
            ${PROJECT_SOURCE_DIR}/daemon/history/block.cpp ${PROJECT_SOURCE_DIR}/daemon/history/query.cpp
            ${PROJECT_SOURCE_DIR}/daemon/exposition/gzip.cpp)
target_link_libraries(pmu_fuzz_targets PUBLIC pmu_host pmu_sets PkgConfig::libdeflate simdjson::simdjson)

add_library(pmu_fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(pmu_fuzz_entry PUBLIC pmu_fuzz_targets)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer $<TARGET_OBJECTS:pmu_fuzz_entry>)
  target_link_libraries(fuzzer PRIVATE pmu_fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_link_libraries(pmu_fuzz_targets PRIVATE pmu_test_options)
  add_executable(fuzz_test mutation_test.cpp)
  target_link_libraries(fuzz_test PRIVATE pmu_fuzz_targets pmu_test_main pmu_test_options)
  gtest_discover_tests(fuzz_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600)
endif()
