pkg_check_modules(prometheus_core REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
pmu_library(exposition PUBLIC pmu_model PRIVATE PkgConfig::prometheus_core PkgConfig::libdeflate)
