#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

TEST(Hotplug, TotalResumesWhenCpuReturns) {
  Rig rig{"icelake-sp", only("core", {.granularity = "cpu"})};
  rig.host.count(kInstructions.on_cpu(2), 700);
  rig.tick();

  rig.host.set_online(2, false);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(2)), std::nullopt);
  EXPECT_TRUE(rig.health("core").up);

  rig.host.set_online(2, true);
  rig.tick();
  rig.host.count(kInstructions.on_cpu(2), 50);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(2)), 750);
}

TEST(Hotplug, TheOtherCpusOfANodeLoseNothingWhenOneGoes) {
  Rig rig{"icelake-sp", only("core")};
  rig.host.set_rate(kInstructions, 100);
  rig.tick(10s);
  rig.host.set_online(2, false);
  rig.tick(10s);
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(0)), 4000 + 3000);
}

TEST(Hotplug, ACpuThatLeavesAndReturnsBetweenTwoReadsIsReopened) {
  Rig rig{"icelake-sp"};
  const std::size_t descriptors = rig.host.descriptors();
  rig.host.set_rate(kInstructions, 100);
  rig.host.set_rate({"msr", 0}, 100);  // A group of one, so only its clock shows that it died.
  rig.tick();
  rig.host.set_online(3, false);
  rig.host.set_online(3, true);
  rig.tick();
  rig.tick();
  for (const char* name : {kInstructionsTotal, "pmu_cpu_tsc_cycles_total"}) {
    EXPECT_EQ(rig.sample(name, of_socket(0)), 400 + 300 + 400) << name;
    EXPECT_EQ(rig.sample(name, of_socket(1)), 1200) << name;
  }
  EXPECT_EQ(rig.host.descriptors(), descriptors);
}

TEST(Hotplug, ADeadGroupIsNoticedAtAnyInterval) {
  Rig rig{"vm", only("software", {.interval = 10ms})};
  rig.host.set_online(3, false);
  rig.host.set_online(3, true);
  rig.idle(200ms);
  rig.host.count({"msr", 0}, 1);
  rig.idle(10ms);
  EXPECT_EQ(rig.sum("pmu_cpu_tsc_cycles_total"), 8);
}

TEST(Hotplug, UncoreTotalsNeitherDropNorDoubleWhenTheCpuOfTheCpumaskLeaves) {
  for (const bool returns_at_once : {true, false}) {
    Rig rig{"icelake-sp"};
    const auto move_traffic = [&] {
      rig.host.count(kIceLakeFreeReads, kLinesInAGigabyte);
      rig.host.count(kPackageEnergy, kCountsInAJoule);
    };
    move_traffic();
    rig.tick();
    rig.host.set_online(4, false);
    rig.host.set_online(4, returns_at_once);
    move_traffic();
    rig.tick();
    rig.host.set_online(4, true);
    move_traffic();
    rig.tick();
    EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 12e9);
    EXPECT_EQ(rig.sample(kJoules, domain("package", 1)), 3);
    EXPECT_THAT(rig.host.open_groups(kIceLakeFreeReads.on_socket(1)), SizeIs(4));
  }
}

TEST(Hotplug, ASocketThatGoesOfflineLeavesThePageAndComesBackWithItsTotals) {
  Rig rig{"icelake-sp"};
  rig.host.count(kIceLakeFreeReads, kLinesInAGigabyte);
  rig.tick();
  for (int cpu = 4; cpu < 8; ++cpu) rig.host.set_online(cpu, false);
  rig.tick();
  EXPECT_THAT(rig.samples("", of_socket(1)), IsEmpty());
  EXPECT_TRUE(rig.health("memory").up);

  for (int cpu = 4; cpu < 8; ++cpu) rig.host.set_online(cpu, true);
  rig.tick();
  rig.host.count(kIceLakeFreeReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 8e9);
}

TEST(Hotplug, TotalsOutliveADriverThatIsUnloaded) {
  Rig rig{"sapphirerapids", only("memory")};
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  const auto channels = rig.host.unload_driver("uncore_imc");
  rig.tick();
  EXPECT_THAT(rig.samples(), IsEmpty());
  EXPECT_EQ(rig.host.descriptors(), 0);

  rig.host.load_driver(channels);
  rig.tick();
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 16e9);
}

TEST(Reload, AnUnchangedPlanReopensNothing) {
  Rig rig{"icelake-sp"};
  rig.host.count(kInstructions, 1);
  const int opens = rig.host.calls().opens;
  rig.reload();
  rig.tick();
  EXPECT_EQ(rig.host.calls().opens, opens);
  EXPECT_EQ(rig.sum(kInstructionsTotal), 8);
}

TEST(FailedReads, AreCaughtUpWithAndCounted) {
  Rig rig{"icelake-sp", only("core")};
  rig.host.set_rate(kInstructions, 100);
  rig.host.fail_reads(kInstructions.on_cpu(0), EIO);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(0)), std::nullopt);
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(1)), 400);
  EXPECT_EQ(rig.reason("core"), "read_failed");

  rig.host.fail_reads(kInstructions.on_cpu(0), 0);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(0)), 800);
  EXPECT_EQ(rig.health("core").errors, 1);
}

TEST(Replanning, ACollectorWhosePlanIsUnchangedIsLeftAlone) {
  Rig rig{"icelake-sp"};
  rig.tick();
  const auto memory = rig.collector("memory").snapshot();
  const auto core = rig.collector("core").snapshot();
  rig.settings.collectors["core"].interval = std::chrono::seconds{7};
  rig.reload();
  EXPECT_EQ(rig.collector("memory").snapshot(), memory);
  EXPECT_NE(rig.collector("core").snapshot(), core);
  EXPECT_EQ(rig.collector("core").snapshot()->layout, core->layout);
}

}  // namespace
}  // namespace pmu::test
