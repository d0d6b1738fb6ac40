#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kTransferredBytes = "pmu_memory_transferred_bytes_total";
const Select kUmcReads{"amd_umc", 0x10a};

FakeMachine genoa_without_umc() {
  FakeMachine machine = server("zen4");
  machine.remove("amd_umc");
  return machine;
}

auto is_near(double value) { return testing::Optional(testing::DoubleNear(value, value * 1e-6)); }

TEST(AmdMemory, ChannelCountersAreOpenedAnewBeforeTheyStick) {
  Rig rig{"zen4", only("memory", {.interval = 1h, .numbers = {{"peak_bytes_per_second", 460e9}}})};
  rig.host.set_rate(kUmcReads, 3e8);  // 19 GB/s fills 48 bits in 11 days.
  rig.tick(1h);
  const int opens = rig.host.calls().opens;
  for (int hour = 1; hour < 24 * 12; ++hour) {
    rig.tick(1h);
    ASSERT_EQ(rig.reason("memory"), "ok");
    ASSERT_THAT(rig.sample(kReadBytes, ddr(0)), is_near(12 * 64 * 3e8 * 3600 * (hour + 1)));
  }
  // Twice for each of the 24 channels, at 2^47.
  EXPECT_EQ(rig.host.calls().opens - opens, 2 * 24);
}

TEST(AmdMemory, BoxesThatAKernelListsForEachChipletCountOnce) {
  FakeMachine machine = server("zen4", {.nodes = 2});
  machine.pmu("amd_df").span = FakePmu::Span::kCore;
  FakePmu channel = machine.remove("amd_umc").front();
  channel.name = "amd_umc";
  for (int chiplet = 0; chiplet < 4; ++chiplet) {
    channel.cpus = {2 * chiplet, 2 * chiplet + 1};
    machine.add(channel, {2 * chiplet, 2 * chiplet + 1});
  }
  Rig rig{machine};
  rig.host.count(kUmcReads, kLinesInAGigabyte);
  rig.host.count({"amd_df"}, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 2e9);
  EXPECT_EQ(rig.sample(kSentBytes, of_socket(1, {{"link", "0"}})), 1e9);
  EXPECT_THAT(rig.labels(kSentBytes), Each(Not(Contains(Key("numa_node")))));
}

TEST(AmdMemory, RyzenGetsNoneOfEpycsFabricEvents) {
  for (const char* platform : {"zen", "zen4-client", "zen5-client", "zen6"}) {
    FakeMachine machine = server(platform);
    machine.remove("amd_umc");
    Rig rig{machine, {.collectors = {{"io", {.enabled = true}}, {"cache", {.enabled = true}}}}};
    EXPECT_THAT(rig.host.open_groups({"amd_df"}), IsEmpty()) << platform;
    EXPECT_THAT(rig.samples("pmu_cpu_llc_misses_total"), SizeIs(2)) << platform;
  }
}

TEST(AmdMemory, Zen3TakesCancelledReadsOffItsReadsBesideTheLinks) {
  Rig rig{"zen3"};
  rig.host.set_rate({"amd_df", 0x3047}, 1000);
  rig.host.set_rate({"amd_df", 0x0247}, 50);
  rig.host.set_rate({"amd_df", 0x1000008c7}, 400);
  rig.host.set_rate({"amd_df", 0x7000002c7}, 100);
  rig.tick(7000s);
  EXPECT_THAT(rig.sample(kReadBytes, ddr(0)), is_near(64 * 950 * 7000));
  EXPECT_THAT(rig.sample(kWrittenBytes, ddr(0)), is_near(64 * 400 * 7000));
  EXPECT_THAT(rig.sum(kSentBytes, of_socket(0)), is_near(32 * 100 * 7000));
  EXPECT_THAT(rig.samples(kTransferredBytes), IsEmpty());
  for (const char* name : {"memory", "interconnect"}) {
    const Health& health = rig.health(name);
    EXPECT_EQ(rig.reason(name), "ok");
    EXPECT_DOUBLE_EQ(health.planned_coverage, 1.0 / 7);
    EXPECT_NEAR(health.running_seconds / health.enabled_seconds, 1.0 / 7, 1e-6);
  }
  EXPECT_EQ(rig.health("core").planned_coverage, 1);
}

