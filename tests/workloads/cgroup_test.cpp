#include <fmt/core.h>

#include "collectors/host/cgroups.h"
#include "collectors/metrics/collector_set.h"
#include "collectors/plan/planner.h"
#include "collectors/replay/recorder.h"
#include "collectors/replay/recording_file.h"
#include "collectors/replay/replay.h"
#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

using Names = std::vector<std::string>;
using testing::UnorderedElementsAre;

const std::string kRoot = "/sys/fs/cgroup";
constexpr const char* kTotal = "pmu_cgroup_instructions_total";
constexpr std::size_t kDescriptorsEach = 10;  // Three events and two cpu-clock events, on two CPUs.

FakeMachine two_cpus(std::string_view platform = "icelake-sp") {
  FakeMachine machine = server(platform, {.cores = 1, .threads = 1});
  machine.files.set(kRoot + "/cgroup.controllers", "cpu pids");
  machine.files.set(kRoot + "/cgroup.procs", "1");
  return machine;
}

void make(FakeHost& host, const Names& cgroups) {
  for (const auto& name : cgroups) host.set_file(kRoot + name + "/cgroup.procs", "");
}

auto with(const Names& cgroups) {
  return [cgroups](FakeHost& host) { make(host, cgroups); };
}

Names jobs(int from, int to) {
  Names names;
  for (int job = from; job < to; ++job) names.push_back(fmt::format("/jobs/{:04}", job));
  return names;
}

Settings matching(const Names& patterns, double cap = 64) {
  return only("cgroup", {.numbers = {{"max_cgroups", cap}},
                         .lists = {{"patterns", patterns}, {"method", {"perf"}}}});
}

Labels of(const std::string& cgroup) { return {{"cgroup", cgroup}}; }
Select instructions_in(const std::string& cgroup) {
  return kInstructions.in_cgroup(kRoot + cgroup);
}

Names counted(Rig& rig) {
  Names names;
  for (const Labels& labels : rig.labels(kTotal)) names.push_back(labels.at("cgroup"));
  std::ranges::sort(names);
  return names;
}

std::optional<double> census(Rig& rig, const char* state) {
  return rig.sample("pmu_cgroups", {{"state", state}});
}

Names found(const Names& cgroups, const CgroupPatterns& patterns) {
  FakeHost host{two_cpus()};
  make(host, cgroups);
  Names names;
  for (const Workload& each : find_cgroups(host, patterns).counted) names.push_back(each.name);
  return names;
}

TEST(CgroupPatterns, MatchALevelAtATimeHoweverTheyAreTyped) {
  const Names tree{"/a/x.service", "/a/y.scope", "/a/b/z.service", "/c/dev\\x2dsda.mount"};
  for (const char* pattern : {"/a/*.service", "a/*.service", " /a//*.service/ ",
                              "/sys/fs/cgroup/a/x.servic?", "/[ab]/x.service"}) {
    EXPECT_THAT(found(tree, {{pattern}}), ElementsAre("/a/x.service")) << pattern;
  }
  EXPECT_THAT(found(tree, {{"/**/*.service"}}),
              UnorderedElementsAre("/a/x.service", "/a/b/z.service"));
  EXPECT_THAT(found(tree, {{"/**/*.service"}, {"/a/b"}}), ElementsAre("/a/x.service"));
  EXPECT_THAT(found(tree, {{"/c/dev\\x2dsda.mount"}}), ElementsAre("/c/dev\\x2dsda.mount"));
  EXPECT_THAT(found(tree, {{"/"}}), ElementsAre("/"));
  EXPECT_THAT(found(tree, {{"", "/../*", "/a/./*", "/cgroup.*"}}), IsEmpty());
}

TEST(CgroupPatterns, EarlierOnesHaveTheFirstClaim) {
  EXPECT_THAT(found({"/a/1", "/b/2"}, {{"/b/*", "/*/*"}}), ElementsAre("/b/2", "/a/1"));
}

