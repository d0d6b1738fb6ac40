#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <filesystem>
#include <random>
#include <set>
#include <thread>

#include "daemon/schedule/yield_watcher.h"
#include "tests/collectors/vocabulary.h"
#include "tests/daemon/fake_daemon.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

const Select kMemoryControllers{"uncore_imc"};

Settings just(const std::vector<std::string>& collectors) {
  Settings settings{.default_collectors = false};
  for (const auto& name : collectors) settings.collectors[name].enabled = true;
  return settings;
}

/// Then no probe of the memory clock moves the host's time.
Settings with_a_peak(Settings settings) {
  settings.collectors["memory"].numbers["peak_bytes_per_second"] = 64e9;
  return settings;
}

std::ptrdiff_t threads_now() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {});
}

TEST(FailingAlone, ControllersThatWillNotOpenCostOneLogLineInAThousandScrapes) {
  FakeDaemon daemon{server("sapphirerapids"), just({"memory", "software"}),
                    [](FakeHost& host) { host.deny(kMemoryControllers, EINVAL); }};
  const int opens_at_start = daemon.host().calls().opens;
  for (int scrape = 0; scrape < 1000; ++scrape) {
    const Page page = daemon.tick();
    ASSERT_EQ(page.sum(kReadBytes), std::nullopt);
    ASSERT_EQ(page.sum("pmu_collector_up", {{"collector", "memory"}}), 0);
    ASSERT_EQ(page.reason("memory"), "not_supported");
    ASSERT_EQ(page.reason("software"), "ok");
  }
  EXPECT_THAT(daemon.logged("collector memory"), SizeIs(1));
  // Waits of 1, 2, 4 ... 32 s, and then of a minute, make 23 tries in all.
  EXPECT_LE(daemon.host().calls().opens, 24 * opens_at_start);

  daemon.host().deny(kMemoryControllers, 0);
  daemon.host().advance(60s);
  daemon.tick();
  EXPECT_TRUE(daemon.tick().sum(kReadBytes));
  EXPECT_THAT(daemon.logged("collector memory"), Contains(HasSubstr(" up")));
}

TEST(FailingAlone, EnergyThatIsRootsAloneIsLoggedOnce) {
  FakeMachine machine = server("icelake-sp");
  machine.remove("power");
  FakeDaemon daemon{machine, just({"power"}), [](FakeHost& host) {
                      const auto zones = host.list_folder("/sys/class/powercap");
                      for (const auto& zone : *zones) {
                        host.deny_file("/sys/class/powercap/" + zone + "/energy_uj", EACCES);
                      }
                    }};
  for (int scrape = 0; scrape < 200; ++scrape) {
    const Page page = daemon.tick();
    ASSERT_EQ(page.sum(kJoules), std::nullopt);
    ASSERT_EQ(page.reason("power"), "permission_denied");
  }
  EXPECT_THAT(daemon.logged("collector power"), ElementsAre(HasSubstr("energy_uj")));
}

/// The first page that only the stuck collector is late for. A loaded machine can delay the rest.
Page page_without_memory(FakeDaemon& daemon) {
  for (Duration allowed = 50ms;; allowed *= 2) {
    Page page = daemon.tick(allowed);
    if (page.reason("core") == "ok" || allowed > FakeDaemon::kPatience) return page;
  }
}

TEST(FailingAlone, AStuckSourceCostsOnlyItsOwnSeriesAndOneThread) {
  FakeDaemon daemon{server("sapphirerapids"), just({"core", "memory"})};
  daemon.host().set_rate(kSapphireReads, 1000);
  const auto before = daemon.tick().sum(kReadBytes);
  const auto threads = threads_now();

  daemon.host().block(kMemoryControllers);
  for (int scrape = 0; scrape < 30; ++scrape) {
    const Page page = page_without_memory(daemon);
    ASSERT_EQ(page.reason("memory"), "timeout");
    ASSERT_EQ(page.sum(kReadBytes), std::nullopt);
    ASSERT_TRUE(page.sum(kInstructionsTotal));
    ASSERT_TRUE(daemon.reload(just({"core", "memory"})));
  }
  // On a loaded machine a healthy thread can be replaced too. It ends with its next job.
  for (int scrape = 0; scrape < 100 && threads_now() > threads + 1; ++scrape)
    page_without_memory(daemon);
  EXPECT_LE(threads_now(), threads + 1);
  EXPECT_THAT(daemon.logged("collector memory is down"), ElementsAre(HasSubstr("timeout")));

  daemon.host().unblock();
  const Page page = daemon.tick();
  EXPECT_NE(page.reason("memory"), "timeout");
  EXPECT_GT(page.sum(kReadBytes), before);
}