TEST(AmdMemory, AGroupThatWaitsForItsTurnIsNotAFault) {
  Rig rig{"zen3", only("memory")};
  rig.host.set_rate({"amd_df", 0x0807}, 6000);
  rig.tick(1s);
  rig.host.set_share({"amd_df", 0x0807}, 0);
  rig.tick(200ms);
  EXPECT_THAT(rig.sample(kWrittenBytes, ddr(0)), is_near(64 * 6000));
  EXPECT_EQ(rig.reason("memory"), "ok");
  rig.tick(2s);
  EXPECT_EQ(rig.sample(kWrittenBytes, ddr(0)), std::nullopt);
  EXPECT_EQ(rig.reason("memory"), "busy");
}

TEST(AmdMemory, Zen2GivesOnlyTheSumOfReadsAndWrites) {
  FakeMachine machine = server("zen2");
  machine.add_dimm(3200, true, 0x1a);
  machine.files.set_bytes(
      "/sys/firmware/dmi/entries/17-0/raw",
      machine.files.bytes("/sys/firmware/dmi/entries/17-0/raw")->replace(0x15, 2, "\x80\x0c"));
  Rig rig{machine, only("memory"), [](FakeHost& host) { host.set_rate({"amd_df"}, 1e8); }};
  const double before = *rig.sample(kTransferredBytes, ddr(0));
  rig.tick(10s);
  EXPECT_THAT(rig.sample(kTransferredBytes, ddr(0)), is_near(before + 8 * 64e9));
  EXPECT_THAT(rig.samples(kReadBytes), IsEmpty());
  EXPECT_THAT(rig.samples(kWrittenBytes), IsEmpty());
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 204.8e9);
  EXPECT_NEAR(rig.samples("pmu_memory_utilization_ratio", of_socket(0)).at(0).values.back(),
              10 * 0.25, 1e-6);
  EXPECT_EQ(rig.reason("memory"), "ok");
}

TEST(AmdMemory, Zen4FallsBackOnTheFabricAndNamesTheKernelThatWouldGiveThePeak) {
  Rig rig{genoa_without_umc()};
  rig.host.set_rate({"amd_df", 0x700fe5f}, 1000);
  rig.host.set_rate({"amd_df", 0xb00fe5f}, 200);
  rig.host.set_rate({"amd_df", 0x20b00ffdf}, 300);
  rig.tick(100s);
  EXPECT_THAT(rig.sample(kReadBytes, ddr(1)), is_near(64 * 1200 * 100));
  EXPECT_THAT(rig.sample(kWrittenBytes, ddr(1)), is_near(64 * 300 * 100));
  EXPECT_TRUE(rig.health("memory").up);
  EXPECT_DOUBLE_EQ(rig.health("memory").planned_coverage, 0.25);
  EXPECT_THAT(rig.health("memory").status.fix,
              AllOf(HasSubstr("Linux 6.7"), Not(HasSubstr("modprobe"))));
}

TEST(AmdMemory, TheFabricsChannelsTakeTheirNodesFromTheMap) {
  Settings settings = only("memory");
  for (int channel = 0; channel < 8; ++channel) {
    for (const int socket : {0, 1})
      settings.controller_nodes[socket][channel] = 2 * socket + channel / 4;
  }
  Rig rig{server("zen3", {.nodes = 2}), settings};
  rig.host.set_rate({"amd_df", 0x1000008c7}, 6000);
  rig.tick(1s);
  EXPECT_THAT(rig.sample(kWrittenBytes, {{"numa_node", "3"}}), is_near(64 * 6000));
  EXPECT_EQ(rig.sample(kWrittenBytes, {{"numa_node", "2"}}), 0);
}

}  // namespace
}  // namespace pmu::test
