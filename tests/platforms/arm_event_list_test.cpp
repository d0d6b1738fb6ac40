#include <gmock/gmock.h>

#include "collectors/formats/builtin_files.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/sets/event_lookup.h"
#include "tests/rig/arm_servers.h"
#include "tests/rig/rig.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

constexpr const char* kArmLists = "build/tools/pmu-events/arch";

Settings with_every_collector() {
  Settings settings;
  for (const char* name : {"topdown", "flops"}) settings.collectors[name].enabled = true;
  return settings;
}

Settings with_set(SetSettings set) {
  set.name = "own";
  Settings settings = only("own");
  settings.catalogs = {source_path(kArmLists)};
  settings.sets = {std::move(set)};
  return settings;
}

TEST(ArmEventList, HasTheCodeOfEveryEventThatAPlatformGivesByItsCode) {
  const auto platforms = load_platforms({});
  int compared = 0;
  for (const Platform& platform : *platforms) {
    if (!is_arm_server(platform.name)) continue;
    const Rig rig{platform.name, with_every_collector()};
    const Machine& machine = rig.survey().machine;
    // Linux 6.12 lists the architecture's events apart, and nothing else for some of the cores.
    std::vector<std::string> lists{source_path(kArmLists)};
    if (platform.checked == Evidence::kDocuments || platform.name == "kunpeng920")
      lists.push_back(lists[0] + "/arm64/common-and-microarch.json");
    const Catalog catalog = *load_catalogs(lists, machine.processor);
    const EventLookup lookup{catalog, machine, Backend::kPerf};
    std::set<std::string> seen;
    for (const CollectorPlan& plan : rig.plan().collectors) {
      for (const SourceSpec& source : plan.sources) {
        for (const CounterSpec& counter : source.counters) {
          const auto event = platform.bindings.events.find(counter.event);
          if (event == platform.bindings.events.end() || !event->second.alias.empty() ||
              source.pmu == "software" || !seen.insert(counter.event).second) {
            continue;
          }
          // Linux lists these two only after 6.12.
          if (counter.event == "STALL_FRONTEND_FLUSH" || counter.event == "STALL_BACKEND_MEMBOUND")
            continue;
          const auto listed = catalog.find_events(counter.event);
          ASSERT_EQ(listed.size(), 1) << platform.name << ": " << counter.event;
          EXPECT_EQ(lookup.sites(listed[0]->event)->front().counter.encoding, counter.encoding)
              << platform.name << ": " << counter.event;
          ++compared;
        }
      }
    }
  }
  EXPECT_GE(compared, 50);
}

TEST(ArmCatalog, HasNoEventOrMetricThatCannotBeRead) {
  for (const char* platform : {"neoverse", "neoverse-v1", "grace", "ampereone", "ampereone-x",
                               "yitian710", "kunpeng920"}) {
    const Catalog catalog =
        *load_catalogs({source_path(kArmLists)}, Rig{platform}.survey().machine.processor);
    EXPECT_GT(catalog.events().size(), 50) << platform;
    for (const auto& event : catalog.events()) EXPECT_FALSE(event.fault) << event.fault->message;
    for (const auto& metric : catalog.metrics()) EXPECT_FALSE(metric.fault) << metric.name;
  }
}

TEST(ArmCatalog, GivesTheMeshsAndTheControllersEventsOnlyWhereTheyAre) {
  const auto first_config = [](const char* platform, const char* event, const char* pmu) {
    const Rig rig{platform, with_set({.events = {event}})};
    const auto groups = rig.host.open_groups({pmu});
    return groups.empty() ? std::nullopt : std::optional{groups[0].counters[0].encoding.config[0]};
  };
  EXPECT_EQ(first_config("neoverse-v1", "hnf_cache_miss", "arm_cmn"), 0x01'0005);
  EXPECT_EQ(first_config("yitian710", "hif_wr", "ali_drw_21000"), 1);
  EXPECT_EQ(first_config("kunpeng920", "flux_rcmd", "hisi_sccl1_ddrc0"), 3);
  EXPECT_EQ(first_config("grace", "L2D_CACHE_REFILL", "armv8_pmuv3_0"), 0x17);
  EXPECT_EQ(first_config("grace", "branch-misses", "armv8_pmuv3_0"), 0x10);
  const Processor grace = Rig{"grace"}.survey().machine.processor;
  EXPECT_THAT(load_catalogs({source_path(kArmLists)}, grace)->find_events("hnf_cache_miss"),
              testing::IsEmpty());
}

TEST(ArmCatalog, AppliesTheErratumOfAMetricByTheCoresRevision) {
  for (const auto& [revision, share] : {std::pair{0, 0.1}, {3, 0.3}}) {
    FakeMachine machine = server("neoverse-n2", {.sockets = 1});
    machine.processor.stepping = revision;
    machine.files.set("/sys/bus/event_source/devices/armv8_pmuv3_0/caps/slots", "0x00000005");
    Rig rig{machine, with_set({.metrics = {"frontend_bound"}})};
    rig.host.set_rate({"armv8_pmuv3_0", 0x11}, 1000);
    rig.host.set_rate({"armv8_pmuv3_0", 0x3e}, 1500);
    rig.tick();
    const auto samples = rig.samples();
    const auto metric = std::ranges::find_if(samples, [](const Sample& each) {
      return each.name.find("frontend_bound") != each.name.npos;
    });
    ASSERT_NE(metric, samples.end());
    EXPECT_NEAR(metric->values[0], share, 1e-9) << metric->name;
  }
}

TEST(ArmSets, SumControllersThatAreNamedByAddressAndGuessNoSocket) {
  Rig rig{"altra",
          with_set({.events = {"arm_dmc620/clkdiv2_rdwr/", "arm_dmc620/clkdiv2_allocate/"}})};
  EXPECT_EQ(rig.host.open_groups().size(), 8);
  rig.tick();
  for (const Sample& sample : rig.samples()) EXPECT_FALSE(sample.labels.contains("socket"));
  EXPECT_EQ(rig.samples().size(), 2);
}

TEST(ArmSets, AskForTheTermsThatAnAliasLeavesOpen) {
  Rig rig{"altra", with_set({.events = {"arm_cmn/watchpoint_up,wp_dev_sel=0/"}})};
  EXPECT_THAT(rig.health("own").status.message, testing::HasSubstr("'wp_chn_sel' to you"));
}

}  // namespace
}  // namespace pmu::test
