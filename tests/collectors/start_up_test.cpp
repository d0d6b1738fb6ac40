#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

using testing::StartsWith;

constexpr const char* kParanoid = "/proc/sys/kernel/perf_event_paranoid";

TEST(StartUp, EveryDefaultCollectorIsUpWithNoConfiguration) {
  Rig rig{"icelake-sp"};
  rig.host.count(kPackageEnergy, kCountsInAJoule);
  rig.tick();
  for (const char* name : {"core", "topdown", "software", "memory", "cache", "interconnect", "io",
                           "power", "thermal"}) {
    EXPECT_TRUE(rig.health(name).up) << name;
    EXPECT_EQ(rig.reason(name), "ok") << name << ": " << rig.health(name).status.message;
    EXPECT_EQ(rig.health(name).errors, 0) << name;
  }
}

TEST(StartUp, TooFewDescriptorsDropWholeCollectorsByPriority) {
  // core takes 5 x 512 and software 4 x 512, beside memory's and power's few hundred.
  Rig rig{server("icelake-sp", {.cores = 128}), {}, [](FakeHost& host) {
            host.set_descriptor_limit(4096);
          }};
  rig.host.count(kInstructions, 1);
  rig.tick();

  EXPECT_EQ(rig.sum(kInstructionsTotal), 512);
  EXPECT_TRUE(rig.health("memory").up);
  for (const char* name : {"software", "topdown"}) {
    EXPECT_FALSE(rig.health(name).up);
    EXPECT_EQ(rig.reason(name), "fd_limit");
  }
  EXPECT_THAT(rig.host.open_groups({"software"}), IsEmpty());
  EXPECT_THAT(rig.plan().warnings,
              Contains(testing::ContainsRegex("needs [0-9]{4} descriptors and 4096 are allowed")));
  EXPECT_LE(rig.host.descriptors(), 4096 - 256);
}

TEST(StartUp, AllCpusAreCountedFromInsideACpuset) {
  FakeMachine machine = server("icelake-sp");
  machine.files.set("/proc/self/status", "Cpus_allowed_list:\t3");
  machine.files.set("/sys/fs/cgroup/cpuset.cpus.effective", "3");
  Rig rig{machine, only("core")};
  rig.host.count(kInstructions, 100);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 800);
}

TEST(StartUp, DefaultsOpenNothingThatLockdownForbids) {
  for (const char* platform : {"haswell-ep", "icelake-sp", "sapphirerapids", "zen4"}) {
    FakeMachine machine = server(platform);
    machine.files.set("/sys/kernel/security/lockdown", "none [integrity] confidentiality");
    machine.add_pci_device("0000:01", 2, "0000:21:00.0", "nvme");
    Rig rig{machine};
    rig.tick();
    EXPECT_TRUE(rig.health("memory").up) << platform;
    EXPECT_THAT(rig.host.paths_opened(),
                Each(Not(testing::AnyOf(StartsWith("/dev/"), StartsWith("/proc/bus/pci"),
                                        testing::EndsWith("/config")))));
  }
}

TEST(StartUp, ParanoidThreeOrFourIsBlamedWhenPerfmonIsNotEnough) {
  for (const std::string level : {"3", "4"}) {
    Rig rig{"icelake-sp", {}, [&](FakeHost& host) { host.set_file(kParanoid, level); }};
    for (const char* name : {"core", "software", "memory", "interconnect"}) {
      const Health& health = rig.health(name);
      EXPECT_FALSE(health.up);
      EXPECT_EQ(rig.reason(name), "permission_denied");
      EXPECT_THAT(health.status.message, HasSubstr("perf_event_paranoid is " + level));
      EXPECT_THAT(health.status.fix, AllOf(HasSubstr("sysctl kernel.perf_event_paranoid=2"),
                                           HasSubstr("AmbientCapabilities=CAP_SYS_ADMIN")));
    }
    EXPECT_EQ(rig.sum(kInstructionsTotal), std::nullopt);
  }
}

TEST(StartUp, AProcessWithNoCapabilityIsToldToGetPerfmon) {
  Rig rig{"icelake-sp", only("core"), [](FakeHost& host) { host.set_privileges({}); }};
  EXPECT_EQ(rig.reason("core"), "permission_denied");
  EXPECT_THAT(rig.health("core").status.fix, HasSubstr("AmbientCapabilities=CAP_PERFMON"));
}