TEST(FailingAlone, AStuckSourceDoesNotHoldUpTheStop) {
  FakeDaemon daemon{server("sapphirerapids"), just({"core", "memory"})};
  daemon.host().block(kMemoryControllers);
  page_without_memory(daemon);
  daemon.host().wait_until_blocked();
  daemon.stop();
  EXPECT_THAT(daemon.host().open_groups(kMemoryControllers), Not(IsEmpty()));
  daemon.run_until([&] { return daemon.host().open_groups({"cpu"}).empty(); });
}

TEST(Scrapes, TwoScrapersOfALargeMachineShareOneReading) {
  FakeDaemon daemon{server("sapphirerapids", {.cores = 96, .nodes = 2})};
  daemon.host().set_rate(kInstructions, 1000);
  const auto reads_for = [&](std::size_t scrapers, double seconds) {
    const int before = daemon.host().calls().reads;
    daemon.host().advance(1s);
    for (const Page& page : daemon.scrape_together(scrapers)) {
      EXPECT_THAT(page.sum(kInstructionsTotal), is_about(384 * 1000 * seconds));
      EXPECT_LT(page.lines, 1000U);
    }
    return daemon.host().calls().reads - before;
  };
  const int for_one = reads_for(1, 1);
  EXPECT_GE(for_one, 384);
  EXPECT_EQ(reads_for(2, 2), for_one);
}

TEST(Scrapes, AProcessThatWasSuspendedMakesNoSpike) {
  FakeDaemon daemon{server("icelake-sp"), with_a_peak(only("memory"))};
  daemon.host().set_rate(kIceLakeFreeReads.box(0), 520e6);  // 52% of that peak.
  daemon.tick();
  daemon.host().advance(599s);
  const Page page = daemon.tick();
  EXPECT_THAT(page.sum(kReadBytes, ddr(0)), is_about(601 * 520e6 * 64));
  EXPECT_EQ(page.sum("pmu_collector_errors_total"), 0);
}

