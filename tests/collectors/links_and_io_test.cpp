#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kBusy = "pmu_interconnect_transmit_busy_seconds_total";
constexpr const char* kPortBytes = "pmu_io_port_written_bytes_total";

void run_links(FakeHost& host) { host.set_rate(kLinkClock, 2e9); }

Labels link(int number) { return of_socket(0, {{"link", std::to_string(number)}}); }

TEST(Links, AllFourAreExportedOnASoundKernel) {
  Rig rig{"sapphirerapids", only("interconnect"), run_links};
  for (int box = 0; box < 4; ++box) rig.host.count(kLinkDataSent.box(box), 9000 * (box + 1));
  rig.tick();
  for (int box = 0; box < 4; ++box) {
    EXPECT_THAT(rig.sample(kSentBytes, link(box)), is_about(64'000 * (box + 1)));
  }
  EXPECT_THAT(rig.labels(kSentBytes, of_socket(0)),
              Each(Contains(testing::Pair("peer_socket", "1"))));
  EXPECT_EQ(rig.reason("interconnect"), "ok");
}

TEST(Links, AreWithheldWhenTheKernelBindsThemAllToOneBox) {
  for (const char* platform : {"sapphirerapids", "icelake-sp"}) {
    FakeMachine machine = server(platform);
    for (auto& pmu : machine.pmus) pmu.shares_one_box = is_of(pmu.name, "uncore_upi");
    Rig rig{machine, only("interconnect"), run_links};
    rig.tick();
    EXPECT_THAT(rig.samples(), IsEmpty());
    EXPECT_EQ(rig.reason("interconnect"), "not_supported");
    EXPECT_THAT(rig.health("interconnect").status.fix, HasSubstr("backend: direct"));
    EXPECT_EQ(rig.host.descriptors(), 0);
  }
}

TEST(Links, AreWithheldForAsLongAsAnotherToolKeepsThemFromBeingTested) {
  for (const bool faulty : {false, true}) {
    FakeMachine machine = server("sapphirerapids");
    for (auto& pmu : machine.pmus) pmu.shares_one_box = faulty && is_of(pmu.name, "uncore_upi");
    Rig rig{machine, only("interconnect"), [](FakeHost& host) {
              run_links(host);
              host.set_share({"uncore_upi"}, 0);
            }};
    rig.tick();
    EXPECT_EQ(rig.reason("interconnect"), "busy");
    rig.host.set_share({"uncore_upi"}, 1);
    rig.tick();
    rig.tick();
    EXPECT_EQ(rig.reason("interconnect"), faulty ? "not_supported" : "ok");
    EXPECT_EQ(rig.samples().empty(), faulty);
  }
}

TEST(Links, UtilisationNeedsNoCounterForTheClock) {
  Rig rig{"sapphirerapids", only("interconnect"), run_links};
  // At 2 GHz a link has 5e9 slots a second.
  rig.host.set_rate(kLinkDataSent, 1e9);
  rig.host.set_rate({"uncore_upi", 0x9702}, 0.25e9);
  rig.tick(4s);
  EXPECT_THAT(rig.sample(kBusy, link(0)), is_about(1));
  EXPECT_THAT(rig.host.open_groups(kLinkClock), IsEmpty());
}

TEST(Links, ASpeedThatWasMisjudgedInSleepIsNotUsed) {
  Rig rig{"sapphirerapids", only("interconnect"),
          [](FakeHost& host) { host.set_rate(kLinkClock, 0.7e9); }};
  rig.tick();
  EXPECT_EQ(rig.sum(kBusy), std::nullopt);
  EXPECT_EQ(rig.sum(kSentBytes), 0);

  run_links(rig.host);
  rig.tick(10s);
  EXPECT_THAT(rig.samples(kBusy), SizeIs(8));
  EXPECT_EQ(rig.reason("interconnect"), "ok");
}

TEST(Links, AnUnwiredLinkHasNoPeerAndIsNoFault) {
  FakeMachine machine = server("icelake-sp");
  machine.pmu("uncore_upi_2").die_files.clear();
  Rig rig{machine, only("interconnect"), [](FakeHost& host) {
            run_links(host);
            host.set_rate(kLinkClock.box(2), 0);
          }};
  rig.tick();
  EXPECT_THAT(rig.labels(kSentBytes, link(2)), ElementsAre(Not(Contains(Key("peer_socket")))));
  EXPECT_THAT(rig.labels(kSentBytes, link(1)), ElementsAre(Contains(Key("peer_socket"))));
  EXPECT_EQ(rig.sample(kBusy, link(2)), std::nullopt);
  EXPECT_EQ(rig.reason("interconnect"), "ok");
}

TEST(Latency, IsOccupancyOverMissesInCyclesOfOneSlice) {
  for (const char* platform : {"icelake-sp", "sapphirerapids", "graniterapids"}) {
    Rig rig{platform, only("cache")};
    rig.host.set_rate({"uncore_ubox", 0xff}, 2e9);
    rig.host.set_rate({"uncore_cha", 0x01}, 2e9);
    rig.host.set_rate({"uncore_cha", 0xc817fe00000135}, 1e6);
    rig.host.set_rate({"uncore_cha", 0xc817fe00000136}, 200e6);  // 200 cycles are 100 ns.
    rig.tick(10s);
    EXPECT_THAT(rig.sample("pmu_uncore_cycles_total", of_socket(0)), is_about(20e9));
    EXPECT_THAT(rig.sample("pmu_llc_read_misses_total", of_socket(0)), is_about(40e6));
    EXPECT_THAT(rig.sample("pmu_llc_read_miss_wait_seconds_total", of_socket(0)), is_about(4));
  }
}

TEST(Io, APortsCountIsWorthWhatItsGenerationSaysAndNotWhatTheKernelDoes) {
  for (const auto& [platform, bytes] :
       {std::pair{"cascadelake-sp", 4000}, {"icelake-sp", 32'000}}) {
    FakeMachine machine = server(platform);
    machine.pmu("uncore_iio_free_running_0").events = {{"bw_in_port2", "event=0xff,umask=0x22"},
                                                       {"bw_in_port2.scale", "3.814697266e-6"}};
    Rig rig{machine, only("io")};
    rig.host.count({"uncore_iio_free_running_1", 0x22ff}, 1000);
    rig.tick();
    EXPECT_EQ(rig.sample(kPortBytes, of_socket(0, {{"stack", "1"}, {"port", "2"}})), bytes);
  }
}

TEST(Io, ThirtySixBitCountersAreReadBeforeTheyCanWrap) {
  Rig rig{"cascadelake-sp", only("io")};
  EXPECT_LT(*rig.collector("io").next_due() - rig.host.now(), 17s / 2);
}

TEST(Io, ADeviceIsNamedBehindItsPort) {
  FakeMachine machine = server("icelake-sp");
  machine.add_pci_device("0000:12", 4, "0000:31:00.0", "nvme");
  Rig rig{machine, only("io")};
  EXPECT_THAT(rig.labels("pmu_io_port_info"), ElementsAre(Labels{{"socket", "1"},
                                                                 {"numa_node", "1"},
                                                                 {"stack", "2"},
                                                                 {"port", "2"},
                                                                 {"device", "0000:31:00.0"},
                                                                 {"vendor_id", "0x1b36"},
                                                                 {"device_id", "0x0010"},
                                                                 {"class", "0x010802"},
                                                                 {"driver", "nvme"}}));
}

TEST(Io, WithNoRootBusABoxHasItsNumberAndNoDevice) {
  FakeMachine machine = server("sapphirerapids");
  machine.add_pci_device("0000:01", 1, "0000:31:00.0", "nvme");
  Rig rig{machine, only("io")};
  rig.host.count({"uncore_iio_2", 0x70ff000000183}, 1000);
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_io_written_bytes_total", of_socket(0, {{"stack", "2"}})), 4000);
  EXPECT_THAT(rig.samples("pmu_io_port_info"), IsEmpty());
}

}  // namespace
}  // namespace pmu::test
