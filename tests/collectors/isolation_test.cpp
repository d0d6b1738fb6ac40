#include "collectors/host/isolation.h"

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kIsolated = "/sys/devices/system/cpu/isolated";

TEST(Isolation, NothingIsOpenedOnIsolatedOrTicklessCpus) {
  Rig rig{"icelake-sp", {}, [](FakeHost& host) {
            host.set_file(kIsolated, "2-3");
            host.set_file("/sys/devices/system/cpu/nohz_full", "7");
          }};
  rig.host.count(kInstructions, 10);
  rig.tick();
  for (const int cpu : {2, 3, 7}) EXPECT_THAT(rig.host.open_groups({.cpu = cpu}), IsEmpty());
  // The sensor of the core that CPUs 2 and 3 share.
  EXPECT_THAT(rig.host.paths_opened(), Not(Contains("/sys/class/hwmon/hwmon0/temp3_input")));
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(0)), 20);
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(1)), 30);
  EXPECT_THAT(rig.plan().warnings, ElementsAre(AllOf(HasSubstr("3 isolated CPUs"),
                                                     HasSubstr("count_isolated_cpus: true"))));

  rig.settings.count_isolated_cpus = true;
  rig.reload();
  rig.host.count(kInstructions, 10);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 130);
  EXPECT_THAT(rig.plan().warnings, IsEmpty());
}

TEST(Isolation, ASocketThatTheKernelReadsThroughAnIsolatedCpuIsLeftOutAndNamed) {
  Rig rig{"icelake-sp", {}, [](FakeHost& host) { host.set_file(kIsolated, "4-5"); }};
  rig.host.count(kPackageEnergy, kCountsInAJoule);
  rig.tick();
  EXPECT_THAT(rig.host.open_groups({.cpu = 4}), IsEmpty());
  for (const char* name :
       {kReadBytes, kJoules, "pmu_power_limit_watts", "pmu_package_temperature_celsius"}) {
    EXPECT_THAT(rig.samples(name, of_socket(0)), Not(IsEmpty())) << name;
    EXPECT_THAT(rig.samples(name, of_socket(1)), IsEmpty()) << name;
  }
  EXPECT_THAT(rig.plan().warnings, Contains(AllOf(HasSubstr("socket 1"), HasSubstr("CPU 4"))));
  for (const char* name : {"memory", "power", "thermal", "interconnect", "io", "cache"}) {
    EXPECT_TRUE(rig.health(name).up) << name;
    EXPECT_EQ(rig.reason(name), "disabled") << name;
    EXPECT_THAT(rig.health(name).status.fix, HasSubstr("count_isolated_cpus: true")) << name;
  }
  EXPECT_EQ(rig.reason("core"), "ok");

  rig.settings.count_isolated_cpus = true;
  rig.reload();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 0);
}

TEST(Isolation, OneDieOfASocketDoesNotPassForTheSocket) {
  FakeMachine machine = server("cascadelake-sp");
  for (auto& cpu : machine.cpus) cpu.die = std::exchange(cpu.core, 0);
  Rig rig{machine, only("memory", {.numbers = {{"peak_bytes_per_second", 100e9}}}),
          [](FakeHost& host) { host.set_file(kIsolated, "6-7"); }};
  rig.tick(2s);
  EXPECT_THAT(rig.samples("pmu_memory_utilization_ratio", of_socket(0)), SizeIs(1));
  EXPECT_THAT(rig.samples("pmu_memory_utilization_ratio", of_socket(1)), IsEmpty());
}

TEST(Isolation, AnIsolatedCacheComplexCostsItsSocketNoMemoryTraffic) {
  Rig rig{"zen4", {}, [](FakeHost& host) { host.set_file(kIsolated, "2-3"); }};
  EXPECT_THAT(rig.host.open_groups({.cpu = 2}), IsEmpty());
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 0);
  EXPECT_THAT(rig.plan().warnings, ElementsAre(HasSubstr("2 isolated CPUs")));
}

TEST(Isolation, ACollectorThatLosesEveryBoxToItSaysSo) {
  Rig rig{server("sapphirerapids", {.sockets = 1}), only("memory"),
          [](FakeHost& host) { host.set_file(kIsolated, "0"); }};
  EXPECT_FALSE(rig.health("memory").up);
  EXPECT_THAT(rig.health("memory").status.fix, HasSubstr("count_isolated_cpus: true"));
}

TEST(Isolation, AKernelWithoutTicklessCpusExcludesNone) {
  Rig rig{"icelake-sp", only("core"),
          [](FakeHost& host) { host.set_file("/sys/devices/system/cpu/nohz_full", "(null)"); }};
  EXPECT_THAT(rig.host.open_groups(kInstructions), SizeIs(8));
}

