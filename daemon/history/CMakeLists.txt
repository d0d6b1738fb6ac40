find_package(SQLite3 3.37 REQUIRED GLOBAL)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pmu_library(history PUBLIC pmu_model pmu_process
                    PRIVATE Boost::headers PkgConfig::libdeflate SQLite::SQLite3 spdlog::spdlog)
