pmu_library(commands PUBLIC pmu_config pmu_schedule pmu_replay pmu_opener
                     PRIVATE pmu_formats pmu_service pmu_sets spdlog::spdlog)