TEST(CgroupPatterns, ANameOverTheLimitIsPassedOver) {
  const std::string longest = "/" + std::string(kLongestCgroupName - 1, 'n');
  EXPECT_THAT(found({longest, longest + "n"}, {{"/*"}}), ElementsAre(longest));
}

TEST(CgroupPatterns, TheSearchEndsAtItsLimitAndSaysSo) {
  FakeHost host{two_cpus()};
  make(host, jobs(0, kMostCgroupsSearched + 5));
  const WorkloadList all = find_cgroups(host, {{"/jobs/*"}});
  EXPECT_TRUE(all.cut_short);
  EXPECT_EQ(all.counted.size(), kMostCgroupsSearched - 1);
  EXPECT_FALSE(find_cgroups(host, {{"/jobs"}}).cut_short);
}

TEST(Cgroups, AreOffByDefaultAndThenNotEvenListed) {
  Rig rig{two_cpus(), {}, with({"/system.slice/a.service"})};
  rig.tick();
  EXPECT_EQ(rig.reason("cgroup"), "disabled");
  EXPECT_THAT(rig.host.paths_opened(), Not(Contains(testing::AnyOf(kRoot, HasSubstr(".slice")))));
}

TEST(Cgroups, TheDefaultsAreUnitsAndPodsUnderCadvisorsIds) {
  const Names wanted{"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod1a_2b.slice",
                     "/kubepods.slice/kubepods-pod3c_4d.slice",
                     "/kubepods/besteffort/pod5e-6f",
                     "/kubepods/pod7a-8b",
                     "/system.slice/docker-9c.scope",
                     "/system.slice/nginx.service",
                     "/system.slice/system-getty.slice/getty@tty1.service",
                     "/user.slice"};
  Rig rig{two_cpus(), only("cgroup"), [&](FakeHost& host) {
            make(host, wanted);
            make(host, {wanted[0] + "/cri-containerd-0d.scope", wanted[3] + "/1e", "/init.scope"});
          }};
  rig.host.set_rate(instructions_in(wanted[0]), 700);
  rig.tick();
  EXPECT_EQ(counted(rig), wanted);
  EXPECT_THAT(rig.labels(kTotal), Each(SizeIs(1)));
  EXPECT_EQ(rig.sample(kTotal, of(wanted[0])), 1400);
  EXPECT_EQ(rig.sum(kTotal), 1400);
  EXPECT_EQ(census(rig, "nested"), 0);
  EXPECT_EQ(rig.reason("cgroup"), "ok");
}

TEST(Cgroups, AMatchInsideAMatchIsNotCountedTwice) {
  Rig rig{two_cpus(), matching({"/a", "/a/*"}), with({"/a", "/a/1", "/a/2"})};
  EXPECT_THAT(counted(rig), ElementsAre("/a"));
  EXPECT_EQ(census(rig, "nested"), 2);
}

TEST(Cgroups, OfFiveHundredAStableSixtyFourAreCounted) {
  Rig rig{two_cpus(), matching({"/jobs/*"}), with(jobs(100, 600))};
  EXPECT_EQ(counted(rig), jobs(100, 164));
  EXPECT_EQ(census(rig, "counted"), 64);
  EXPECT_EQ(census(rig, "skipped"), 436);
  EXPECT_TRUE(rig.health("cgroup").up);
  EXPECT_EQ(rig.reason("cgroup"), "disabled");
  EXPECT_THAT(describe(rig.health("cgroup").status),
              AllOf(HasSubstr("436 of 500"), HasSubstr("max_cgroups")));
  EXPECT_EQ(rig.host.descriptors(), 64 * kDescriptorsEach);

  // Newcomers sort first by name, and still wait their turn.
  const int opens = rig.host.calls().opens;
  make(rig.host, jobs(0, 10));
  rig.tick();
  EXPECT_EQ(counted(rig), jobs(100, 164));
  EXPECT_EQ(census(rig, "skipped"), 446);
  EXPECT_EQ(rig.host.calls().opens, opens);

  rig.host.remove_file(kRoot + "/jobs/0100");
  rig.tick();
  EXPECT_EQ(counted(rig), jobs(101, 165));
  EXPECT_THAT(rig.host.open_groups(instructions_in("/jobs/0100")), IsEmpty());
  EXPECT_EQ(rig.host.descriptors(), 64 * kDescriptorsEach);

  rig.host.remove_file(kRoot + "/jobs");
  rig.tick();
  EXPECT_THAT(counted(rig), IsEmpty());
  EXPECT_EQ(census(rig, "counted"), 0);
  EXPECT_EQ(rig.host.descriptors(), 0);
  EXPECT_TRUE(rig.health("cgroup").up);
  EXPECT_EQ(rig.reason("cgroup"), "not_present");
}

