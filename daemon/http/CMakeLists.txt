find_package(OpenSSL 3.0 REQUIRED GLOBAL)
pkg_check_modules(libcrypt REQUIRED IMPORTED_TARGET GLOBAL libcrypt)
pmu_library(http PUBLIC pmu_exposition pmu_figures pmu_history Boost::headers Threads::Threads
                 PRIVATE pmu_formats OpenSSL::SSL PkgConfig::libcrypt spdlog::spdlog)
add_subdirectory(live_page)
