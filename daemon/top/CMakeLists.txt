pkg_check_modules(ncursesw REQUIRED IMPORTED_TARGET ncursesw)
pmu_library(top PUBLIC pmu_figures PRIVATE PkgConfig::ncursesw)
