#include <cmath>

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

/// Gives a collector of the rig a history, and runs its deadlines.
class Sampled {
 public:
  Sampled(Rig& rig, const std::string& name, HistoryPlan history = {.interval = 1s})
      : host_(rig.host), collector_(rig.collector(name)) {
    CollectorPlan plan = collector_.plan();
    plan.history = history;
    collector_.adopt(std::move(plan));
  }

  /// The first series of the next sample, which is read `late`.
  double next(Duration late = {}) {
    while (true) {
      host_.advance(*collector_.next_sample() + late - host_.now());
      latest = collector_.sample_for_history();
      if (latest) return latest->values.at(0);
    }
  }
  double growth(Duration late = {}) {
    const double before = latest->values.at(0);
    return next(late) - before;
  }

  std::optional<Snapshot> latest;

 private:
  FakeHost& host_;
  Collector& collector_;
};

TEST(Sampling, OfPowerReadsEnergyAndNotTheCoresSleepStates) {
  Rig rig{"icelake-sp", only("power")};
  Sampled sampled{rig, "power"};
  const int before = rig.host.calls().reads;
  sampled.next();
  EXPECT_EQ(rig.host.calls().reads - before, 2);
  EXPECT_EQ(sampled.latest->layout->size(), 1);
}

TEST(Sampling, ScrapesTakeNoReadingOfEnergyAndStillHaveTrueRates) {
  Rig rig{"icelake-sp", only("power")};
  rig.host.set_rate(kPackageEnergy, 100.0 * kCountsInAJoule);
  Sampled sampled{rig, "power", {.interval = 100ms}};
  const auto scrape_after = [&](Duration time) {
    rig.host.advance(time);
    rig.collector("power").read();
    return *rig.sample(kJoules, domain("package", 0));
  };
  sampled.next();
  const double first = scrape_after(100ms);
  for (int second = 0; second < 10; ++second) EXPECT_NEAR(sampled.growth(), 100, 1e-3);
  // No scrape can see what happens between two of the history's readings.
  rig.host.count(kPackageEnergy, 50 * kCountsInAJoule);
  EXPECT_NEAR(scrape_after(900ms) - first, 1080, 1e-3);
  EXPECT_NEAR(sampled.growth(), 150, 1e-3);
}

TEST(Sampling, AServedTotalOfEnergyNeverFallsWhenThePowerDoes) {
  Rig rig{"icelake-sp", only("power")};
  rig.host.set_rate(kPackageEnergy, 300.0 * kCountsInAJoule);
  Sampled sampled{rig, "power"};
  sampled.next();
  rig.host.set_rate(kPackageEnergy, 100.0 * kCountsInAJoule);
  double served = 0;
  for (int second = 0; second < 4; ++second) {
    rig.host.advance(900ms);
    rig.collector("power").read();
    EXPECT_GE(*rig.sample(kJoules, domain("package", 0)), served);
    served = *rig.sample(kJoules, domain("package", 0));
    sampled.next();
  }
  EXPECT_NEAR(served, 300 + 390, 1e-3);
}

TEST(Sampling, ALateReadingDrawsNoSpikeAndAYieldIsAGap) {
  Rig rig{"sapphirerapids", only("memory")};
  rig.host.set_rate(kSapphireReads, kLinesInAGigabyte);
  Sampled sampled{rig, "memory"};
  sampled.next();
  EXPECT_NEAR(sampled.growth(300ms), 8e9, 1e3);
  EXPECT_NEAR(sampled.growth(), 8e9, 1e3);

  rig.collector("memory").set_yielded(true);
  EXPECT_TRUE(std::isnan(sampled.next()));
  rig.collector("memory").set_yielded(false);
  sampled.next();
  EXPECT_NEAR(sampled.growth(), 8e9, 1e3);

  // So is one that begins and ends between two samples.
  rig.collector("memory").set_yielded(true);
  rig.host.advance(800ms);
  rig.collector("memory").set_yielded(false);
  EXPECT_TRUE(std::isnan(sampled.next()));
}

TEST(Sampling, LeavesAScrapesWindowItsLength) {
  Rig rig{"icelake-sp", only("core")};
  Collector& core = rig.collector("core");
  // As a gauge, the first family is the count in one window.
  CollectorPlan plan = core.plan();
  Layout layout = *plan.layout;
  layout[0].type = MetricType::kGauge;
  plan.layout = std::make_shared<Layout>(layout);
  core.adopt(plan);
  rig.host.set_rate(kInstructions.on_cpu(0), 10);
  Sampled sampled{rig, "core", {.interval = 1s, .has_every_series = true}};
  for (int second = 0; second < 15; ++second) EXPECT_NEAR(sampled.next(), 10, 1e-6);
  core.read();
  EXPECT_THAT(rig.sample(kInstructionsTotal, of_socket(0)), is_about(150));
  rig.host.advance(700ms);
  core.read();
  EXPECT_NEAR(sampled.next(), 10, 1e-6);
}

}  // namespace
}  // namespace pmu::test
