pmu_library(commands PUBLIC pmu_config pmu_schedule pmu_replay pmu_opener pmu_sets
                     PRIVATE pmu_formats pmu_service pmu_top spdlog::spdlog)