TEST(Cgroups, ARestartedUnitIsReopenedAndItsTotalGoesOn) {
  Rig rig{two_cpus(), matching({"/web"}), with({"/web"})};
  rig.host.set_rate(kInstructions, 50);
  rig.tick();
  rig.host.remove_file(kRoot + "/web");
  make(rig.host, {"/web"});
  rig.tick();
  rig.tick();
  EXPECT_EQ(rig.sample(kTotal), 200);
  EXPECT_EQ(rig.health("cgroup").errors, 0);
}

TEST(Cgroups, TheTotalsOfThoseLongGoneAreForgotten) {
  constexpr int kBatch = 250;
  Rig rig{two_cpus(), matching({"/jobs/*"}, kBatch)};
  for (int first = 0; first < 8 * kBatch; first += kBatch) {
    rig.host.remove_file(kRoot + "/jobs");
    make(rig.host, jobs(first, first + kBatch));
    rig.tick();
    rig.host.count(kInstructions, 5);
    ASSERT_EQ(rig.host.descriptors(), kBatch * kDescriptorsEach);
  }
  rig.host.remove_file(kRoot + "/jobs");
  make(rig.host, {"/jobs/0000", "/jobs/1700"});
  rig.tick();
  EXPECT_EQ(rig.sample(kTotal, of("/jobs/0000")), 0);
  EXPECT_EQ(rig.sample(kTotal, of("/jobs/1700")), 10);
}

TEST(Cgroups, OneThatGoesBeforeItIsOpenedIsNoFault) {
  FakeHost host{two_cpus()};
  make(host, {"/brief", "/lasting"});
  Surveyor surveyor{host};
  const Settings settings = matching({"/*"});
  const Fingerprint before = surveyor.fingerprint(settings);
  const auto planned_machine = surveyor.plan_machine(settings);
  EXPECT_EQ(surveyor.fingerprint(settings), before);

  host.remove_file(kRoot + "/brief");
  Sources sources{host, nullptr};
  CollectorSet collector_set{host, sources, planned_machine->plan};
  EXPECT_THAT(collector_set.totals(), AllOf(SizeIs(4), Each(Key(HasSubstr("/lasting")))));
  for (const Collector& collector : collector_set.collectors())
    EXPECT_EQ(collector.health().errors, 0);
  EXPECT_NE(surveyor.fingerprint(settings), before);
  EXPECT_EQ(surveyor.fingerprint(settings).hardware, before.hardware);
}

TEST(Cgroups, OneThatComesIsPlannedWithoutTheOtherCollectorsAndWithinWhatTheyLeave) {
  FakeHost host{two_cpus()};
  constexpr std::size_t kCore = 10;
  host.set_descriptor_limit(kReservedDescriptors + kCore + 2 * kDescriptorsEach);
  Surveyor surveyor{host};
  Settings settings = matching({"/jobs/*"});
  settings.collectors["core"].enabled = true;
  ASSERT_TRUE(surveyor.plan_machine(settings));

  make(host, jobs(0, 3));
  const PlannedMachine next = surveyor.follow_workloads(settings);
  EXPECT_TRUE(next.only_workloads);
  Names planned;
  for (const CollectorPlan& collector : next.plan.collectors) planned.push_back(collector.name);
  ASSERT_EQ(planned, (Names{"resctrl", "cgroup"}));
  EXPECT_EQ(descriptors_of(next.plan.collectors[1]), 2 * kDescriptorsEach);
}

