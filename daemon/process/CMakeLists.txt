pmu_library(process PUBLIC pmu_base Threads::Threads PRIVATE Boost::headers)
