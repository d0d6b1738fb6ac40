#include <stdexcept>

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr Shape kClustered{.nodes = 2};

Labels node(int id) { return {{"numa_node", std::to_string(id)}}; }

auto has_no_node() { return AllOf(Not(IsEmpty()), Each(Not(Contains(Key("numa_node"))))); }

TEST(Topology, IdsNeedNotBeDenseOrStartAtZero) {
  FakeMachine machine = server("icelake-sp");
  for (auto& cpu : machine.cpus) {
    cpu = {.id = 3 + 5 * cpu.id,
           .socket = cpu.socket == 0 ? 2 : 7,
           .core = 8 + 16 * cpu.core,
           .node = cpu.socket == 0 ? 12 : 4};
  }
  Rig rig{machine};
  rig.host.count(kInstructions.on_socket(7), 10);
  rig.host.count(kIceLakeFreeReads.on_socket(7), kLinesInAGigabyte);
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "66000");
  rig.tick();

  const Labels second = of_socket(7, node(4));
  EXPECT_EQ(rig.sample(kInstructionsTotal, second), 40);
  EXPECT_EQ(rig.sum(kReadBytes, second), 4e9);
  EXPECT_EQ(rig.sum(kReadBytes, of_socket(2, node(12))), 0);
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", second), 66);
  EXPECT_THAT(rig.samples("pmu_power_limit_watts", second), SizeIs(1));
  EXPECT_THAT(rig.samples(kSentBytes, of_socket(7, {{"peer_socket", "2"}})), SizeIs(3));
}

TEST(Topology, PositionInTheCpumaskIsNotTheSocket) {
  FakeMachine machine = server("icelake-sp");
  for (auto& cpu : machine.cpus) cpu.socket = cpu.node = 1 - cpu.id % 2;
  Rig rig{machine, only("memory")};
  rig.host.count(kIceLakeFreeReads.on_cpu(0), kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 4e9);
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 0);
}

TEST(Topology, OrdinaryMachinesHaveNoDieOrCoreType) {
  Rig rig{"icelake-sp"};
  std::vector<Labels> places = rig.labels("");
  EXPECT_EQ(std::erase(places, Labels{}), 1) << "SMIs alone have no place";
  EXPECT_THAT(places, Each(AllOf(Contains(Key("socket")), Not(Contains(Key("die"))),
                                 Not(Contains(Key("core_type"))))));
}

TEST(Topology, DiesWithAnUncoreEachAreToldApart) {
  FakeMachine machine = server("cascadelake-sp", kClustered);
  for (auto& cpu : machine.cpus) cpu.die = std::exchange(cpu.core, 0);
  for (const bool has_perf_energy : {true, false}) {
    if (!has_perf_energy) machine.remove("power");
    Rig rig{machine};
    rig.host.count({"uncore_imc_0", 0x0304, 1, 6}, kLinesInAGigabyte);
    rig.host.set_file("/sys/class/hwmon/hwmon3/temp1_input", "66000");
    rig.host.count(kPackageEnergy, kCountsInAJoule);
    for (const std::string zone : {"0", "1", "2", "3"}) {
      rig.host.set_file("/sys/class/powercap/intel-rapl:" + zone + "/energy_uj", "1000000");
    }
    rig.tick();

    const Labels last = of_socket(1, {{"die", "1"}, {"numa_node", "3"}});
    EXPECT_EQ(rig.sum(kReadBytes, last), 1e9);
    EXPECT_EQ(rig.sum(kReadBytes), 1e9);
    EXPECT_THAT(rig.samples(kJoules, {{"domain", "package"}}), SizeIs(4));
    EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", last), 66);
  }
}

