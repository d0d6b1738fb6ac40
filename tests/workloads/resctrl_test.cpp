#include <fmt/core.h>

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

const std::string kResctrl = "/sys/fs/resctrl";
constexpr const char* kBytes = "pmu_resctrl_memory_bytes_total";
constexpr const char* kLocalBytes = "pmu_resctrl_local_memory_bytes_total";
constexpr const char* kOccupancy = "pmu_resctrl_llc_occupancy_bytes";
constexpr std::uint64_t kNoWrap = std::uint64_t{1} << 62;

/// The second socket's cache has the id 8, which reads as "08".
FakeMachine with_caches(Shape shape = {}) {
  FakeMachine machine = server("icelake-sp", shape);
  for (const FakeCpu& cpu : machine.cpus) {
    machine.files.set(fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/id", cpu.id),
                      std::to_string(cpu.socket * 8));
  }
  return machine;
}

std::string file(const std::string& group, const char* name = "mbm_total_bytes",
                 const char* domain = "mon_L3_00") {
  return fmt::format("{}{}/mon_data/{}/{}", kResctrl, group, domain, name);
}

auto with_groups(const std::vector<std::string>& groups,
                 const std::vector<const char*>& domains = {"mon_L3_00", "mon_L3_08"}) {
  return [=](FakeHost& host) {
    host.set_file(kResctrl + "/info/L3_MON/num_rmids", "256");
    for (const auto& group : groups) {
      for (const char* domain : domains) {
        for (const char* name : {"mbm_total_bytes", "mbm_local_bytes", "llc_occupancy"}) {
          host.set_file(file(group, name, domain), "0");
        }
      }
    }
  };
}

Labels of_group(const char* group, const char* cache = "0") {
  return {{"resctrl_group", group}, {"cache_id", cache}};
}

TEST(Resctrl, GivesEachGroupsTrafficAndOccupancyOnEachCache) {
  Rig rig{with_caches(), {}, [](FakeHost& host) {
            with_groups({"", "/gold"})(host);
            host.set_file(file("/gold", "mbm_total_bytes", "mon_L3_08"), "123456789");
          }};
  rig.host.set_file_rate(file("/gold", "mbm_total_bytes", "mon_L3_08"), 5e9, kNoWrap);
  rig.host.set_file_rate(file("/gold", "mbm_local_bytes", "mon_L3_08"), 3e9, kNoWrap);
  rig.host.set_file(file("", "llc_occupancy"), "65536");
  rig.tick(2s);

  EXPECT_EQ(rig.sample(kBytes, of_group("/gold", "8")), 10e9);
  EXPECT_EQ(rig.sample(kLocalBytes, of_group("/gold", "8")), 6e9);
  EXPECT_EQ(rig.sample(kOccupancy, of_group("/")), 65536);
  EXPECT_THAT(rig.labels(kBytes), SizeIs(4));
  EXPECT_THAT(rig.labels(kBytes, of_group("/gold", "8")),
              ElementsAre(of_socket(
                  1, {{"numa_node", "1"}, {"cache_id", "8"}, {"resctrl_group", "/gold"}})));
  EXPECT_EQ(rig.reason("resctrl"), "ok");
  EXPECT_THAT(rig.host.paths_written(), IsEmpty());
}

TEST(Resctrl, UnmountedGivesAReasonUntilItIsMounted) {
  Rig rig{with_caches(), only("resctrl")};
  EXPECT_THAT(rig.samples(), IsEmpty());
  EXPECT_FALSE(rig.health("resctrl").up);
  EXPECT_EQ(rig.reason("resctrl"), "not_present");

  rig.host.set_file(kResctrl + "/schemata", "L3:0=fff");
  rig.tick();
  EXPECT_EQ(rig.reason("resctrl"), "not_supported");

  with_groups({""})(rig.host);
  rig.tick();
  EXPECT_EQ(rig.sample(kBytes, of_group("/")), 0);

  rig.host.remove_file(kResctrl);
  rig.tick();
  EXPECT_THAT(rig.samples(), IsEmpty());
  EXPECT_EQ(rig.reason("resctrl"), "not_present");
  EXPECT_THAT(rig.host.paths_written(), IsEmpty());
}

