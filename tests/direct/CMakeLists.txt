pmu_test(direct pmu_opener pmu_rig pmu_formats)
