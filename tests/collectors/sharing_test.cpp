#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

TEST(Sharing, DefaultsLeaveTheWatchdogAloneAndACounterFree) {
  Rig rig{"cascadelake-sp"};
  rig.tick(10s);
  // Of four counters, cycles and the two cache events take three.
  for (int cpu = 0; cpu < 8; ++cpu) EXPECT_EQ(rig.host.free_counters("cpu", cpu), 1);
  EXPECT_DOUBLE_EQ(rig.health("core").running_seconds, rig.health("core").enabled_seconds);
  EXPECT_THAT(rig.host.paths_written(), IsEmpty());
}

TEST(Sharing, ThePlanFollowsTheWatchdog) {
  Rig rig{"cascadelake-sp", only("core")};
  const int beside_it = rig.collector("core").plan().units.at(0).counters;
  rig.host.set_file("/proc/sys/kernel/nmi_watchdog", "0");
  rig.tick();
  EXPECT_EQ(rig.collector("core").plan().units.at(0).counters, beside_it - 1);
}

TEST(Sharing, SeriesAreWithheldWhileAnotherToolHoldsEveryCounter) {
  Rig rig{"icelake-sp", only("core")};
  rig.host.set_rate(kInstructions, 1000);
  rig.tick(10s);
  EXPECT_EQ(rig.sum(kInstructionsTotal), 80'000);

  rig.host.set_share({"cpu"}, 0);
  for (int scrape = 0; scrape < 3; ++scrape) {
    rig.tick(10s);
    EXPECT_THAT(rig.samples(), IsEmpty());
    EXPECT_EQ(rig.reason("core"), "busy");
  }
  EXPECT_DOUBLE_EQ(rig.health("core").enabled_seconds, 40);
  EXPECT_DOUBLE_EQ(rig.health("core").running_seconds, 10);

  rig.host.set_share({"cpu"}, 1);
  rig.tick(10s);
  EXPECT_EQ(rig.sum(kInstructionsTotal), 160'000);
  EXPECT_TRUE(rig.health("core").up);
  EXPECT_EQ(rig.reason("core"), "ok");
  EXPECT_EQ(rig.health("core").errors, 0);
}

TEST(Sharing, StarvedSeriesHaveAReasonHoweverCloseTheScrapes) {
  Rig rig{"icelake-sp", only("core")};
  rig.host.set_share({"cpu"}, 0);
  for (int scrape = 0; scrape < 10; ++scrape) {
    rig.tick(300ms);
    EXPECT_THAT(rig.samples(), IsEmpty());
    EXPECT_EQ(rig.reason("core"), "busy");
  }
}

TEST(Sharing, AReadThatNeverRanAddsNothing) {
  Rig rig{"icelake-sp", only("core", {.granularity = "cpu"})};
  rig.host.set_share(kInstructions.on_cpu(0), 0);
  rig.tick(1s);
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(0)), std::nullopt);

  rig.host.set_share(kInstructions.on_cpu(0), 1);
  rig.host.count(kInstructions, 500);
  rig.tick(1s);
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(0)), 500);
}

TEST(Sharing, EachIntervalIsScaledByItself) {
  Rig rig{"icelake-sp", only("core", {.granularity = "cpu"})};
  rig.host.set_share({"cpu"}, 0.5);
  rig.host.count(kInstructions, 1000);
  rig.tick(10s);  // Reads (1000, 10, 5).
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(0)), 2000);

  rig.host.set_share({"cpu"}, 1);
  rig.tick(10s);  // Reads (1000, 20, 15).
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_cpu(0)), 2000);
}

TEST(Sharing, AGroupThatMissesShortIntervalsIsNotUndercounted) {
  Rig rig{"icelake-sp", only("core")};
  rig.host.set_rate(kInstructions, 1000);
  for (int turn = 0; turn < 10; ++turn) {
    rig.host.set_share({"cpu"}, turn % 2);
    rig.tick(100ms);
  }
  EXPECT_THAT(rig.sum(kInstructionsTotal), is_about(8000));
}

TEST(Sharing, WhatDoesNotFitIsOneSwitchAwayAndStillRight) {
  const Labels local = of_socket(0, {{"requester", "local"}});
  Rig rig{"sapphirerapids", only("cache")};
  EXPECT_EQ(rig.sample("pmu_memory_served_read_bytes_total", local), std::nullopt);
  EXPECT_EQ(rig.reason("cache"), "ok");
  EXPECT_THAT(rig.collector("cache").plan().omissions.at(0).error.fix,
              HasSubstr("collectors.cache.multiplex: true"));

  rig.settings.collectors["cache"].multiplex = true;
  rig.reload();
  rig.host.set_rate({"uncore_cha", 0x0150}, 1000);
  rig.host.set_rate({"uncore_cha", 0x0250}, 100);
  rig.tick(10s);
  EXPECT_THAT(rig.sample("pmu_memory_served_read_bytes_total", local), is_about(4 * 64 * 10'000));
  EXPECT_THAT(rig.sum("pmu_memory_served_read_bytes_total", of_socket(0)),
              is_about(4 * 64 * 11'000));
  EXPECT_LT(rig.health("cache").running_seconds, rig.health("cache").enabled_seconds);
}

TEST(Sharing, YieldingFreesProgrammableCountersAndTotalsResume) {
  Rig rig{"icelake-sp"};
  rig.host.set_rate(kInstructions, 1000);
  rig.host.set_rate(kIceLakeFreeReads, 1000);
  rig.tick();
  for (const auto& plan : rig.plan().collectors) rig.collector(plan.name).set_yielded(true);
  EXPECT_THAT(rig.host.open_groups(), Each(testing::ResultOf(takes_counters, false)));
  rig.tick();
  EXPECT_EQ(rig.reason("core"), "yielded");
  EXPECT_EQ(rig.sum(kInstructionsTotal), std::nullopt);
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 4 * 64 * 2000);

  rig.collector("core").set_yielded(false);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 16'000);
}

}  // namespace
}  // namespace pmu::test
