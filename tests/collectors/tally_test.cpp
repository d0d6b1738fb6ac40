#include "collectors/metrics/tally.h"

#include <gtest/gtest.h>

#include <cmath>

#include "collectors/formats/formula_syntax.h"
#include "collectors/metrics/series.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;

Reading reading(Duration enabled, Duration running, std::uint64_t first, std::uint64_t second = 0) {
  return {enabled, running, {{first}, {second}}};
}

SourceSpec two_counters() { return {.counters = std::vector<CounterSpec>(2), .max_rate = 1000}; }

TEST(Tally, EachIntervalIsScaledByItsOwnRunningTime) {
  Tally tally{two_counters()};
  ASSERT_TRUE(tally.add(reading(4s, 1s, 100)));
  EXPECT_EQ(tally.total(0), 400);
  // Scaling the lifetime count would give 110 * 8 / 5 = 176, and the total would fall.
  ASSERT_TRUE(tally.add(reading(8s, 5s, 110)));
  EXPECT_EQ(tally.total(0), 410);
  EXPECT_EQ(tally.seconds(), 8);
}

TEST(Tally, AProjectionGoesOnWithASteadyRateAndNotWithABurst) {
  const Tally earliest{two_counters()};
  Tally earlier = earliest;
  ASSERT_TRUE(earlier.add(reading(1s, 1s, 100, 10)));
  Tally later = earlier;
  ASSERT_TRUE(later.add(reading(2s, 2s, 200, 510)));
  Tally projected = earliest;
  projected.project(earliest, earlier, later, 0.5);
  EXPECT_EQ(projected.total(0), 250);
  EXPECT_EQ(projected.total(1), 515);
}

TEST(Tally, AShortWaitForACounterIsEstimatedAndALongOneIsNot) {
  Tally tally{two_counters()};
  EXPECT_EQ(tally.add(reading(500ms, 0s, 0)).error().reason, Reason::kBusy);
  ASSERT_TRUE(tally.add(reading(1s, 500ms, 50)));
  EXPECT_EQ(tally.total(0), 100);

  EXPECT_EQ(tally.add(reading(11s, 500ms, 50)).error().reason, Reason::kBusy);
  EXPECT_FALSE(tally.measured(0));
  ASSERT_TRUE(tally.add(reading(12s, 1500ms, 80)));
  EXPECT_EQ(tally.total(0), 130);
}

TEST(Tally, ACountThatLeapsOrFallsAddsNothing) {
  Tally tally{two_counters()};
  EXPECT_FALSE(tally.add(reading(1s, 1s, 5000)));
  EXPECT_FALSE(tally.add(reading(2s, 2s, 4000)));
  ASSERT_TRUE(tally.add(reading(3s, 3s, 4007)));
  EXPECT_EQ(tally.total(0), 7);
}

/// The values on the page after each reading, for a formula of the two counters `a` and `b`.
std::vector<double> page_values(const std::string& formula, MetricType type,
                                const std::vector<Reading>& readings) {
  Tally tally{two_counters()};
  const std::vector<const Tally*> tallies{&tally};
  const SeriesPlan plan{.program = std::make_shared<const Program>(*parse_formula(formula)),
                        .inputs = {{{{.counter = 0}}}, {{{.counter = 1}}}}};
  const Family family{.type = type};
  Account account{.values = {0}};
  Series series{plan, family, account, tallies};
  std::vector<double> scratch;
  std::vector<double> values;
  for (const Reading& each : readings) {
    (void)tally.add(each);
    series.update({.tallies = tallies, .scratch = scratch});
    series.write(values);
  }
  return values;
}

TEST(Series, ATotalHoldsThroughADipAndTakesItOffLater) {
  EXPECT_EQ(page_values("a - b", MetricType::kCounter,
                        {reading(1s, 1s, 10, 4), reading(2s, 2s, 20, 17), reading(3s, 3s, 30, 22)}),
            (std::vector<double>{6, 6, 8}));
}

TEST(Series, ARatioIsOfTheLatestIntervalAndIsAbsentWithoutADivisor) {
  const auto values =
      page_values("a / b", MetricType::kGauge,
                  {reading(1s, 1s, 10, 5), reading(2s, 2s, 13, 11), reading(3s, 3s, 20, 11)});
  EXPECT_EQ(values[0], 2);
  EXPECT_EQ(values[1], 0.5);
  EXPECT_TRUE(std::isnan(values[2]));
}

}  // namespace
}  // namespace pmu
