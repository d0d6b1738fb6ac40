#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kUtilization = "pmu_memory_utilization_ratio";

Labels technology(const char* name) { return of_socket(0, {{"technology", name}}); }

/// Gives the first channels of each socket modules, by making them count reads.
auto populate(int channels, double clock_hertz) {
  return [=](FakeHost& host) {
    host.set_rate({"uncore_imc", 0x0101}, clock_hertz);
    for (int channel = 0; channel < channels; ++channel) {
      host.set_rate(kSapphireReads.box(channel), 1000);
    }
  };
}

TEST(Memory, SparselyNumberedChannelsAddUp) {
  Rig rig{"icelake-sp", only("memory", {.granularity = "channel"})};
  for (const int box : {0, 1, 3, 4, 6, 7, 9, 10}) {
    rig.host.count(kIceLakeReads.box(box).on_socket(1), kLinesInAGigabyte);
  }
  rig.tick();
  EXPECT_EQ(rig.sum(kReadBytes, ddr(1)), 8e9);
  EXPECT_EQ(rig.sum(kReadBytes, ddr(0)), 0);
  EXPECT_THAT(rig.samples(kReadBytes, ddr(1)), SizeIs(8));
  EXPECT_EQ(
      rig.sample(kReadBytes,
                 {{"socket", "1"}, {"technology", "ddr"}, {"controller", "3"}, {"channel", "10"}}),
      1e9);
}

TEST(Memory, GraniteRapidsAddsBothSubChannels) {
  Rig rig{"graniterapids", only("memory")};
  rig.host.count({"uncore_imc", 0xcf05}, kLinesInAGigabyte);
  rig.host.count({"uncore_imc", 0xcf06}, 2 * kLinesInAGigabyte);
  rig.host.count({"uncore_imc", 0xf005}, 3 * kLinesInAGigabyte);
  rig.host.count({"uncore_imc", 0xf006}, 4 * kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 24e9);
  EXPECT_EQ(rig.sample(kWrittenBytes, ddr(0)), 56e9);
}

TEST(Memory, OnlyOneOfTheFreeRunningAndProgrammableCountersFeedsTheTotal) {
  for (const char* granularity : {"socket", "controller", "channel"}) {
    Rig rig{"icelake-sp", only("memory", {.granularity = granularity})};
    rig.host.count(kIceLakeFreeReads.box(0), 1'000'000);
    rig.host.count(kIceLakeReads.box(0), 600'000);
    rig.host.count(kIceLakeReads.box(1), 400'000);
    rig.tick();
    EXPECT_EQ(rig.sum(kReadBytes, ddr(0)), 64'000'000) << granularity;
  }
}

TEST(Memory, IceLakeTakesNoCounterByDefault) {
  Rig rig{"icelake-sp", only("memory")};
  EXPECT_THAT(rig.host.open_groups({"uncore_imc"}), IsEmpty());
}

TEST(Memory, FreeRunningCountersThatCountCyclesAreNotTakenForBytes) {
  Rig rig{"sapphirerapids", only("memory")};
  EXPECT_THAT(rig.host.open_groups({"uncore_imc_free_running"}), IsEmpty());
}

TEST(Memory, AnImpossibleDifferenceIsDroppedAndCounted) {
  const std::uint64_t backwards = -std::uint64_t{1000};
  for (const std::uint64_t jump : {std::uint64_t{1} << 47, backwards}) {
    Rig rig{"sapphirerapids", only("memory")};
    rig.host.count(kSapphireReads, kLinesInAGigabyte);
    rig.tick(500ms);
    rig.host.count(kSapphireReads.box(2).on_socket(0), jump);
    rig.tick(200ms);
    EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), std::nullopt);
    EXPECT_EQ(rig.reason("memory"), "read_failed");

    rig.host.count(kSapphireReads, kLinesInAGigabyte);
    rig.tick(200ms);
    EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 16e9);
    EXPECT_EQ(rig.health("memory").errors, 1);
  }
}

TEST(Memory, AmdChannelsAreNumberedWithinTheirSocket) {
  Rig rig{"zen4", only("memory", {.granularity = "channel"})};
  rig.host.count({"amd_umc_14", 0x10a}, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, of_socket(1, {{"channel", "2"}})), 1e9);
  EXPECT_EQ(rig.sum(kReadBytes), 1e9);
}

