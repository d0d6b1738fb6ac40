pmu_library(schedule PUBLIC pmu_http pmu_metrics pmu_process pmu_survey Boost::headers Threads::Threads
                     PRIVATE pmu_config spdlog::spdlog)
target_compile_definitions(pmu_schedule PUBLIC PMU_VERSION="${PROJECT_VERSION}")