TEST(Resctrl, AWordInPlaceOfANumberIsAbsentAndWhatFollowsIsNoSpike) {
  for (const auto& [word, reason] : std::map<std::string, std::string>{
           {"Unavailable", "busy"}, {"Error", "read_failed"}, {"", "read_failed"}}) {
    Rig rig{with_caches(), only("resctrl"), with_groups({""})};
    rig.host.set_file(file(""), "100");
    rig.host.set_file(file("", "llc_occupancy"), "4096");
    rig.tick();

    rig.host.set_file(file(""), word);
    rig.host.set_file(file("", "llc_occupancy"), word);
    rig.tick();
    EXPECT_EQ(rig.sample(kBytes, of_group("/")), std::nullopt);
    EXPECT_EQ(rig.sample(kOccupancy, of_group("/")), std::nullopt);
    EXPECT_EQ(rig.sample(kLocalBytes, of_group("/")), 0);
    EXPECT_EQ(rig.reason("resctrl"), reason);
    EXPECT_THAT(rig.health("resctrl").status.message, HasSubstr("reads '" + word + "'"));

    for (const char* bytes : {"900000000000", "900000000007"}) {
      rig.host.set_file(file(""), bytes);
      rig.tick();
    }
    EXPECT_EQ(rig.sample(kBytes, of_group("/")), 107);
  }
}

TEST(Resctrl, AFallOrAnImpossibleLeapAddsNothing) {
  Rig rig{with_caches(), only("resctrl"), with_groups({""})};
  std::vector<std::optional<double>> totals;
  for (const char* bytes : {"500", "20", "600", "610", "1125899906842624", "1125899906842625"}) {
    rig.host.set_file(file(""), bytes);
    rig.tick();
    totals.push_back(rig.sample(kBytes, of_group("/")));
  }
  EXPECT_THAT(totals, ElementsAre(500, std::nullopt, 500, 510, std::nullopt, 511));
}

TEST(Resctrl, AControlGroupLeavesOutItsMonitoringGroupsSoThatSumsAreRight) {
  const std::string member = "/gold/mon_groups/db";
  Rig rig{with_caches(), only("resctrl"), [&](FakeHost& host) {
            with_groups({"", "/gold", member, "/mon_groups/web"})(host);
            host.set_file(file("/gold"), "10000000000");
          }};
  const auto set = [&](const char* whole, const char* part) {
    rig.host.set_file(file("/gold"), whole);
    if (part != nullptr) rig.host.set_file(file(member), part);
    rig.tick();
    return rig.sample(kBytes, of_group("/gold"));
  };
  rig.host.set_file(file("", "llc_occupancy"), "5000");
  rig.host.set_file(file("/mon_groups/web", "llc_occupancy"), "2000");
  EXPECT_EQ(set("90000000000", "70000000000"), 10e9);
  EXPECT_EQ(rig.sum(kBytes), 80e9);
  EXPECT_EQ(rig.sample(kOccupancy, of_group("/")), 3000);
  EXPECT_EQ(rig.sample(kOccupancy, of_group("/mon_groups/web")), 2000);

  // The two are read a moment apart, and the dip is not counted again when it fills.
  EXPECT_EQ(set("90000000000", "70000001000"), 10e9);
  EXPECT_EQ(set("90000001005", "70000001000"), 10e9 + 5);

  // The kernel then leaves the member out of the whole.
  EXPECT_EQ(set("20000000005", "Unavailable"), 10e9 + 5);
  EXPECT_TRUE(rig.health("resctrl").up);
  EXPECT_EQ(set("90000001005", "70000001000"), 10e9 + 5);

  const auto errors = rig.health("resctrl").errors;
  rig.host.remove_file(kResctrl + member);
  EXPECT_EQ(set("20000000009", nullptr), 10e9 + 9);
  EXPECT_THAT(rig.samples("", {{"resctrl_group", member}}), IsEmpty());
  EXPECT_EQ(rig.health("resctrl").errors, errors);
}