TEST(Topology, AmdChipletsAreNotDies) {
  FakeMachine machine = server("zen4");
  machine.powercap.clear();
  machine.hwmon.clear();
  for (auto& cpu : machine.cpus) cpu.die = cpu.id / 2;
  Rig rig{machine};
  rig.host.count({"amd_l3", 0x0104}, 10);
  rig.tick();
  EXPECT_THAT(rig.labels(""), Each(Not(Contains(Key("die")))));
  EXPECT_EQ(rig.sample("pmu_cpu_llc_misses_total", of_socket(1)), 20);
}

TEST(Topology, HybridCoresAreCountedOnTheirOwnPmus) {
  Rig rig{server("intel-client", {.sockets = 1, .cores = 3}), only("core")};
  rig.host.count({"cpu_core", 0xc0}, 100);
  rig.host.count({"cpu_atom", 0xc0}, 1);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, {{"core_type", "core"}}), 200);
  EXPECT_EQ(rig.sample(kInstructionsTotal, {{"core_type", "atom"}}), 4);
  EXPECT_EQ(rig.reason("core"), "ok");
}

TEST(Topology, AKernelWithoutNumaGivesNoNodeLabel) {
  Rig rig{"icelake-sp", {}, [](FakeHost& host) { host.remove_file("/sys/devices/system/node"); }};
  EXPECT_THAT(rig.labels(""), has_no_node());
  EXPECT_THAT(rig.samples(kInstructionsTotal), SizeIs(2));
  EXPECT_THAT(rig.plan().warnings, IsEmpty());
}

TEST(Topology, ListsThatEndInStrayBytesOrAreMissingChangeNoLabel) {
  const auto labels = Rig{"icelake-sp"}.labels("");
  Rig padded{
      "icelake-sp", {}, [](FakeHost& host) {
        for (const char* file : {"devices/system/cpu/online", "devices/system/node/node0/cpulist",
                                 "bus/event_source/devices/uncore_cha_0/cpumask",
                                 "devices/system/cpu/cpu5/topology/physical_package_id"}) {
          const std::string path = std::string{"/sys/"} + file;
          ASSERT_TRUE(host.write_file(path, *host.read_file(path) + std::string{"\0\xff", 2}));
        }
        host.remove_file("/sys/devices/system/node/node1/cpulist");
        host.remove_file("/sys/devices/system/cpu/cpu6/topology/die_id");
        host.remove_file("/sys/devices/system/cpu/smt");
        host.remove_file("/sys/devices/system/cpu/present");
      }};
  EXPECT_EQ(padded.labels(""), labels);
}

TEST(Topology, ASocketThatTheKernelLeavesOutOfAUnitHasAReason) {
  FakeMachine machine = server("sapphirerapids");
  for (auto& pmu : machine.pmus) {
    if (is_of(pmu.name, "uncore_iio")) pmu.cpus = {0, 1, 2, 3};
  }
  Rig rig{machine, only("io")};
  EXPECT_THAT(rig.samples("pmu_io_read_bytes_total"), SizeIs(3));
  EXPECT_EQ(rig.reason("io"), "not_present");
  EXPECT_THAT(rig.health("io").status.message,
              AllOf(HasSubstr("uncore_iio"), HasSubstr("socket 1")));
}

TEST(Topology, ASensorIsNotGivenToTheWrongSocketWhenAnEarlierOneIsOffline) {
  Rig rig{server("icelake-sp", {.sockets = 3}), only("thermal"), [](FakeHost& host) {
            for (int cpu = 0; cpu < 4; ++cpu) host.set_online(cpu, false);
            host.remove_file("/sys/class/hwmon/hwmon0");
            host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "66000");
          }};
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(2)), std::nullopt);
}

TEST(Clusters, ASocketsTrafficIsNotCreditedToItsFirstNode) {
  Rig rig{server("sapphirerapids", kClustered)};
  rig.host.count(kPackageEnergy, kCountsInAJoule);
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 8e9);
  for (const char* name : {kReadBytes, kJoules, kSentBytes, "pmu_io_read_bytes_total",
                           "pmu_llc_read_misses_total", "pmu_core_temperature_celsius"}) {
    EXPECT_THAT(rig.labels(name), has_no_node()) << name;
  }
  EXPECT_THAT(rig.samples(kInstructionsTotal, of_socket(1, node(3))), SizeIs(1));
  EXPECT_THAT(rig.plan().warnings, ElementsAre(HasSubstr("memory_controller_nodes")));
}

