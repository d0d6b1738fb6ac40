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
    rig.host.count(kPackageEnergy, 100 * kCountsInAJoule);
    rig.host.set_file(zone("0"), "100000000");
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

TEST(Temperature, TheHottestCoreStandsForItsSocket) {
  Rig rig{"icelake-sp", only("thermal")};
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "-2000");
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp3_input", "71000");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), -2);
  EXPECT_EQ(rig.sample("pmu_core_temperature_celsius", of_socket(1)), 71);

  rig.settings.collectors["thermal"].granularity = "cpu";
  rig.reload();
  EXPECT_EQ(rig.sample("pmu_core_temperature_celsius", of_socket(1, {{"core", "0"}})), 50);
}

TEST(Temperature, SeveralAmdSensorsInASocketStayInIt) {
  FakeMachine machine = server("zen3", {.cores = 4, .threads = 1});
  for (auto& cpu : machine.cpus) cpu.die = cpu.id;
  Rig rig{machine, only("thermal")};
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "61000");
  rig.host.set_file("/sys/class/hwmon/hwmon6/temp1_input", "56000");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(0)), 61);
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), 56);
}

TEST(Temperature, ASensorThatFailsShowsNoOldValue) {
  Rig rig{"zen4", only("thermal")};
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), 50);
  rig.host.remove_file("/sys/class/hwmon/hwmon1/temp1_input");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), std::nullopt);
  EXPECT_FALSE(rig.health("thermal").up);
}

}  // namespace
}  // namespace pmu::test
