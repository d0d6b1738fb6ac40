pmu_library(opener_client PUBLIC pmu_direct)