TEST(Resctrl, AControlGroupWhoseOwnCounterReturnsMakesNoSpike) {
  Rig rig{with_caches(), only("resctrl"), [](FakeHost& host) {
            with_groups({"", "/mon_groups/web"})(host);
            host.set_file(file(""), "100000000000");
            host.set_file(file("/mon_groups/web"), "100000000000");
          }};
  for (const char* bytes : {"100000000000", "900000000000", "900000001000", "900000001007"}) {
    rig.host.set_file(file(""), bytes);
    rig.tick();
  }
  EXPECT_EQ(rig.sample(kBytes, of_group("/")), 7);
}

TEST(Resctrl, UnderSubNumaClusteringEachNodeHasItsSeries) {
  Rig rig{with_caches({.nodes = 2}), only("resctrl"),
          with_groups({""}, {"mon_L3_00", "mon_L3_00/mon_sub_L3_00", "mon_L3_00/mon_sub_L3_01"})};
  rig.host.set_file(file(""), "30");
  rig.host.set_file(file("", "mbm_total_bytes", "mon_L3_00/mon_sub_L3_00"), "10");
  rig.host.set_file(file("", "mbm_total_bytes", "mon_L3_00/mon_sub_L3_01"), "20");
  rig.tick();
  EXPECT_EQ(rig.sample(kBytes, of_socket(0, {{"numa_node", "1"}})), 20);
  EXPECT_EQ(rig.sum(kBytes), 30);

  Rig older_kernel{with_caches({.nodes = 2}), only("resctrl"), with_groups({""})};
  EXPECT_THAT(older_kernel.labels(kBytes), AllOf(SizeIs(2), Each(Not(Contains(Key("numa_node"))))));
}

TEST(Resctrl, TheCapKeepsControlGroupsFirstAndReportsTheRest) {
  Rig rig{with_caches(), only("resctrl", {.numbers = {{"max_groups", 2}}}), [](FakeHost& host) {
            with_groups({"", "/locked", "/mon_groups/a", "/mon_groups/b", "/z"})(host);
            host.set_file(kResctrl + "/locked/mode", "pseudo-locked");
          }};
  EXPECT_THAT(rig.labels(kBytes), SizeIs(4));
  EXPECT_EQ(rig.sample(kBytes, of_group("/z")), 0);
  EXPECT_EQ(rig.sample("pmu_resctrl_groups", {{"state", "skipped"}}), 2);
  EXPECT_THAT(rig.health("resctrl").status.fix, HasSubstr("max_groups"));
}

TEST(Resctrl, AProcessorThatMonitorsOnlyOccupancyGivesThat) {
  Rig rig{with_caches(), only("resctrl"),
          [](FakeHost& host) { host.set_file(file("", "llc_occupancy"), "8192"); }};
  EXPECT_EQ(rig.sample(kOccupancy), 8192);
  EXPECT_EQ(rig.sample(kBytes), std::nullopt);
  EXPECT_EQ(rig.reason("resctrl"), "ok");
}

TEST(Resctrl, ACacheThatIsReadOnAnIsolatedCpuIsLeftAlone) {
  for (const std::string list : {"isolated", "nohz_full"}) {
    FakeMachine machine = with_caches();
    machine.files.set("/sys/devices/system/cpu/" + list, "4");
    Rig rig{machine, only("resctrl"), with_groups({""})};
    // The kernel itself steers clear of nohz_full.
    EXPECT_EQ(rig.host.paths_opened().contains(file("", "llc_occupancy", "mon_L3_08")),
              list == "nohz_full");
    EXPECT_EQ(rig.sample(kBytes, of_group("/")), 0);
  }
}

}  // namespace
}  // namespace pmu::test
