pmu_library(config PUBLIC pmu_history pmu_model PRIVATE pmu_formats pmu_process spdlog::spdlog)