TEST(Memory, HbmCountsHalfLines) {
  FakeMachine machine = server("sapphirerapids");
  machine.add(uncore_pmu("uncore_hbm"), {0, 1, 2, 3});
  Rig rig{machine, only("memory")};
  rig.host.count({"uncore_hbm", 0xcf05}, 1000);
  rig.host.count({"uncore_hbm", 0xf005}, 100);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, technology("hbm")), 128'000);
  EXPECT_EQ(rig.sample(kWrittenBytes, technology("hbm")), 12'800);
  EXPECT_EQ(rig.sample(kReadBytes, technology("ddr")), 0);
}

TEST(Memory, CxlIsCountedBothWaysOnGraniteRapids) {
  FakeMachine machine = server("graniterapids");
  FakePmu port = uncore_pmu("uncore_cxlcm");
  port.counters = 8;
  machine.add(port, {2, 6});
  machine.add(uncore_pmu("uncore_cxldp"), {2, 6});
  Rig rig{machine, only("memory")};
  rig.host.count({"uncore_cxlcm", 0x1041}, 1000);
  rig.host.count({"uncore_cxldp", 0x2002}, 100);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, technology("cxl")), 128'000);
  EXPECT_EQ(rig.sample(kWrittenBytes, technology("cxl")), 12'800);
}

TEST(Memory, CxlReadsAreAbsentWhereThePortsDoNotCountThem) {
  FakeMachine machine = server("sapphirerapids");
  machine.add(uncore_pmu("uncore_cxlcm"), {0});
  Rig rig{machine, only("memory")};
  rig.host.count({"uncore_cxlcm", 0x1002}, 1000);
  rig.tick();
  EXPECT_EQ(rig.sample(kWrittenBytes, technology("cxl")), 32'000);
  EXPECT_EQ(rig.sample(kReadBytes, technology("cxl")), std::nullopt);
  EXPECT_EQ(rig.reason("memory"), "ok");
}

TEST(Memory, TechnologiesThatTheMachineLacksAreAbsent) {
  Rig rig{"sapphirerapids", only("memory")};
  EXPECT_THAT(rig.labels(kReadBytes), Each(Contains(testing::Pair("technology", "ddr"))));
}

TEST(Peak, ComesFromTheFirmwaresSpeedAndTheChannelsThatAreInUse) {
  for (const auto& [channels, peak] : {std::pair{8, 307.2e9}, {6, 230.4e9}}) {
    FakeMachine machine = server("sapphirerapids");
    // Two modules share each channel.
    for (int slot = 0; slot < 32; ++slot) machine.add_dimm(4800, slot % 16 < 2 * channels);
    Rig rig{machine, only("memory"), populate(channels, 0)};
    EXPECT_EQ(rig.sample(kPeak, of_socket(1, {{"origin", "smbios"}})), peak);
  }
}

TEST(Peak, ComesFromTheClockOfChannelsThatAreNotEmpty) {
  for (const auto& [channels, peak] : {std::pair{8, 307.2e9}, {6, 230.4e9}}) {
    Rig rig{"sapphirerapids", only("memory"), populate(channels, 2.39e9)};
    EXPECT_EQ(rig.sample(kPeak, of_socket(0, {{"origin", "clock"}})), peak);
  }
}

TEST(Peak, AFirmwareThatGivesTheClockForTheSpeedIsNotBelieved) {
  // The modules are rated 6400.
  for (const int megahertz : {2400, 3200}) {
    FakeMachine machine = server("sapphirerapids");
    machine.add_dimm(megahertz);
    Rig rig{machine, only("memory"), populate(8, 2.4e9)};
    EXPECT_EQ(rig.sample(kPeak, of_socket(0, {{"origin", "clock"}})), 307.2e9);
  }
}

TEST(Peak, IsAbsentWithAReasonWhenTheSpeedIsUnknown) {
  FakeMachine machine = server("sapphirerapids");
  machine.add_dimm(0);
  Rig rig{machine, only("memory"), populate(8, 1.234e9)};
  rig.tick(5s);
  EXPECT_EQ(rig.sum(kPeak), std::nullopt);
  EXPECT_THAT(rig.samples(kUtilization), IsEmpty());
  EXPECT_TRUE(rig.health("memory").up);
  EXPECT_EQ(rig.reason("memory"), "not_supported");
  EXPECT_THAT(rig.health("memory").status.message, HasSubstr("no known speed"));
}

TEST(Peak, AConfiguredFigureComesFirst) {
  FakeMachine machine = server("sapphirerapids");
  machine.add_dimm(4800);
  Rig rig{machine, only("memory", {.numbers = {{"peak_bytes_per_second", 250e9}}}),
          populate(8, 2.4e9)};
  EXPECT_EQ(rig.sum(kPeak), 500e9);
  EXPECT_EQ(rig.sample(kPeak, of_socket(0, {{"origin", "config"}})), 250e9);
}

TEST(Peak, AChannelThatWasIdleAtFirstIsAddedLater) {
  Rig rig{"sapphirerapids", only("memory"), populate(6, 2.4e9)};
  rig.host.set_rate(kSapphireReads, 1000);
  rig.tick(11s);
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 307.2e9);
}

