#include "daemon/schedule/reader_thread.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <gmock/gmock.h>
#include <sched.h>

#include <future>
#include <latch>

#include "collectors/host/affinity.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;

/// Whether a job gets its turn behind `stuck` others that do not end.
bool gets_past(int stuck, bool is_hurried) {
  boost::asio::io_context main;
  std::latch release{1};
  std::atomic<bool> has_run = false;
  ReaderThread reader{main};
  for (int i = 0; i < stuck; ++i) boost::asio::post(reader.io(), [&] { release.wait(); });
  boost::asio::post(reader.io(), [&] { has_run = true; });
  if (is_hurried) reader.hurry();
  const auto give_up_at = std::chrono::steady_clock::now() + 120s;
  while (!has_run && std::chrono::steady_clock::now() < give_up_at) main.run_one_for(10ms);
  const bool got_past = has_run;
  release.count_down();
  return got_past;
}

TEST(ReaderThread, AScrapeGetsPastSeveralStuckReads) { EXPECT_TRUE(gets_past(3, true)); }

TEST(ReaderThread, TimersGetPastAStuckReadWithNoScrape) { EXPECT_TRUE(gets_past(1, false)); }

std::vector<CpuId> allowed_cpus() {
  cpu_set_t set;
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<CpuId> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &set)) cpus.push_back(CpuId{cpu});
  }
  return cpus;
}

TEST(ReaderThread, ItMovesOnlyToAllowedCpusAndIsFreeAfterwards) {
  const std::vector<CpuId> allowed = allowed_cpus();
  if (allowed.size() < 2) GTEST_SKIP() << "it takes two CPUs";
  std::async(std::launch::async, [&] {
    keep_off_cpus({allowed.front().value});
    std::vector<CpuId> meanwhile;
    const std::vector wanted{allowed.front(), CpuId{allowed.back().value + 1}};
    run_on_cpus(wanted, [&] { meanwhile = allowed_cpus(); });
    EXPECT_EQ(meanwhile, std::vector{allowed.front()});
    EXPECT_EQ(allowed_cpus(), allowed);
  }).get();
}

TEST(ReaderThread, AReadThatNeedsCertainCpusIsHeldOnThemEvenOnTheMainThread) {
  const std::vector<CpuId> allowed = allowed_cpus();
  for (const CpuId cpu : allowed) {
    std::vector<CpuId> meanwhile;
    EXPECT_TRUE(run_only_on_cpus(std::vector{cpu}, [&] { meanwhile = allowed_cpus(); }));
    EXPECT_EQ(meanwhile, std::vector{cpu});
    EXPECT_EQ(allowed_cpus(), allowed);
  }
  const std::vector forbidden{CpuId{allowed.back().value + 1}};
  EXPECT_FALSE(run_only_on_cpus(forbidden, [] { ADD_FAILURE() << "it ran on another CPU"; }));
  EXPECT_EQ(allowed_cpus(), allowed);
}

}  // namespace
}  // namespace pmu
