#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr std::uint64_t kRange = 262'143'328'851;

std::string zone(const std::string& id, const std::string& file = "energy_uj") {
  return "/sys/class/powercap/intel-rapl:" + id + "/" + file;
}

TEST(Energy, AnHourWithNoScrapeSurvivesSixWraps) {
  Rig rig{"graniterapids", only("power")};
  rig.host.set_file_rate(zone("0"), 500e6, kRange);
  rig.tick(1h);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(1.8e6));
  EXPECT_EQ(rig.health("power").errors, 0);
}

TEST(Energy, AStallLongEnoughToHideAWrapIsAnErrorAndNoGuess) {
  Rig rig{"graniterapids", only("power")};
  rig.host.set_file_rate(zone("0"), 500e6, kRange);
  rig.host.advance(10min);
  rig.collector("power").refresh();
  EXPECT_EQ(rig.sample(kJoules, domain("package", 0)), std::nullopt);
  EXPECT_EQ(rig.reason("power"), "read_failed");
  rig.tick(2s);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(1000));
}

TEST(Energy, ACounterThatIsResetIsNotTakenForOneThatWrapped) {
  Rig rig{"graniterapids", only("power")};
  rig.host.set_file(zone("0"), "5000000000");
  rig.tick(15s);
  rig.host.set_file(zone("0"), "1000000");
  rig.tick(15s);
  rig.host.set_file(zone("0"), "8000000");
  rig.tick(15s);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(5007));
  EXPECT_EQ(rig.health("power").errors, 1);
}

TEST(Energy, PerfsDriverIsReadBeforeItsSignedDifferenceOverflows) {
  Rig rig{"icelake-sp", only("power", {.interval = 1h})};
  const double seconds = to_seconds(*rig.collector("power").next_due() - rig.host.now());
  EXPECT_LT(500 * seconds, 131e3);
  rig.host.set_rate(kPackageEnergy, 500.0 * kCountsInAJoule);
  rig.tick(1h);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(1.8e6));
}

TEST(Energy, PerfsOwnSixtyFourBitsMayWrap) {
  Rig rig{"icelake-sp", only("power")};
  for (int quarter = 0; quarter < 6; ++quarter) {
    rig.host.count(kPackageEnergy, std::uint64_t{1} << 62);
    rig.tick();
  }
  EXPECT_EQ(rig.sample(kJoules, domain("package", 0)), 6.0 * (1 << 30));
}

TEST(Energy, ThreeInterfacesGiveOneSeriesForEachDomain) {
  FakeMachine machine = server("sapphirerapids");
  const std::string mmio = "/sys/class/powercap/intel-rapl-mmio:0/";
  machine.files.set(mmio + "name", "package-0");
  machine.files.set(mmio + "energy_uj", "0");
  machine.files.set(mmio + "max_energy_range_uj", "262143328850");
  for (const bool has_perf : {true, false}) {
    if (!has_perf) machine.remove("power");
    Rig rig{machine, only("power")};
    rig.host.count({"power"}, 100 * kCountsInAJoule);
    for (const char* id : {"0", "0:0", "1", "2", "2:0"}) rig.host.set_file(zone(id), "100000000");
    rig.host.set_file(mmio + "energy_uj", "100000000");
    rig.tick();
    EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(100));
    EXPECT_THAT(rig.samples(kJoules), SizeIs(5));  // Two packages, their DRAM, and the platform.
  }
}

TEST(Energy, ThePlatformIsCountedOnceAndInNoNode) {
  Rig rig{"sapphirerapids", only("power")};
  rig.host.count({"power", 5}, 700 * kCountsInAJoule);
  rig.tick();
  EXPECT_EQ(rig.sum(kJoules, {{"domain", "platform"}}), 700);
  EXPECT_THAT(rig.labels(kJoules, {{"domain", "platform"}}), ElementsAre(domain("platform", 0)));
}

TEST(Energy, AZonesNameGivesItsDomainAndSocket) {
  Rig rig{"graniterapids", only("power")};
  ASSERT_EQ(*rig.host.read_file(zone("1", "name")), "psys\n");
  ASSERT_EQ(*rig.host.read_file(zone("2", "name")), "package-1\n");
  rig.host.set_file(zone("0"), "1000000");
  rig.host.set_file(zone("1"), "9000000");
  rig.host.set_file(zone("2"), "2000000");
  rig.host.set_file(zone("2:0"), "3000000");
  rig.tick();
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(1));
  EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(2));
  EXPECT_THAT(rig.sample(kJoules, domain("dram", 1)), is_about(3));
  EXPECT_THAT(rig.sample(kJoules, {{"domain", "platform"}}), is_about(9));
}

