#include "collectors/sources/cgroup_times.h"

#include <gtest/gtest.h>

#include <vector>

namespace pmu::test {
namespace {

using namespace std::chrono_literals;

/// The time that the laps were judged to have spent without the counters, in whole microseconds.
std::int64_t microseconds_lost(const std::vector<CgroupInterval>& intervals) {
  CgroupTimes times;
  for (const CgroupInterval& interval : intervals) times.add(interval);
  return (times.enabled() - times.running()) / 1us;
}

TEST(CgroupTimes, AnIdleCgroupLosesNothingAndItsTimesStillMove) {
  CgroupTimes times;
  times.add({});
  EXPECT_EQ(times.enabled(), times.running());
  EXPECT_GT(times.enabled(), 0ns);
}

TEST(CgroupTimes, SkewIsNotTakenForMultiplexing) {
  EXPECT_EQ(microseconds_lost({{100ms, 96ms, true, false}}), 0);
  EXPECT_EQ(microseconds_lost({{100ms, 96ms, true, true}}), 4000);
}

TEST(CgroupTimes, MultiplexingThatTheKernelsTimesHideIsSeen) {
  EXPECT_EQ(microseconds_lost({{100ms, 50ms, true, false}}), 50'000);
}

TEST(CgroupTimes, WhatRanBetweenTheTwoReadsIsNotLostLater) {
  EXPECT_EQ(microseconds_lost({{0ms, 3ms, true}, {4ms, 1ms, true}}), 0);
  EXPECT_EQ(microseconds_lost({{0ms, 80ms, true}, {80ms, 0ms, false}, {1ms, 1ms, true}}), 0);
}

TEST(CgroupTimes, AMissedTurnIsEstimatedWithTheNext) {
  EXPECT_EQ(microseconds_lost({{2ms, 0ms}, {3ms, 0ms}}), 0);
  EXPECT_EQ(microseconds_lost({{2ms, 0ms}, {3ms, 0ms}, {4ms, 4ms, true}}), 5000);
}

TEST(CgroupTimes, FailedAttemptsToStartAreNoTurn) {
  CgroupTimes times;
  times.add({1s, 20ms, false});
  EXPECT_EQ(times.running(), 0ns);
  EXPECT_EQ(times.enabled(), 980ms);
}

TEST(CgroupTimes, StarvationShowsAtOnceWhileItLastsAndIsNeverEstimated) {
  EXPECT_EQ(microseconds_lost({{60ms, 0ms}, {1ms, 0ms}}), 61'000);
  EXPECT_EQ(microseconds_lost({{60ms, 0ms}, {}, {4ms, 4ms, true}}), 60'000);
}

}  // namespace
}  // namespace pmu::test
