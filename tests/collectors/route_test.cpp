#include <set>
#include <span>

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

/// The sockets to which the reader goes in one reading of a collector.
std::vector<int> sockets_visited(Rig& rig, const std::string& collector) {
  const std::size_t before = rig.host.calls().moves.size();
  rig.collector(collector).read();
  const std::vector<CpuId> moves = rig.host.calls().moves;
  std::vector<int> sockets;
  for (const CpuId cpu : std::span{moves}.subspan(before))
    sockets.push_back(find_cpu(rig.survey().machine, cpu)->socket);
  return sockets;
}

TEST(Route, TheUncoreOfTwoSocketsTakesOneMoveAReading) {
  Rig rig{"icelake-sp", only("cache")};
  const auto first = sockets_visited(rig, "cache");
  ASSERT_THAT(first, SizeIs(1));
  EXPECT_THAT(sockets_visited(rig, "cache"), ElementsAre(1 - first.front()));
}

TEST(Route, OneSocketTakesNoMove) {
  Rig rig{server("icelake-sp", {.sockets = 1}), only("cache")};
  rig.tick();
  EXPECT_THAT(rig.host.calls().moves, IsEmpty());
}

TEST(Route, TheReaderNeverRunsOnEachCpuInTurn) {
  for (const char* collector : {"core", "topdown", "software"}) {
    Rig rig{"icelake-sp", only(collector)};
    rig.tick();
    EXPECT_THAT(rig.host.calls().moves, IsEmpty()) << collector;
  }
}

TEST(Route, AmdsMemoryControllersAreReadOnTheVeryCpuThatTheKernelWouldInterrupt) {
  Rig rig{"zen4", only("memory")};
  std::set<CpuId> opened_on;
  for (const auto& group : rig.host.open_groups({"amd_umc"})) opened_on.insert(group.cpu);
  const std::vector<CpuId> moves = rig.host.calls().moves;
  ASSERT_THAT(opened_on, SizeIs(2));
  EXPECT_EQ(std::set(moves.begin(), moves.end()), opened_on);
}

TEST(Route, IsolatedCpusAreNeverAStop) {
  Rig rig{server("icelake-sp", {.cores = 4}), {}, [](FakeHost& host) {
            host.set_file("/sys/devices/system/cpu/isolated", "7,15");
          }};
  rig.tick();
  const std::vector<CpuId> moves = rig.host.calls().moves;
  ASSERT_THAT(moves, Not(IsEmpty()));
  for (const CpuId cpu : moves) EXPECT_FALSE(find_cpu(rig.survey().machine, cpu)->excluded);
}

TEST(Route, TheTimeStampCounterIsReadWithTheSoftwareEvents) {
  Rig rig{"icelake-sp", only("software")};
  rig.host.set_rate({"msr", 0}, 1000);
  const int before = rig.host.calls().reads;
  rig.tick();
  EXPECT_EQ(rig.host.calls().reads - before, 8);
  EXPECT_EQ(rig.sum("pmu_cpu_tsc_cycles_total"), 8000);
  EXPECT_EQ(rig.sum(kSwitchesTotal), 0);
}

}  // namespace
}  // namespace pmu::test
