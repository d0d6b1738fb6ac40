pkg_check_modules(LIBCAP REQUIRED IMPORTED_TARGET libcap)
pmu_library(opener PUBLIC pmu_opener_client Threads::Threads PRIVATE PkgConfig::LIBCAP)