TEST(Peak, AnEmptyChannelThatCannotBeSampledAgainStaysEmpty) {
  Rig rig{"sapphirerapids", only("memory"), populate(6, 2.4e9)};
  rig.host.set_share(Select{"uncore_imc"}.box(7), 0);
  rig.tick(11s);
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 230.4e9);
}

TEST(Peak, MrdimmsAreKnownByTheFirmwaresTableAndNeverByAClockThatMayBeHalved) {
  for (const bool is_root : {true, false}) {
    FakeMachine machine = server("graniterapids");
    if (is_root) machine.add_dimm(8800, true, 0x25);
    Rig rig{machine, only("memory"), populate(8, 1100e6)};
    EXPECT_EQ(rig.sample(kPeak, of_socket(0)), is_root ? std::optional{563.2e9} : std::nullopt);
    EXPECT_EQ(rig.reason("memory"), is_root ? "ok" : "not_supported");
  }
}

TEST(Peak, OneThatTrafficExceedsIsWithheldUntilItIsCorrected) {
  Rig rig{"sapphirerapids", only("memory"), populate(8, 2.4e9)};
  rig.host.set_rate(kSapphireReads.on_socket(0), 0.75e9);  // 384 GB/s, and the peak is 307.2.
  rig.host.set_rate(kSapphireReads.on_socket(1), 0.6e9);
  rig.tick(2s);
  rig.host.set_rate(kSapphireReads, 1000);
  rig.reload();
  rig.tick(2s);
  EXPECT_THAT(rig.labels(kPeak), ElementsAre(Contains(testing::Pair("socket", "1"))));
  EXPECT_THAT(rig.labels(kUtilization), ElementsAre(Contains(testing::Pair("socket", "1"))));
  EXPECT_THAT(rig.samples(kReadBytes), SizeIs(2));
  EXPECT_EQ(rig.reason("memory"), "not_supported");
  EXPECT_THAT(rig.health("memory").status.fix, HasSubstr("peak_bytes_per_second"));

  rig.settings.collectors["memory"].numbers["peak_bytes_per_second"] = 614.4e9;
  rig.reload();
  rig.tick(2s);
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 614.4e9);
  EXPECT_THAT(rig.samples(kUtilization), SizeIs(2));
  EXPECT_EQ(rig.reason("memory"), "ok");
}

TEST(Peak, OneShortSampleAboveItIsTakenForBadTiming) {
  Rig rig{"sapphirerapids", only("memory", {.interval = 10ms}), populate(8, 2.4e9)};
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick(1s);
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 307.2e9);
}

/// 95% of a peak of 512 GB/s for 200 ms, in an idle second.
std::vector<double> histogram_of_a_burst(Duration interval) {
  Rig rig{"sapphirerapids",
          only("memory", {.interval = interval, .numbers = {{"peak_bytes_per_second", 512e9}}})};
  rig.tick(400ms);
  rig.host.set_rate(kSapphireReads, 0.65e9);
  rig.host.set_rate(kSapphireWrites, 0.3e9);
  rig.tick(200ms);
  rig.host.set_rate({"uncore_imc"}, 0);
  rig.tick(400ms);
  return rig.samples(kUtilization, of_socket(0)).at(0).values;
}

TEST(Utilization, ABurstSampledAtTenMillisecondsLandsInTheTopBucket) {
  // The bounds are 0.05, then 0.1 to 1; then come the count and the sum.
  EXPECT_THAT(histogram_of_a_burst(10ms), ElementsAre(80, 80, 80, 80, 80, 80, 80, 80, 80, 80, 100,
                                                      100, testing::DoubleNear(19, 1e-6)));
}

TEST(Utilization, ScrapesDoNotCutASampleShort) {
  EXPECT_THAT(histogram_of_a_burst(1s),
              ElementsAre(0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, testing::DoubleNear(0.19, 1e-6)));
}

}  // namespace
}  // namespace pmu::test