TEST(StartUp, CountingStartsUnaidedOnceItIsAllowed) {
  Rig rig{"icelake-sp", only("core"), [](FakeHost& host) { host.set_file(kParanoid, "3"); }};
  rig.tick(10min);
  rig.host.set_file(kParanoid, "2");
  rig.tick(1min);
  rig.host.count(kInstructions, 5);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 40);
  EXPECT_EQ(rig.reason("core"), "ok");
}

TEST(StartUp, MemoryControllersThatFailToOpenGiveNoSampleAndAreRetriedRarely) {
  Rig rig{"sapphirerapids", only("memory"),
          [](FakeHost& host) { host.deny({"uncore_imc"}, EINVAL); }};
  const Error first = rig.health("memory").status;
  for (int scrape = 0; scrape < 1000; ++scrape) {
    rig.tick(100ms);
    ASSERT_THAT(rig.samples(), IsEmpty());
    ASSERT_FALSE(rig.health("memory").up);
    ASSERT_EQ(rig.health("memory").status, first);
  }
  EXPECT_EQ(rig.reason("memory"), "not_supported");
  EXPECT_EQ(rig.health("memory").units_discovered, 16);
  EXPECT_EQ(rig.health("memory").units_active, 0);
  EXPECT_LT(rig.host.calls().opens, 1000);
}

TEST(StartUp, ABoxThatFailsToOpenWithholdsOnlyItsOwnSocket) {
  Rig rig{"sapphirerapids", only("memory"),
          [](FakeHost& host) { host.deny(kSapphireReads.box(3).on_socket(1), EIO); }};
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 8e9);
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), std::nullopt);
  EXPECT_FALSE(rig.health("memory").up);
  EXPECT_EQ(rig.health("memory").units_active, 15);
}

TEST(StartUp, AVirtualMachineWithNoPmuStillHasSoftwareCounts) {
  Rig rig{"vm"};
  rig.host.count(kContextSwitches, 10);
  rig.tick();
  EXPECT_EQ(rig.sum(kSwitchesTotal), 80);
  for (const char* name :
       {"core", "topdown", "memory", "cache", "interconnect", "io", "power", "thermal"}) {
    EXPECT_FALSE(rig.health(name).up) << name;
    EXPECT_EQ(rig.reason(name), "not_present") << name;
    EXPECT_THAT(rig.health(name).status.message, HasSubstr("virtual machine")) << name;
  }
  EXPECT_EQ(rig.samples().size(), 8);  // Four software families on two nodes.
}

TEST(StartUp, AMissingSensorIsCalledASensor) {
  EXPECT_EQ(Rig{"vm"}.health("thermal").status.message,
            "this virtual machine has no package temperature sensor");
  FakeMachine machine = server("zen4");
  machine.hwmon.clear();
  EXPECT_THAT(describe(Rig{machine}.health("thermal").status),
              AllOf(HasSubstr("no package temperature sensor"), HasSubstr("modprobe k10temp")));
}

TEST(StartUp, ADriverIsAdvisedOnlyIfItIsNotLoaded) {
  FakeMachine machine = server("graniterapids");
  machine.powercap.clear();
  machine.remove("uncore_upi");
  Rig rig{machine};
  EXPECT_THAT(rig.health("power").status.fix, HasSubstr("modprobe intel_rapl_tpmi"));
  EXPECT_THAT(rig.health("interconnect").status.fix,
              AllOf(HasSubstr("Linux 6.14"), Not(HasSubstr("modprobe"))));

  rig.host.set_file("/sys/module/intel_rapl_tpmi/refcnt", "0");
  rig.reload();
  EXPECT_THAT(describe(rig.health("power").status),
              AllOf(HasSubstr("intel_rapl_tpmi is loaded"), Not(HasSubstr("modprobe"))));
}

TEST(StartUp, AGuestIsSentToItsHostOnlyForWhatTheHostHas) {
  FakeMachine machine = server("vm");
  machine.processor = {.vendor = "AuthenticAMD", .family = 0x19, .model = 1, .hypervisor = true};
  Rig rig{machine};
  for (const char* name : {"io", "topdown"}) {
    EXPECT_EQ(rig.reason(name), "not_present") << name;
    EXPECT_THAT(rig.health(name).status.message, HasSubstr("its host would not")) << name;
    EXPECT_EQ(rig.health(name).status.fix, "") << name;
  }
  for (const char* name : {"memory", "interconnect", "cache", "power", "thermal"}) {
    EXPECT_EQ(rig.health(name).status.fix, "run the exporter on the host") << name;
  }
}

