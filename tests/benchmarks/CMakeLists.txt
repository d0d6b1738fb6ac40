add_executable(benchmarks scrape_benchmark.cpp)
target_link_libraries(benchmarks PRIVATE pmu_exposition PkgConfig::prometheus_core
                                         benchmark::benchmark_main)
# Shows that they still run. It judges no time.
add_test(NAME Benchmarks.Run COMMAND benchmarks --benchmark_min_time=0 --benchmark_filter=/2000)

# What cost.py sets beside the exporter, or measures it with.
pkg_check_modules(prometheus_pull REQUIRED IMPORTED_TARGET prometheus-cpp-pull)
add_executable(page_server EXCLUDE_FROM_ALL page_server.cpp)
target_link_libraries(page_server PRIVATE pmu_http PkgConfig::prometheus_pull)
add_executable(bare_reads EXCLUDE_FROM_ALL bare_reads.cpp)
target_link_libraries(bare_reads PRIVATE pmu_host)
add_executable(borrowed_reads EXCLUDE_FROM_ALL borrowed_reads.cpp)
target_link_libraries(borrowed_reads PRIVATE pmu_base)
add_executable(bpf_maps EXCLUDE_FROM_ALL bpf_maps.cpp)
target_link_libraries(bpf_maps PRIVATE pmu_opener)
add_executable(filled_history EXCLUDE_FROM_ALL filled_history.cpp)
target_link_libraries(filled_history PRIVATE pmu_history)
add_executable(kernel_loops EXCLUDE_FROM_ALL kernel_loops.cpp)
add_library(allocation_counter MODULE EXCLUDE_FROM_ALL allocation_counter.cpp)
add_custom_target(cost_tools DEPENDS page_server bare_reads borrowed_reads bpf_maps kernel_loops
                                     allocation_counter filled_history)
