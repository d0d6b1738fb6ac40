pmu_library(figures PUBLIC pmu_exposition)