TEST(Energy, FilesThatOnlyRootMayReadAreOneSteadyReason) {
  Rig rig{"graniterapids", only("power"), [](FakeHost& host) {
            for (const char* id : {"0", "0:0", "1", "2", "2:0"}) host.deny_file(zone(id), EACCES);
          }};
  const Error first = rig.health("power").status;
  for (int scrape = 0; scrape < 100; ++scrape) {
    rig.tick();
    ASSERT_EQ(rig.health("power").status, first);
  }
  EXPECT_EQ(rig.reason("power"), "permission_denied");
  EXPECT_THAT(first.fix, HasSubstr("CAP_DAC_READ_SEARCH"));
  EXPECT_EQ(rig.sum(kJoules), std::nullopt);
  EXPECT_THAT(rig.sample("pmu_power_limit_watts", domain("package", 1)), is_about(250));
}

TEST(Energy, IsRefreshedAtMostOnceASecond) {
  Rig rig{"icelake-sp", only("power", {.interval = 10ms})};
  rig.host.set_rate(kPackageEnergy, 100.0 * kCountsInAJoule);
  rig.tick(900ms);
  EXPECT_EQ(rig.sample(kJoules, domain("package", 0)), 0);
  rig.tick(100ms);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(100));
}

TEST(Energy, AmdsSingleCoreZoneIsNotTakenForAllCores) {
  Rig rig{"zen4", only("power")};
  EXPECT_THAT(rig.labels(kJoules), Each(Contains(testing::Pair("domain", "package"))));
}

TEST(Energy, APackageThatTheKernelOffersForEachChipletCountsOnce) {
  FakeMachine machine = server("zen4");
  for (auto& cpu : machine.cpus) cpu.die = cpu.id / 2;
  machine.pmu("power").span = FakePmu::Span::kDie;
  for (const bool has_perf : {true, false}) {
    if (!has_perf) machine.remove("power");
    Rig rig{machine, only("power")};
    rig.host.count(kPackageEnergy, 100 * kCountsInAJoule);
    for (const char* id : {"0", "1", "2", "3"}) rig.host.set_file(zone(id), "100000000");
    rig.tick();
    EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(100));
    EXPECT_THAT(rig.sum(kJoules), is_about(200));
  }
}

/// Xeon 6's `power` PMU. With a unit of 2^-14 J, the driver makes the range 262,143 J.
FakeMachine with_tpmi() {
  FakeMachine machine = server("graniterapids");
  machine.pmus.push_back(rapl({"pkg", "ram", "psys"}));
  return machine;
}

TEST(Energy, ACountThatFallsByItsRangeLosesNothing) {
  for (const std::uint64_t range : {262'143, 65'532}) {
    FakeMachine machine = with_tpmi();
    machine.powercap.clear();  // A container may hide it.
    Rig rig{machine, only("power")};
    rig.host.set_rate(kPackageEnergy, 350.0 * kCountsInAJoule);
    rig.host.set_rate({"power", 3}, 20.0 * kCountsInAJoule);
    for (int wrap = 0; wrap < 3; ++wrap) {
      rig.host.count(kPackageEnergy.on_socket(0), -range * kCountsInAJoule);
      rig.tick(15s);
      rig.tick(15s);
    }
    EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(350 * 90));
    EXPECT_THAT(rig.sample(kJoules, domain("dram", 0)), is_about(20 * 90));
    EXPECT_EQ(rig.health("power").errors, 0);
  }
}

TEST(Energy, AFallThatNoWrapExplainsIsDropped) {
  Rig rig{with_tpmi(), only("power")};
  rig.host.set_rate(kPackageEnergy, 350.0 * kCountsInAJoule);
  rig.tick(2s);
  rig.host.count(kPackageEnergy.on_socket(0), -200'000 * kCountsInAJoule);
  rig.tick(2s);
  EXPECT_EQ(rig.reason("power"), "read_failed");
  rig.tick(2s);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(1400));
}

