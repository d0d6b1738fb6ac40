pmu_library(rig PUBLIC pmu_survey pmu_metrics Threads::Threads)
