pmu_library(figures PUBLIC pmu_exposition PRIVATE simdjson::simdjson)