TEST(Energy, AmdsShorterRangeIsReadInTimeAndAStallIsAnError) {
  Rig rig{"zen5", only("power", {.interval = 1h})};
  // Half of 2^32 units of 15.3 µJ, at 600 W.
  EXPECT_LT(600 * to_seconds(*rig.collector("power").next_due() - rig.host.now()), 32'768);
  rig.host.set_rate(kPackageEnergy, 600.0 * kCountsInAJoule);
  rig.host.advance(55s);
  rig.collector("power").refresh();
  EXPECT_EQ(rig.reason("power"), "read_failed");
}

TEST(Energy, EachDieOfTheFirstZenShowsTheWholeSocket) {
  for (const Processor& processor :
       {Processor{"AuthenticAMD", 0x17, 1}, {"HygonGenuine", 0x18, 0}}) {
    FakeMachine machine = server("zen");
    machine.processor = processor;
    machine.remove("power");
    for (auto& cpu : machine.cpus) cpu.die = cpu.core;
    Rig rig{machine, only("power")};
    for (const char* id : {"0", "1", "2", "3"}) rig.host.set_file(zone(id), "100000000");
    rig.tick();
    EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(100)) << processor.vendor;
  }
}

TEST(Energy, ThePlatformIsReadOnTheSocketThatCountsIt) {
  for (const bool has_perf : {true, false}) {
    FakeMachine machine = has_perf ? with_tpmi() : server("graniterapids");
    Rig rig{machine, only("power"),
            [](FakeHost& host) { host.set_file(zone("1", "name"), "psys-1"); }};
    rig.host.count(Select{"power", 5}.on_socket(1), 700 * kCountsInAJoule);
    rig.host.set_file(zone("1"), "700000000");
    rig.tick();
    EXPECT_THAT(rig.sample(kJoules, domain("platform", 1)), is_about(700));
    EXPECT_THAT(rig.sum(kJoules, {{"domain", "platform"}}), is_about(700));
  }
}

TEST(Energy, ADomainThatNeverCountsIsNotZeroWatts) {
  Rig rig{"sapphirerapids", only("power")};
  rig.tick();
  EXPECT_THAT(rig.samples(kJoules), IsEmpty());
  EXPECT_EQ(rig.reason("power"), "not_present");
  EXPECT_THAT(rig.health("power").status.message, HasSubstr("has never moved"));

  rig.host.count(kPackageEnergy, 100 * kCountsInAJoule);
  rig.tick();
  rig.tick();
  EXPECT_THAT(rig.labels(kJoules),
              AllOf(SizeIs(2), Each(Contains(testing::Pair("domain", "package")))));
  EXPECT_EQ(rig.reason("power"), "ok");
}

TEST(Energy, AZoneWithNoRangeOrWithItsLimitsInAnotherOrderStillCounts) {
  Rig rig{"graniterapids", only("power"), [](FakeHost& host) {
            host.remove_file(zone("0", "max_energy_range_uj"));
            host.set_file(zone("0", "constraint_0_name"), "short_term");
            host.set_file(zone("0", "constraint_1_name"), "long_term");
            host.set_file(zone("0", "constraint_1_power_limit_uw"), "205000000");
          }};
  rig.host.set_file(zone("0"), "100000000");
  rig.tick();
  EXPECT_THAT(rig.sample(kJoules, domain("package", 0)), is_about(100));
  EXPECT_THAT(rig.sample("pmu_power_limit_watts", domain("package", 0)), is_about(205));
}

TEST(PowerLimit, IsShownOnlyWhileItIsEnforced) {
  Rig rig{"icelake-sp", only("power")};
  EXPECT_THAT(rig.samples("pmu_power_limit_watts"), SizeIs(2));
  rig.host.set_file(zone("0", "constraint_0_power_limit_uw"), "180000000");
  rig.host.set_file(zone("1", "enabled"), "0");
  rig.tick();
  EXPECT_THAT(rig.sample("pmu_power_limit_watts"), is_about(180));
}

TEST(SleepStates, ResidencyIsCountedInTicksOfTheTimeStampCounter) {
  Rig rig{"icelake-sp", only("power")};
  rig.host.set_rate({"msr", 0}, 2e9);
  rig.host.set_rate({"cstate_core", 2}, 1e9);
  rig.host.set_rate({"cstate_pkg", 2}, 0.5e9);
  rig.tick(10s);
  EXPECT_THAT(rig.sample("pmu_core_cstate_seconds_total", of_socket(1)), is_about(2 * 5));
  EXPECT_THAT(rig.sample("pmu_package_cstate_seconds_total", of_socket(1)), is_about(2.5));
}

}  // namespace
}  // namespace pmu::test
