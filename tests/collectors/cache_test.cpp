#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kMisses = "pmu_llc_read_misses_total";
constexpr const char* kWait = "pmu_llc_read_miss_wait_seconds_total";

TEST(Latency, TimeInWhichThePackageSleptIsNotTimeThatAReadWaited) {
  FakeMachine machine = server("icelake-sp");
  machine.files.set("/sys/devices/system/cpu/cpu0/cpuidle/state2/name", "C6");
  for (const bool has_residency : {true, false}) {
    if (!has_residency) machine.remove("cstate_pkg");
    const double awake = has_residency ? 0.1 : 1;
    Rig rig{machine, only("cache")};
    rig.host.set_rate({"msr", 0}, 2.6e9);
    rig.host.set_rate({"cstate_pkg", 2}, 2.6e9 * (1 - awake));
    // A read waits for 160 cycles of a 2 GHz clock, which is 80 ns.
    rig.host.set_rate({"uncore_ubox", 0xff}, 2e9 * awake);
    rig.host.set_rate({"uncore_cha", 0xc817fe00000135}, 1000);
    rig.host.set_rate({"uncore_cha", 0xc817fe00000136}, 160'000);
    rig.tick(10s);
    EXPECT_NEAR(*rig.sample(kWait, of_socket(0)) / *rig.sample(kMisses, of_socket(0)), 80e-9,
                1e-15);
  }
}

/// Four slices are listed. Under cluster-on-die each half of the socket shows its own cache.
Rig broadwell_with(const std::string& size, bool clustered, Settings settings) {
  return Rig{
      "broadwell-ep", std::move(settings), [&](FakeHost& host) {
        for (int cpu = 0; cpu < 4; ++cpu) {
          const auto folder =
              "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/index3/";
          host.set_file(folder + "size", size);
          host.set_file(folder + "shared_cpu_list", !clustered ? "0-3" : cpu < 2 ? "0-1" : "2-3");
        }
      }};
}

TEST(Slices, SumsAreWithheldWhereTheKernelListsFewerThanThereAre) {
  for (const auto& [size, clustered] : {std::pair{"15360K", false}, {"7680K", true}}) {
    Rig rig = broadwell_with(size, clustered, {.collectors = {{"io", {.enabled = true}}}});
    EXPECT_THAT(rig.samples(kMisses), IsEmpty());
    EXPECT_THAT(rig.samples("pmu_io_read_bytes_total"), IsEmpty());
    EXPECT_THAT(rig.samples("pmu_memory_served_read_bytes_total"), SizeIs(4));
    for (const char* name : {"cache", "io"}) {
      EXPECT_THAT(rig.health(name).status.message, HasSubstr("only 4 of the last-level cache's 6"));
    }
  }
}

TEST(Slices, SumsStandWhereAllAreListed) {
  for (const auto& [size, clustered] : {std::pair{"10240K", false}, {"5120K", true}}) {
    EXPECT_THAT(broadwell_with(size, clustered, only("cache")).samples(kMisses), SizeIs(2));
  }
}

TEST(Slices, ASetStillCountsThoseThatAreListedAndIsWarned) {
  Rig rig = broadwell_with("15360K", false,
                           {.sets = {{.name = "mine", .events = {"uncore_cbox/event=0/"}}}});
  EXPECT_THAT(rig.samples("pmu_events_total"), SizeIs(2));
  EXPECT_THAT(rig.collector("mine").plan().warnings, ElementsAre(HasSubstr("too low")));
}

}  // namespace
}  // namespace pmu::test
