#include <fmt/core.h>

#include "collectors/metrics/collector_set.h"
#include "collectors/replay/recorder.h"
#include "collectors/replay/recording_file.h"
#include "collectors/replay/replay.h"
#include "tests/workloads/node.h"

namespace pmu::test {
namespace {

Settings any_top_cgroup(double cap = 512) {
  CollectorSettings own = for_patterns({"/first/*", "!/first", "/*"});
  own.numbers["max_cgroups"] = cap;
  return with_cgroups(own);
}

Settings beside_a_set(std::vector<std::string> events, const std::string& granularity) {
  Settings settings = any_top_cgroup();
  settings.sets = {{.name = "mine", .events = std::move(events)}};
  settings.collectors["mine"] = {.enabled = true, .granularity = granularity};
  return settings;
}

TEST(CgroupsByBpf, ABusyPodIsCountedBesideSeventyIdleOnes) {
  Node node;
  for (int pod = 0; pod <= 70; ++pod) node.make(fmt::format("/kubepods/pod{:04}", pod));
  node.spin("/kubepods/pod0070", 1);
  node.tick();
  EXPECT_THAT(node.samples(kCgroupInstructions), SizeIs(71));
  EXPECT_EQ(node.instructions("/kubepods/pod0070"), 1000);
  EXPECT_EQ(node.instructions("/kubepods/pod0000"), 0);
  EXPECT_EQ(node.reason("cgroup"), "ok");
}

TEST(CgroupsByBpf, AJobBetweenTwoScrapesIsWholeAndStaysForKeepFor) {
  Node node{any_top_cgroup()};
  node.make("/job");
  node.make("/job/step");
  node.spin("/job/step", 0.25);
  node.remove("/job/step");
  node.idle(1s);
  node.spin("/job", 0.75);
  node.remove("/job");
  node.tick(14s);
  EXPECT_EQ(node.instructions("/job"), 1000);
  EXPECT_THAT(node.sample(kCgroupSeconds, of_cgroup("/job")), is_about(1));
  EXPECT_EQ(node.sample("pmu_cgroups", {{"state", "counted"}}), 0);
  node.tick(280s);
  EXPECT_EQ(node.instructions("/job"), 1000);
  node.tick(10s);
  EXPECT_THAT(node.samples("", of_cgroup("/job")), IsEmpty());
}

TEST(CgroupsByBpf, ARestartedUnitKeepsItsTotalAndNothingElseIsOpened) {
  Node node{any_top_cgroup()};
  const int opens = node.host.calls().opens;
  for (int start = 0; start < 3; ++start) {
    node.make("/unit");
    node.spin("/unit", 1);
    node.idle(1s);
    node.remove("/unit");
  }
  node.tick();
  EXPECT_EQ(node.instructions("/unit"), 3000);
  EXPECT_EQ(node.host.calls().opens, opens);
}

TEST(CgroupsByBpf, PastTheCapEarlierPatternsWinAndThenTheBusiest) {
  Node node{any_top_cgroup(2)};
  for (const char* path : {"/idle", "/busy", "/late", "/first/idle"}) node.make(path);
  node.spin("/busy", 1);
  node.spin("/late", 0.5);
  node.tick();
  EXPECT_THAT(node.labels(kCgroupInstructions),
              ElementsAre(of_cgroup("/busy"), of_cgroup("/first/idle")));
  EXPECT_EQ(node.sample("pmu_cgroups", {{"state", "skipped"}}), 2);
  EXPECT_EQ(node.reason("cgroup"), "disabled");

  node.spin("/late", 0.6);  // A little busier is not enough to take a place.
  node.tick();
  EXPECT_EQ(node.instructions("/late"), std::nullopt);
  node.spin("/late", 0.9);
  node.tick();
  EXPECT_EQ(node.instructions("/late"), 2000);
  EXPECT_EQ(node.instructions("/busy"), std::nullopt);
}

TEST(CgroupsByBpf, EndlessChurnKeepsThePageBounded) {
  Node node{any_top_cgroup(4)};
  for (int job = 0; job < 1200; ++job) {
    node.make(fmt::format("/{}", job));
    node.idle(250ms);
    node.remove(fmt::format("/{}", job));
  }
  node.tick();
  EXPECT_THAT(node.samples(kCgroupInstructions), SizeIs(4));
}

TEST(CgroupsByBpf, TakeNoCounterBesideCoreAndASetOnAnyProcessor) {
  for (const char* platform : {"haswell-ep", "cascadelake-sp", "icelake-sp", "zen4"}) {
    Settings settings = beside_a_set({"cpu/event=0xc4/", "cpu/event=0xc5/"}, "socket");
    Node node{settings, platform};
    node.make("/job");
    node.run("/job", {.events = {{0xc0, 1000}}});
    node.tick();
    EXPECT_TRUE(node.health("cgroup").up) << platform;
    EXPECT_THAT(node.instructions("/job"), is_about(1000)) << platform;

    settings.collectors["cgroup"].enabled = false;
    Node without{settings, platform};
    EXPECT_EQ(node.host.free_counters("cpu", 0), without.host.free_counters("cpu", 0)) << platform;
  }
}

TEST(CgroupsByBpf, OpenTheirOwnEventsWhenCoreIsOffAndKeepTotalsAcrossThat) {
  Node node{any_top_cgroup()};
  node.make("/job");
  node.spin("/job", 1);
  node.tick();
  node.settings.default_collectors = false;
  node.reload();
  node.spin("/job", 2);
  node.tick();
  EXPECT_EQ(node.instructions("/job"), 3000);
  EXPECT_EQ(node.host.descriptors(), 8 * 4);  // Three events and a clock on each CPU.
}

TEST(CgroupsByBpf, TotalsGoOnWhenAReloadChangesTheMethod) {
  Node node{any_top_cgroup()};
  node.make("/job");
  node.spin("/job", 1);
  node.tick();
  node.settings.collectors["cgroup"].lists["method"] = {"perf"};
  node.reload();
  node.host.set_rate(kInstructions.in_cgroup(kCgroupRoot + "/job"), 10);
  node.tick();
  EXPECT_THAT(node.instructions("/job"), is_about(1080));
  node.settings.collectors["cgroup"].lists["method"] = {"bpf"};
  node.reload();
  node.spin("/job", 1);
  node.tick();
  EXPECT_THAT(node.instructions("/job"), is_about(2080));
}

TEST(CgroupsByBpf, AreSplitBySocketOnRequest) {
  Settings settings = any_top_cgroup();
  settings.collectors["cgroup"].granularity = "socket";
  Node node{settings};
  node.make("/job");
  for (int cpu = 0; cpu < 8; ++cpu) node.spin("/job", 1, cpu);
  node.spin("/job", 1, 0);
  node.tick();
  EXPECT_EQ(node.sample(kCgroupInstructions, of_socket(0, of_cgroup("/job"))), 5000);
  EXPECT_EQ(node.sample(kCgroupInstructions, of_socket(1, of_cgroup("/job"))), 4000);
}

TEST(CgroupsByBpf, MultiplexedCountsAreScaledByEachCgroupsOwnShare) {
  Node node{any_top_cgroup()};
  node.host.set_share(kInstructions, 0.5);
  for (const char* path : {"/lucky", "/unlucky", "/missed"}) node.make(path);
  node.spin("/lucky", 1, 0, 0.8);
  node.spin("/unlucky", 1, 1, 0.2);
  node.spin("/missed", 0.004, 2, 0);
  node.tick();
  EXPECT_THAT(node.instructions("/lucky"), is_about(1000));
  EXPECT_THAT(node.instructions("/unlucky"), is_about(1000));
  EXPECT_THAT(node.sample(kCgroupSeconds, of_cgroup("/missed")), is_about(0.004));
  node.spin("/missed", 0.004, 2, 0.5);
  node.tick();
  EXPECT_THAT(node.instructions("/missed"), is_about(8));
}

TEST(CgroupsByBpf, ASetOfCoreEventsIsCountedByCgroupAndTheRestIsLeftOut) {
  Node node{beside_a_set({"cpu/event=0xc4/", "uncore_imc/cas_count_read/"}, "cgroup")};
  node.make("/job");
  node.run("/job", {.events = {{0xc4, 70}}});
  node.tick();
  EXPECT_THAT(
      node.labels("pmu_events_total"),
      ElementsAre(Labels{{"cgroup", "/job"}, {"event", "cpu/event=0xc4/"}, {"set", "mine"}}));
  EXPECT_EQ(node.sum("pmu_events_total"), 70);
  EXPECT_THAT(node.collector("mine").plan().omissions.at(0).error.message,
              HasSubstr("cannot tell cgroups apart"));
}

TEST(CgroupsByBpf, ASetWithTooManyEventsIsRefused) {
  std::vector<std::string> events;
  for (int umask = 1; umask <= 48; ++umask)
    events.push_back(fmt::format("cpu/event=0xc4,umask={}/", umask));
  Node node{beside_a_set(events, "cgroup")};
  EXPECT_EQ(node.reason("mine"), "invalid");
}

TEST(CgroupsByBpf, AFullMapIsAnErrorAndWhatWasBookedIsKept) {
  Node node{any_top_cgroup()};
  node.make("/job");
  node.spin("/job", 1);
  node.host.allow_bpf().overflow();
  node.tick();
  EXPECT_EQ(node.reason("cgroup"), "read_failed");
  EXPECT_EQ(node.health("cgroup").errors, 1);
  node.tick();
  EXPECT_EQ(node.instructions("/job"), 1000);
}

TEST(CgroupsByBpf, AYieldUnloadsTheProgramAndHotplugLoadsItAgain) {
  Node node{any_top_cgroup()};
  node.make("/job");
  node.spin("/job", 1);
  node.idle(1s);
  node.collector("cgroup").set_yielded(true);
  EXPECT_EQ(node.host.allow_bpf().programs(), 0);
  EXPECT_EQ(node.instructions("/job"), std::nullopt);
  node.collector("cgroup").set_yielded(false);

  node.spin("/job", 1);
  node.host.set_online(3, false);
  node.tick();
  node.spin("/job", 1);
  node.tick();
  EXPECT_EQ(node.instructions("/job"), 3000);
  EXPECT_EQ(node.host.allow_bpf().programs(), 1);
}

TEST(CgroupsByBpf, ACgroupThatNoLongerMatchesLosesItsSeriesToThoseBelowIt) {
  Node node{any_top_cgroup()};
  node.make("/a/b");
  node.tick();
  node.settings.collectors["cgroup"].lists["patterns"] = {"/a/*"};
  node.reload();
  node.spin("/a/b", 1);
  node.tick();
  EXPECT_THAT(node.labels(kCgroupInstructions), ElementsAre(of_cgroup("/a/b")));
  EXPECT_EQ(node.instructions("/a/b"), 1000);
}

TEST(CgroupsByBpf, WhereItIsRefusedAutoSaysWhatPerfCostsAndBpfSaysWhy) {
  const auto mount = [](FakeHost& host) {
    host.set_file(kCgroupRoot + "/cgroup.controllers", "");
    host.set_file(kCgroupRoot + "/job/cgroup.procs", "");
  };
  Rig rig{"icelake-sp", any_top_cgroup(), mount};
  rig.tick();
  EXPECT_THAT(rig.sample(kCgroupSeconds, of_cgroup("/job")), is_about(8));
  EXPECT_THAT(rig.collector("cgroup").plan().warnings,
              Contains(AllOf(HasSubstr("five descriptors"), HasSubstr("load the BPF program"))));
  rig.settings.collectors["cgroup"].lists["method"] = {"bpf"};
  rig.reload();
  EXPECT_EQ(rig.reason("cgroup"), "permission_denied");
  EXPECT_THAT(rig.samples(kCgroupSeconds), IsEmpty());
}

TEST(CgroupsByBpf, AJobThatEndsWithinARecordingIsReplayed) {
  Node node{{.default_collectors = false}};
  Sources sources{node.host, nullptr};
  Recorder recorder{node.host, sources};
  CollectorSet recorded{recorder, recorder,
                        Surveyor{recorder}.plan_machine(any_top_cgroup())->plan};
  recorder.start();
  const Duration start = node.host.now();
  recorded.read();
  for (int second = 1; second <= 4; ++second) {
    if (second == 2) node.make("/job");
    if (second == 2) node.spin("/job", 0.5);
    if (second == 3) node.remove("/job");
    recorded.run_until(start + second * 1s);
    recorded.read();
  }

  Replay replay{*parse_recording(format_recording(recorder.finish(4s)), "saved"), node.host};
  CollectorSet again{replay, replay, Surveyor{replay}.plan_machine(any_top_cgroup())->plan};
  const std::string series = kCgroupInstructions + braced(of_cgroup("/job"));
  const double before = again.totals().at(series);
  node.host.advance(12s);
  again.read();
  EXPECT_EQ(again.totals().at(series) - before, 1500);
}

}  // namespace
}  // namespace pmu::test