TEST(Reloads, ABadOneKeepsTheOldPlanAndAGoodOneKeepsTheTotals) {
  FakeDaemon daemon{server("icelake-sp"), just({"core"})};
  daemon.host().set_rate(kInstructions, 1000);
  daemon.tick();
  const int opens = daemon.host().calls().opens;

  EXPECT_FALSE(daemon.reload(invalid("broken")));
  Settings missing_file = just({"power"});
  missing_file.platform_files = {"/no/such/file.yaml"};
  EXPECT_FALSE(daemon.reload(missing_file));
  EXPECT_TRUE(daemon.reload(just({"core"})));
  EXPECT_THAT(daemon.tick().sum(kInstructionsTotal), is_about(16'000));
  EXPECT_EQ(daemon.host().calls().opens, opens);

  EXPECT_TRUE(daemon.reload(just({"power"})));
  daemon.run_until([&] { return daemon.host().open_groups({"cpu"}).empty(); });
  EXPECT_EQ(daemon.tick().sum(kInstructionsTotal), std::nullopt);
  EXPECT_TRUE(daemon.reload(just({"core", "power"})));
  daemon.scrape_together(1);
  EXPECT_THAT(daemon.tick().sum(kInstructionsTotal), is_about(24'000));
}

TEST(Reloads, ASetThatIsRemovedAndReturnsKeepsItsTotals) {
  Settings with_set = just({"mine"});
  with_set.sets = {{.name = "mine", .events = {"instructions"}}};
  FakeDaemon daemon{server("icelake-sp"), with_set};
  daemon.host().set_rate(kInstructions, 1000);
  const std::string total = "pmu_events_total";
  EXPECT_THAT(daemon.tick().sum(total), is_about(8000));

  EXPECT_TRUE(daemon.reload(just({})));
  daemon.run_until([&] { return daemon.host().open_groups({"cpu"}).empty(); });
  EXPECT_EQ(daemon.tick().sum(total), std::nullopt);
  EXPECT_TRUE(daemon.reload(with_set));
  daemon.scrape_together(1);
  EXPECT_THAT(daemon.tick().sum(total), is_about(16'000));
}

TEST(Reloads, ThoseThatPileUpAreMergedAndTheLastOneWins) {
  FakeDaemon daemon{server("icelake-sp"), just({"core"})};
  std::atomic<int> loads = 0;
  bool last_is_done = false;
  for (int turn = 1; turn <= 100; ++turn) {
    daemon.replanner().reload({.load =
                                   [&loads, turn] {
                                     ++loads;
                                     return just({turn == 100 ? "software" : "core"});
                                   },
                               .done = [&, turn](const auto&) { last_is_done = turn == 100; }});
  }
  daemon.run_until([&] { return last_is_done; });
  EXPECT_EQ(loads, 2);
  EXPECT_EQ(daemon.tick().reason("software"), "ok");
}

TEST(Reloads, OneThatIsRefusedAtTheLastMomentLeavesNoTrace) {
  FakeDaemon daemon{server("icelake-sp"), just({"core"})};
  std::optional<bool> well;
  daemon.replanner().reload(
      {.load = [] { return just({"power"}); },
       .commit = [] { return Result<void>{invalid("no")}; },
       .done = [&](const auto& result) { well = static_cast<bool>(result); }});
  daemon.run_until([&] { return well.has_value(); });
  EXPECT_EQ(well, false);

  // The plan that follows a hotplug is made from the old settings.
  daemon.host().set_online(3, false);
  daemon.replanner().look();
  daemon.run_until([&] { return !daemon.logged("the machine has changed").empty(); });
  daemon.run_until([&] { return daemon.tick().sum("pmu_cpus", {{"state", "offline"}}) == 1; });
  EXPECT_EQ(daemon.tick().reason("core"), "ok");
  EXPECT_EQ(daemon.tick().reason("power"), "");
}

TEST(Scrapes, NeitherAYieldNorAReloadMakesEnergyFresherThanASecond) {
  FakeDaemon daemon{server("icelake-sp"), just({"power"})};
  daemon.host().set_rate(kPackageEnergy, 1e9);
  std::set<std::optional<double>> readings;
  for (int step = 1; step <= 50; ++step) {
    daemon.host().advance(100ms);
    daemon.scheduler().set_yielded(step % 2 == 0);
    if (step % 3 == 0) {
      ASSERT_TRUE(daemon.reload(just({"power"})));
    }
    readings.insert(daemon.scrape_together(1).front().sum(kJoules));
  }
  EXPECT_EQ(readings.size(), 6U);  // The first, and one for each of the five seconds.
}

TEST(Scrapes, TwoCollectorsScrapedAlternatelyShareOneReadingOfEnergyASecond) {
  Settings settings = just({"power", "mine"});
  settings.sets = {{.name = "mine", .events = {"power/energy-pkg/"}}};
  FakeDaemon daemon{server("icelake-sp"), settings};
  daemon.host().set_rate(kPackageEnergy, 1e9);
  daemon.scrape_together(1);
  std::set<std::int64_t> millijoules;
  for (int step = 1; step <= 16; ++step) {
    daemon.host().advance(300ms);
    std::optional<Page> page;
    daemon.scheduler().scrape({step % 2 == 0 ? "power" : "mine"}, FakeDaemon::kPatience,
                              [&](const Snapshots& snapshots) { page.emplace(snapshots); });
    daemon.run_until([&] { return page.has_value(); });
    for (const auto& [series, value] : page->series) {
      if (series.first.ends_with("_joules_total")) millijoules.insert(std::llround(value * 1000));
    }
    daemon.scrape_together(1);  // The other collector has finished its round before time moves.
  }
  EXPECT_EQ(millijoules.size(), 5U);  // The first, and one for each 1.2 s.
}

TEST(Reloads, NoTotalFallsWhileScrapesReloadsYieldsAndHotplugRace) {
  FakeDaemon daemon{server("icelake-sp"), just({"core", "memory", "power"})};
  for (const Select& event : {kInstructions, kIceLakeFreeReads, kIceLakeReads, kPackageEnergy}) {
    daemon.host().set_rate(event, 1e6);
  }
  const std::jthread hotplug{[&](const std::stop_token& stop) {
    std::mt19937 random{1};
    for (int change = 0; change < 5000 && !stop.stop_requested(); ++change) {
      daemon.host().set_online(1 + static_cast<int>(random() % 7), random() % 3 != 0);
      daemon.replanner().look();
      std::this_thread::sleep_for(5ms);
    }
  }};

  std::mt19937 random{2};
  decltype(Page::series) highest;
  for (int round = 0; round < 300; ++round) {
    if (round % 10 == 0) {
      Settings settings = just({"core", "memory", "power"});
      if (random() % 2 == 0) settings.collectors["core"].granularity = "cpu";
      if (random() % 2 == 0) settings.collectors["memory"].granularity = "channel";
      daemon.replanner().reload({.load = [settings] { return settings; }});
    }
    daemon.scheduler().set_yielded(random() % 8 == 0);
    const Page page = daemon.tick();
    for (const auto& [series, value] : page.series) {
      if (!series.first.ends_with("_total")) continue;
      ASSERT_GE(value, highest[series]) << series.first << " in round " << round;
      highest[series] = value;
    }
  }
  EXPECT_GT((highest[{kReadBytes, of_socket(0, {{"numa_node", "0"}, {"technology", "ddr"}})}]), 0);
}

class Yield : public testing::Test {
 protected:
  UniqueFd hold(int kind) const {
    UniqueFd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    EXPECT_EQ(::flock(file.get(), kind), 0);
    return file;
  }
  bool daemon_says_it_counts() const { return YieldLock::open(path)->another_counts(); }
  bool holds_a_counter() {
    return std::ranges::any_of(daemon.host().open_groups(), takes_counters);
  }

  ScratchFolder folder;
  std::string path = folder.path() + "/run/yield";
  FakeDaemon daemon{server("icelake-sp"), with_a_peak(just({"core", "memory"}))};
  YieldWatcher watcher{daemon.io(), path, daemon.scheduler()};
};

TEST_F(Yield, ProgrammableCountersAreReleasedAndTotalsResume) {
  daemon.host().set_rate(kInstructions, 1000);
  daemon.host().set_rate(kIceLakeFreeReads.box(0), 1000);
  double seconds = 0;
  double seconds_counted = 0;
  for (const int kind : {LOCK_SH, LOCK_EX}) {
    EXPECT_THAT(daemon.tick().sum(kInstructionsTotal), is_about(8000 * ++seconds_counted));
    EXPECT_TRUE(daemon_says_it_counts() && holds_a_counter());

    UniqueFd lock = hold(kind);
    daemon.run_until([&] { return !daemon_says_it_counts(); });
    EXPECT_FALSE(holds_a_counter());
    const Page page = daemon.tick();
    EXPECT_EQ(page.reason("core"), "yielded");
    EXPECT_EQ(page.sum(kInstructionsTotal), std::nullopt);
    EXPECT_THAT(page.sum(kReadBytes, ddr(0)), is_about(64'000 * (seconds += 2)));

    lock.reset();
    daemon.run_until([&] { return daemon_says_it_counts(); });
    daemon.scrape_together(1);
  }
}

TEST_F(Yield, TheFileIsForOneGroupAndIsFollowedWhenItIsReplaced) {
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms{0660});
  std::filesystem::remove(path);
  folder.write("run/yield", "");
  const UniqueFd lock = hold(LOCK_SH);
  daemon.run_until([&] { return !holds_a_counter(); });
  EXPECT_EQ(daemon.tick().reason("core"), "yielded");
}

TEST_F(Yield, AnotherDaemonIsNotTakenForAHolder) {
  auto other = YieldLock::open(path);
  other->set_counting(true);
  EXPECT_FALSE(other->is_held());
  EXPECT_FALSE(YieldLock::open(path)->is_held());
}

}  // namespace
}  // namespace pmu::test
