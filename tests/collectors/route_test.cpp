#include <set>
#include <span>
#include <utility>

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

FakeMachine with_two_dies_in_each_socket() {
  FakeMachine machine = server("cascadelake-sp", {.cores = 2, .threads = 1});
  for (auto& cpu : machine.cpus) cpu.die = std::exchange(cpu.core, 0);
  // With only energy to read, no move would save interrupts.
  machine.hwmon.clear();
  machine.powercap.clear();
  machine.remove("cstate_pkg");
  return machine;
}

TEST(Route, NoDieIsReadFromTheOtherDieOfItsSocket) {
  Rig rig{with_two_dies_in_each_socket(), only("power")};
  rig.host.set_rate(kPackageEnergy, 100.0 * kCountsInAJoule);
  for (int second = 0; second < 3; ++second) rig.tick();
  const auto dies = rig.samples(kJoules, {{"domain", "package"}});
  ASSERT_THAT(dies, SizeIs(4));
  for (const Sample& die : dies) EXPECT_DOUBLE_EQ(die.values.front(), 300) << braced(die.labels);
}

TEST(Route, ADieThatTheProcessCanReadOnlyFromTheOtherIsLeftOut) {
  Rig rig{with_two_dies_in_each_socket(), only("power"),
          [](FakeHost& host) { host.confine_to(CpuId{1}); }};
  rig.host.set_rate(kPackageEnergy, 100.0 * kCountsInAJoule);
  rig.tick();
  const Labels package{{"domain", "package"}};
  EXPECT_THAT(rig.samples(kJoules, of_socket(0, {{"die", "0"}})), IsEmpty());
  EXPECT_THAT(rig.sum(kJoules, package), is_about(300));
  EXPECT_EQ(rig.collector("power").health().status.fix, "let it use a CPU of each die");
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