TEST(StartUp, AnEventThatTheCpuLacksLeavesTheRestOfItsGroupCounting) {
  Rig rig{"icelake-sp", only("core"), [](FakeHost& host) { host.deny({"cpu", 0x412e}, ENOENT); }};
  rig.host.count(kInstructions, 7);
  rig.host.count(kCycles, 9);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 56);
  EXPECT_EQ(rig.sum("pmu_cpu_cycles_total"), 72);
  EXPECT_EQ(rig.sum("pmu_cpu_llc_misses_total"), std::nullopt);
  EXPECT_TRUE(rig.health("core").up);
  EXPECT_EQ(rig.reason("core"), "not_present");
}

TEST(StartUp, DevicesAreListedAgainOnlyWhenTheKernelHasCountedAUevent) {
  FakeMachine machine = server("sapphirerapids");
  const auto channels = machine.remove("uncore_imc");
  machine.files.set("/sys/kernel/uevent_seqnum", "41");
  Rig rig{machine, only("memory")};
  rig.host.load_driver(channels);
  rig.tick();
  EXPECT_EQ(rig.reason("memory"), "not_present");
  rig.host.set_file("/sys/kernel/uevent_seqnum", "49");
  rig.tick();
  EXPECT_TRUE(rig.health("memory").up);
}

TEST(StartUp, MetricsAppearWhenTheUncoreDriverLoadsLater) {
  FakeMachine machine = server("sapphirerapids");
  std::vector<FakePmu> uncore;
  for (const char* unit : {"imc", "cha", "iio", "iio_free_running", "upi", "pcu"}) {
    std::ranges::move(machine.remove(std::string{"uncore_"} + unit), std::back_inserter(uncore));
  }
  Rig rig{machine};
  rig.host.count(kInstructions, 1);
  rig.tick();
  EXPECT_EQ(rig.reason("memory"), "not_present");
  EXPECT_THAT(rig.health("memory").status.fix, HasSubstr("modprobe intel_uncore"));

  rig.host.load_driver(uncore);
  rig.tick();
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 8e9);
  EXPECT_EQ(rig.sum(kInstructionsTotal), 8);
}

FakeMachine guest_with_a_pmu() {
  FakeMachine machine = server("vm");
  machine.pmus.push_back(server("icelake-sp").pmu("cpu"));
  return machine;
}

TEST(StartUp, AHypervisorsPmuThatUndercountsIsWithheld) {
  Rig rig{guest_with_a_pmu(), {}, [](FakeHost& host) { host.set_known_loop_share(0.01); }};
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), std::nullopt);
  EXPECT_EQ(rig.sum("pmu_topdown_slots_total"), std::nullopt);
  EXPECT_EQ(rig.reason("core"), "not_supported");
  EXPECT_THAT(rig.health("core").status.message, HasSubstr("far fewer instructions"));
  EXPECT_TRUE(rig.health("software").up);
}

TEST(StartUp, AHypervisorsSoundPmuIsUsed) {
  Rig rig{guest_with_a_pmu()};
  rig.host.count(kInstructions, 2);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 16);
  EXPECT_EQ(rig.host.calls().known_loops, 1);
}

TEST(StartUp, TheKnownLoopIsNotRunOnBareMetal) {
  Rig rig{"icelake-sp", {}, [](FakeHost& host) { host.set_known_loop_share(0.01); }};
  EXPECT_TRUE(rig.health("core").up);
  EXPECT_EQ(rig.host.calls().known_loops, 0);
}

TEST(StartUp, ADefaultPageOf384CpusHasUnderAThousandSeries) {
  FakeMachine machine = server("graniterapids", {.cores = 96, .nodes = 3});
  // As many links and stacks as the largest real socket has.
  const auto grow = [&](const std::string& family, int from, int to) {
    FakePmu pmu = machine.pmu(family + "_0");
    pmu.name = family;
    for (int number = from; number < to; ++number) machine.add(pmu, {number});
  };
  grow("uncore_upi", 4, 6);
  grow("uncore_iio", 3, 16);
  grow("uncore_iio_free_running", 3, 16);
  Rig rig{machine};
  std::size_t series = 0;
  for (const auto& collector : rig.plan().collectors) {
    for (const auto& family : *collector.layout) {
      series += family.series.size() * family.values_per_series();
    }
  }
  rig.host.count(kInstructions, 1);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 384);
  EXPECT_LT(series, 800);  // The health and process series need the rest.
}

}  // namespace
}  // namespace pmu::test