TEST(Cgroups, TakeOnlyTheDescriptorsThatTheOthersLeave) {
  Settings settings = matching({"/jobs/*"});
  settings.collectors["core"].enabled = true;
  constexpr std::size_t kCore = 10;
  Rig rig{two_cpus(), settings, [](FakeHost& host) {
            make(host, jobs(0, 20));
            host.set_descriptor_limit(kReservedDescriptors + kCore + 8 * kDescriptorsEach - 1);
          }};
  EXPECT_EQ(counted(rig), jobs(0, 7));
  EXPECT_EQ(census(rig, "skipped"), 13);
  EXPECT_EQ(rig.host.descriptors(), kCore + 7 * kDescriptorsEach);
  EXPECT_EQ(rig.reason("core"), "ok");
  EXPECT_EQ(rig.reason("cgroup"), "fd_limit");
  EXPECT_THAT(rig.health("cgroup").status.fix, HasSubstr("LimitNOFILE=466"));

  rig.host.set_descriptor_limit(kReservedDescriptors + kCore);
  rig.reload();
  EXPECT_FALSE(rig.health("cgroup").up);
  EXPECT_EQ(rig.reason("cgroup"), "fd_limit");
  EXPECT_EQ(rig.host.descriptors(), kCore);
}

TEST(Cgroups, AreScaledByCpuClocksWhileTheKernelsTimesStandStill) {
  Rig rig{two_cpus(), matching({"/*"}), with({"/a", "/b"})};
  rig.host.set_rate(kInstructions, 1000);
  rig.host.set_share(instructions_in("/a").on_cpu(0), 0.25);
  rig.tick();
  EXPECT_THAT(rig.sample(kTotal, of("/a")), is_about(2000));
  EXPECT_NEAR(rig.health("cgroup").running_seconds, 3.25 / 4, 1e-6);

  rig.host.set_share(instructions_in("/a").on_cpu(0), 0);
  rig.tick(200ms);
  EXPECT_THAT(counted(rig), ElementsAre("/b"));
  EXPECT_EQ(rig.reason("cgroup"), "busy");

  rig.host.set_share(instructions_in("/a").on_cpu(0), 1);
  rig.tick();
  EXPECT_THAT(rig.sample(kTotal, of("/a")), is_about(4200));
  EXPECT_EQ(rig.reason("cgroup"), "ok");
}

TEST(Cgroups, AreReleasedUnderYieldEvenAsMoreArrive) {
  Rig rig{two_cpus(), matching({"/*"}), with({"/a"})};
  rig.host.set_rate(kInstructions, 10);
  rig.tick();
  rig.collector("cgroup").set_yielded(true);
  make(rig.host, {"/b"});
  rig.tick();
  EXPECT_EQ(rig.host.descriptors(), 0);
  EXPECT_THAT(counted(rig), IsEmpty());
  EXPECT_EQ(rig.reason("cgroup"), "yielded");

  rig.collector("cgroup").set_yielded(false);
  rig.tick();
  EXPECT_EQ(rig.sample(kTotal, of("/a")), 40);
  EXPECT_EQ(rig.sample(kTotal, of("/b")), 20);
}

TEST(Cgroups, LeaveIsolatedCpusAlone) {
  FakeMachine machine = two_cpus();
  machine.files.set("/sys/devices/system/cpu/isolated", "1");
  Rig rig{machine, matching({"/*"}), with({"/a"})};
  EXPECT_EQ(rig.host.descriptors(), kDescriptorsEach / 2);
  EXPECT_THAT(rig.host.open_groups(kInstructions.on_cpu(1)), IsEmpty());
}

TEST(Cgroups, AreReopenedOnACpuThatWentAndReturnedUnseen) {
  Rig rig{two_cpus(), matching({"/*"}), with({"/a"})};
  rig.host.set_online(1, false);
  rig.host.set_online(1, true);
  rig.tick();
  rig.host.set_rate(kInstructions, 10);
  rig.tick();
  EXPECT_EQ(rig.sample(kTotal), 20);
}

