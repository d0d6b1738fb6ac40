pmu_test(history pmu_rig pmu_commands SQLite::SQLite3)