TEST(Clusters, ANodeWhoseCpusAreOfflineKeepsItsSocketsTrafficUnlabelled) {
  Rig rig{server("sapphirerapids", kClustered), only("memory")};
  rig.host.set_online(2, false);
  rig.host.set_online(3, false);
  rig.tick();
  EXPECT_THAT(rig.labels(kReadBytes), has_no_node());
}

TEST(Clusters, AMapGivesEachControllerItsNode) {
  Settings settings = only("memory");
  settings.controller_nodes = {{0, {{0, 1}, {1, 1}, {2, 1}, {3, 0}}},
                               {1, {{0, 2}, {1, 2}, {2, 3}, {3, 3}}}};
  for (const char* platform : {"sapphirerapids", "icelake-sp"}) {
    Rig rig{server(platform, kClustered), settings};
    rig.host.count(kSapphireReads, kLinesInAGigabyte);
    rig.host.count(kIceLakeFreeReads, 2 * kLinesInAGigabyte);
    rig.tick();
    EXPECT_EQ(rig.sum(kReadBytes, node(0)), 2e9);
    EXPECT_EQ(rig.sum(kReadBytes, node(1)), 6e9);
    EXPECT_EQ(rig.sum(kReadBytes, node(3)), 4e9);
    EXPECT_THAT(rig.plan().warnings, IsEmpty());
  }
}

TEST(Clusters, AMapThatLeavesAControllerOutLosesNoTraffic) {
  Settings settings = only("memory");
  settings.controller_nodes = {{0, {{0, 0}, {1, 0}, {2, 1}}}};
  Rig rig{server("sapphirerapids", kClustered), settings};
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sum(kReadBytes), 16e9);
  EXPECT_THAT(rig.labels(kReadBytes), has_no_node());
  EXPECT_THAT(rig.plan().warnings, SizeIs(1));
}

TEST(Clusters, AMapThatNamesAWrongNodeIsRefused) {
  for (const auto& [id, cause] : {std::pair{2, "is in socket 1"}, {9, "has no such node"}}) {
    const Settings settings{.controller_nodes = {{0, {{0, id}}}}};
    EXPECT_THAT([&] { const Rig rig(server("sapphirerapids", kClustered), settings); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  }
}

TEST(Clusters, AMapOfChannelsInPlaceOfControllersIsRefused) {
  Settings settings;
  for (int channel = 0; channel < 8; ++channel) settings.controller_nodes[0][channel] = channel / 4;
  EXPECT_THAT([&] { const Rig rig(server("sapphirerapids", kClustered), settings); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("last controller is 3")));
}

TEST(Clusters, NodesWithNoCpuAreNotTakenForClusters) {
  FakeMachine machine = server("sapphirerapids");
  machine.memory_only_nodes = {2, 3};
  machine.add(uncore_pmu("uncore_hbm"), {0, 1});
  machine.add(uncore_pmu("uncore_cxlcm"), {0});
  Rig rig{machine};
  EXPECT_THAT(rig.labels(kWrittenBytes, ddr(1)),
              ElementsAre(Contains(testing::Pair("numa_node", "1"))));
  // Their memory is in nodes 2 and 3, and nothing says which.
  EXPECT_THAT(rig.labels(kWrittenBytes, {{"technology", "hbm"}}), has_no_node());
  EXPECT_THAT(rig.labels(kWrittenBytes, {{"technology", "cxl"}}), has_no_node());
  EXPECT_THAT(rig.plan().warnings, IsEmpty());
}

}  // namespace
}  // namespace pmu::test