TEST(Cgroups, OnAmdHaveNoCacheMissesAndFitBesideTheCores) {
  Settings settings = matching({"/*"});
  settings.collectors["core"].enabled = true;
  Rig rig{two_cpus("zen4"), settings, with({"/a"})};
  EXPECT_EQ(rig.sample("pmu_cgroup_cycles_total"), 0);
  EXPECT_EQ(rig.sample("pmu_cgroup_llc_misses_total"), std::nullopt);
  EXPECT_EQ(rig.reason("cgroup"), "ok");
  EXPECT_THAT(rig.collector("cgroup").plan().warnings, IsEmpty());
}

TEST(Cgroups, AreCountedAtTheCostOfTheCoresSumsOnlyIfAskedTo) {
  Settings settings = matching({"/*"});
  settings.collectors["core"].enabled = true;
  FakeMachine four_counters = server("cascadelake-sp");
  four_counters.files.set(kRoot + "/cgroup.controllers", "");
  Rig crowded{four_counters, settings, with({"/a"})};
  EXPECT_EQ(crowded.reason("cgroup"), "disabled");
  EXPECT_THAT(crowded.health("cgroup").status.fix, HasSubstr("multiplex"));

  crowded.settings.collectors["cgroup"].multiplex = true;
  crowded.reload();
  EXPECT_EQ(crowded.reason("cgroup"), "ok");
  EXPECT_THAT(crowded.collector("cgroup").plan().warnings, ElementsAre(HasSubstr("multiplexed")));
}

TEST(Cgroups, WhatIsMissingIsNamed) {
  Rig guest{two_cpus("vm"), matching({"/*"}), with({"/a"})};
  EXPECT_THAT(guest.health("cgroup").status.message, HasSubstr("virtual machine"));

  Rig rig{two_cpus(), matching({"/*"}), [](FakeHost& host) { host.remove_file(kRoot); }};
  EXPECT_THAT(rig.health("cgroup").status.message, HasSubstr("v2 is not mounted"));

  // Beside v1, the fake kernel refuses a folder that has no cgroup.procs as the real one would.
  rig.host.set_file(kRoot + "/unified/cgroup.controllers", "");
  rig.host.set_file(kRoot + "/unified/a/cgroup.type", "domain");
  rig.tick();
  EXPECT_EQ(rig.reason("cgroup"), "not_supported");
  EXPECT_THAT(rig.health("cgroup").status.message, HasSubstr("perf_event controller"));

  make(rig.host, {"/unified/a"});
  rig.host.deny({"cpu"}, ENOENT);
  rig.tick(1min);
  EXPECT_FALSE(rig.health("cgroup").up);
  EXPECT_EQ(rig.reason("cgroup"), "not_present");

  rig.host.deny({"cpu"}, 0);
  rig.tick(1min);
  EXPECT_THAT(counted(rig), ElementsAre("/a"));
}

TEST(Cgroups, AreRecordedAndReplayedWhateverTheirNames) {
  const std::string odd = "/a \"b\"\\x2d\t\xff";
  const Settings settings = matching({"/*"});
  FakeHost host{two_cpus()};
  make(host, {odd});
  host.set_rate(kInstructions, 1000);
  Sources sources{host, nullptr};
  Recorder recorder{host, sources};
  CollectorSet collector_set{recorder, recorder, Surveyor{recorder}.plan_machine(settings)->plan};
  recorder.start();
  collector_set.read();
  host.advance(1s);
  collector_set.read();

  Replay replay{*parse_recording(format_recording(recorder.finish(1s)), "saved"), host};
  CollectorSet again{replay, replay, Surveyor{replay}.plan_machine(settings)->plan};
  host.advance(3s);
  again.read();
  EXPECT_EQ(again.totals().at(kTotal + braced(of(odd))), 6000);
}

}  // namespace
}  // namespace pmu::test
