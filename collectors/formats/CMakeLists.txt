find_package(pegtl REQUIRED)
find_package(simdjson REQUIRED GLOBAL)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pmu_library(formats PUBLIC pmu_model pmu_embedded
                    PRIVATE yaml-cpp taocpp::pegtl simdjson::simdjson PkgConfig::libdeflate)
