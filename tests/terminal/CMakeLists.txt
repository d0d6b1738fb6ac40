pmu_test(terminal pmu_commands pmu_top)