TEST(Isolation, EnergyThatIsLostBesideSleepStatesThatAreNotHasAReason) {
  Rig rig{server("icelake-sp", {.sockets = 1}), only("power"),
          [](FakeHost& host) { host.set_file(kIsolated, "0-1"); }};
  EXPECT_THAT(rig.samples(kJoules), IsEmpty());
  EXPECT_THAT(rig.samples("pmu_core_cstate_seconds_total"), SizeIs(1));
  EXPECT_EQ(rig.reason("power"), "disabled");
}

TEST(Isolation, ANodeOrACpuThatLosesItsSeriesHasAReason) {
  for (const auto& [granularity, cpus, series] :
       {std::tuple{"numa_node", "4-7", 1}, {"cpu", "2-3", 6}}) {
    Rig rig{"icelake-sp", only("core", {.granularity = granularity}),
            [&](FakeHost& host) { host.set_file(kIsolated, cpus); }};
    EXPECT_THAT(rig.samples(kInstructionsTotal), SizeIs(series));
    EXPECT_EQ(rig.reason("core"), "disabled");
    EXPECT_THAT(rig.collector("core").plan().omissions, SizeIs(5));  // One for each metric.
  }
}

TEST(Isolation, ACacheThatCountedCpusUseIsNotLeftOutOfTheirSum) {
  for (const bool wholly : {true, false}) {
    Rig rig{"zen4", only("core"), [&](FakeHost& host) {
              host.set_file(kIsolated, wholly ? "2-3" : "2");
              host.set_file("/sys/devices/system/cpu/cpu2/cache/index3/shared_cpu_list", "2-3");
            }};
    rig.host.count({"amd_l3", 0x0104}, 10);
    rig.tick();
    EXPECT_EQ(rig.sample("pmu_cpu_llc_misses_total", of_socket(0)),
              wholly ? std::optional{10.0} : std::nullopt);
    EXPECT_EQ(rig.sample("pmu_cpu_llc_misses_total", of_socket(1)), 20);
    EXPECT_EQ(rig.reason("core"), wholly ? "ok" : "disabled");
  }
}

TEST(Isolation, CpusThatOnlyTheCommandLineIsolatesAreLeftAlone) {
  Rig rig{"icelake-sp", {}, [](FakeHost& host) {
            host.set_file("/proc/cmdline", "ro isolcpus=managed_irq,2-3,N quiet");
          }};
  for (int cpu = 0; cpu < 8; ++cpu) {
    EXPECT_EQ(rig.host.open_groups({.cpu = cpu}).empty(), cpu == 2 || cpu == 3 || cpu == 7) << cpu;
  }
}

TEST(Isolation, TheCommandLineIsReadAsTheKernelReadsIt) {
  const std::vector<std::pair<const char*, std::set<int>>> cases{
      {"isolcpus=managed_irq,1,4-5", {1, 4, 5}},
      {"isolcpus=nohz,domain,managed_irq,0-15:2/8", {0, 1, 8, 9}},
      {"isolcpus=\"managed_irq,14-N\" isolcpus=managed_irq,3", {3, 14, 15}},
      {"isolcpus=managed_irq,all:1/8", {0, 8}},
      {"isolcpus=managed_irq,all", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}},
      {"isolcpus=2-3", {}},  // sysfs shows these.
      {"isolcpus=managed_irq,2,5-3", {}},
      {"xisolcpus=managed_irq,2 -- isolcpus=managed_irq,3", {}}};
  for (const auto& [line, cpus] : cases) EXPECT_EQ(parse_managed_irq_cpus(line, 15), cpus) << line;
}

TEST(Isolation, AnIsolatedCpusetIsFollowedAsItComesAndGoes) {
  const std::string partition = "/sys/fs/cgroup/fast/cpuset.cpus.";
  for (const bool kernel_lists_them : {true, false}) {
    Rig rig{"icelake-sp", only("core")};
    const auto isolate = [&](bool on) {
      rig.host.set_file("/sys/fs/cgroup/cgroup.subtree_control", "cpuset cpu");
      rig.host.set_file(partition + "effective", "6-7");
      rig.host.set_file(partition + "partition", on ? "isolated" : "isolated invalid (no CPUs)");
      if (kernel_lists_them)
        rig.host.set_file("/sys/fs/cgroup/cpuset.cpus.isolated", on ? "6-7" : "");
      rig.tick();
    };
    isolate(true);
    EXPECT_THAT(rig.host.open_groups(kInstructions), SizeIs(6));
    isolate(false);
    EXPECT_THAT(rig.host.open_groups(kInstructions), SizeIs(8));
  }
}

}  // namespace
}  // namespace pmu::test
