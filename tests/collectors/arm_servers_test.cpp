#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kTransferred = "pmu_memory_transferred_bytes_total";
constexpr const char* kReceived = "pmu_interconnect_receive_bytes_total";
constexpr std::uint64_t kHomeRequests = 0x0d'0005;
constexpr std::uint64_t kHomeRetries = 0x0c'0005;

/// A watchpoint on the data channel of a crosspoint's port.
std::uint64_t watchpoint(bool is_down, std::uint64_t node, std::uint64_t port = 0) {
  return 0x7770 | (is_down ? 2 << 16 : 0) | 1U << 31 | node << 32 | port << 48 | 3ULL << 51;
}

/// As when the firmware gives the meshes no node.
FakeMachine with_every_mesh_on_the_first_cpu(const char* platform) {
  FakeMachine machine = server(platform);
  machine.pmu("arm_cmn_1").cpus = {0};
  return machine;
}

TEST(ArmPlatforms, AreToldApartByTheirPmusAlsoWhenADriverComesLate) {
  for (const char* name : {"grace", "neoverse-v2", "altra", "neoverse", "yitian710", "neoverse-n2"})
    EXPECT_EQ(Rig{name}.survey().platform.name, name);

  FakeMachine machine = server("grace");
  const auto pmus = machine.remove("nvidia_scf_pmu");
  Rig rig{machine};
  EXPECT_EQ(rig.survey().platform.name, "neoverse-v2");
  rig.host.load_driver(pmus);
  rig.tick();
  rig.tick();
  EXPECT_THAT(rig.samples(kReadBytes), SizeIs(2));
}

TEST(Grace, MarksMemoryAndLinkTrafficAsTheCoresAlone) {
  Rig rig{"grace"};
  rig.host.count({"nvidia_scf_pmu_1", 0x1a5}, 10);
  rig.host.count({"nvidia_scf_pmu_1", 0x1db}, 100);
  rig.host.count({"nvidia_scf_pmu_1", 0x1a2}, 2);
  rig.host.count({"nvidia_scf_pmu_0", 0x1a1}, 7);
  rig.tick();
  const Labels cores = of_socket(1, {{"traffic", "cpu"}});
  EXPECT_EQ(rig.sample(kReadBytes, cores), 320.0);
  EXPECT_EQ(rig.sample(kWrittenBytes, cores), 100.0);
  EXPECT_EQ(rig.sample(kReceived, cores), 71.0);
  EXPECT_EQ(rig.sample(kSentBytes, of_socket(0)), 71.0);
  EXPECT_EQ(rig.sample(kSentBytes, cores), 0.0);
  EXPECT_THAT(rig.samples(kTransferred), IsEmpty());
}

TEST(Grace, LeavesOutTheLinksOfFourSockets) {
  Rig rig{server("grace", {.sockets = 4})};
  rig.tick();
  EXPECT_THAT(rig.samples(kSentBytes), IsEmpty());
  EXPECT_THAT(rig.samples("pmu_nvlink_read_bytes_total"), SizeIs(8));
}

TEST(Grace, SelectsEveryPortOfItsDevicesAndGpus) {
  Rig rig{"grace"};
  for (const auto& [pmu, ports] : {std::pair{"nvidia_pcie_pmu", 0x3ff},
                                   {"nvidia_nvlink_c2c0_pmu", 0x3},
                                   {"nvidia_cnvlink_pmu", 0xf}}) {
    ASSERT_THAT(rig.host.open_groups({pmu}), Not(IsEmpty()));
    for (const auto& group : rig.host.open_groups({pmu}))
      EXPECT_EQ(group.counters[0].encoding.config[1], ports) << pmu;
  }
  rig.host.count({"nvidia_pcie_pmu_0", 0}, 3);
  rig.host.count({"nvidia_pcie_pmu_0", 1}, 4);
  rig.host.count({"nvidia_nvlink_c2c0_pmu_0", 2}, 50);
  rig.host.count({"nvidia_nvlink_c2c1_pmu_0", 3}, 5);
  rig.tick();
  EXPECT_EQ(rig.sum("pmu_io_read_bytes_total"), 7.0);
  EXPECT_EQ(rig.sum("pmu_nvlink_written_bytes_total", {{"link", "c2c"}}), 55.0);
}

TEST(PowerMeters, AreSampledAndAddedUpWithNobodyScraping) {
  const std::string meter = "/sys/class/hwmon/hwmon5/device/power1_average";
  Rig rig{"grace", only("power")};
  rig.idle(22s);
  rig.host.set_file(meter, "300000000");
  rig.tick(11s);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(22 * 100 + 11 * 300));
  EXPECT_THAT(rig.sample(kJoules, domain("module", 0)), is_about(3300));
  EXPECT_EQ(rig.reason("power"), "ok");
}

TEST(PowerMeters, AddNothingForTimeThatWasNotSampled) {
  Rig rig{"grace", only("power")};
  rig.tick(2200ms);
  rig.host.advance(1h);
  rig.tick(0s);
  EXPECT_EQ(rig.reason("power"), "read_failed");
  rig.tick(11s);
  EXPECT_NEAR(*rig.sample(kJoules, domain("package", 0)), 1320, 110);
}

TEST(Vera, HasBytesByTheirDestinationAndEachRootComplex) {
  Rig rig{"vera"};
  rig.host.count({"nvidia_ucf_pmu_1", 1ULL << 44 | 1}, 900);
  rig.host.count({"nvidia_ucf_pmu_1", 1ULL << 40 | 1}, 40);
  rig.host.count({"nvidia_ucf_pmu_1", 1ULL << 48 | 2}, 2);
  rig.host.count({"nvidia_pcie_pmu_1_rc_1", 2}, 77);
  rig.host.set_rate({"nvidia_cmem_latency_pmu_0", 0x100000000}, 2e9);
  rig.host.set_rate({"nvidia_cmem_latency_pmu_0", 1}, 2e6);
  rig.host.set_rate({"nvidia_cmem_latency_pmu_0", 2}, 480e6);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 900.0);
  EXPECT_EQ(rig.sample(kSentBytes, of_socket(1)), 42.0);
  EXPECT_EQ(rig.sample("pmu_io_written_bytes_total", of_socket(1, {{"stack", "1"}})), 77.0);
  EXPECT_THAT(rig.sample("pmu_llc_read_misses_total", of_socket(0)), is_about(1e6));
  EXPECT_THAT(rig.sample("pmu_llc_read_miss_wait_seconds_total", of_socket(0)), is_about(0.12));
  EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(100));
}

TEST(Graviton, GivesReadsAndWritesTogetherLessTheRetries) {
  const std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> events{
      {"neoverse", {kHomeRequests, kHomeRetries}},
      {"neoverse-v1", {kHomeRequests, kHomeRetries}},
      {"neoverse-v2", {0x080d'0200, 0x0c'0200}}};
  for (const auto& [platform, codes] : events) {
    Rig rig{platform};
    rig.host.count({"arm_cmn_1", codes.first}, 110);
    rig.host.count({"arm_cmn_1", codes.second}, 10);
    rig.host.count({"arm_cmn_1", 0x04'000a}, 3);
    rig.tick();
    EXPECT_EQ(rig.sample(kTransferred, ddr(1)), 6400.0) << platform;
    EXPECT_EQ(rig.sample("pmu_io_read_bytes_total", of_socket(1)), 96.0) << platform;
    EXPECT_THAT(rig.samples(kReadBytes), IsEmpty());
    EXPECT_EQ(rig.reason("memory"), "ok");
  }
}

TEST(Graviton, GivesTheWholeMachinesTrafficNoSocketIfTheMeshesHaveNone) {
  Rig rig{with_every_mesh_on_the_first_cpu("neoverse-v1")};
  rig.host.count({"arm_cmn", kHomeRequests}, 1);
  rig.tick();
  EXPECT_THAT(rig.labels(kTransferred), ElementsAre(Labels{{"technology", "ddr"}}));
  EXPECT_EQ(rig.sample(kTransferred), 128.0);
  EXPECT_THAT(rig.health("memory").status.message, HasSubstr("known to be in socket"));
}

TEST(Altra, CountsItsChannelsAndLinksByWatchpoints) {
  Rig rig{with_every_mesh_on_the_first_cpu("altra")};
  for (const std::uint64_t node : {8, 16, 24, 32, 456, 464, 472, 480})
    rig.host.set_rate({"arm_cmn_1", watchpoint(false, node)}, 1e6);
  rig.host.set_rate({"arm_cmn_1", watchpoint(true, 480)}, 2e6);
  rig.host.set_rate({"arm_cmn_0", watchpoint(true, 448)}, 3e6);
  rig.tick(11s);
  EXPECT_NEAR(*rig.sample(kReadBytes, ddr(1)), 11 * 256e6, 1e4);
  EXPECT_NEAR(*rig.sample(kWrittenBytes, ddr(1)), 11 * 64e6, 1e4);
  EXPECT_NEAR(*rig.sample(kSentBytes, of_socket(0, {{"link", "1"}})), 11 * 96e6, 1e4);
  EXPECT_THAT(rig.sample(kJoules, domain("package", 1)), is_about(11 * 125));
  EXPECT_THAT(rig.sample(kJoules, domain("cores", 0)), is_about(11 * 80));
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), 60.0);
  EXPECT_THAT(rig.samples(kTransferred), IsEmpty());
}

TEST(AltraMax, IsNotGivenTheAltrasWatchpoints) {
  Rig rig{server("altra", {.sockets = 1, .cores = 96, .threads = 1})};
  rig.host.count({"arm_cmn", kHomeRequests}, 5);
  rig.tick();
  EXPECT_THAT(rig.samples(kReadBytes), IsEmpty());
  EXPECT_EQ(rig.sample(kTransferred), 320.0);
  EXPECT_EQ(rig.reason("memory"), "ok");
}

TEST(AmpereOne, CountsBothPortsOfEachController) {
  Rig rig{"ampereone", only("memory")};
  rig.host.set_rate({"arm_cmn_0", watchpoint(false, 952, 0)}, 1e6);
  rig.host.set_rate({"arm_cmn_0", watchpoint(false, 56, 1)}, 2e6);
  rig.tick();
  EXPECT_NEAR(*rig.sample(kReadBytes, ddr(0)), 96e6, 1e3);
}

TEST(AmpereOneX, SplitsTheMeshesBytesByTheControllersCommands) {
  FakeMachine machine = server("ampereone-x");
  Rig rig{machine, only("memory")};
  rig.host.count({"arm_cmn_1", kHomeRequests}, 100);
  rig.host.count({"ampere_mcu_pmu_2", 0x0f}, 30);
  rig.host.count({"ampere_mcu_pmu_3", 0x10}, 10);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(1)), 4800.0);
  EXPECT_EQ(rig.sample(kWrittenBytes, ddr(1)), 1600.0);

  machine.remove("ampere_mcu_pmu");
  EXPECT_THAT(Rig{machine}.samples(kTransferred), SizeIs(2));
}

Rig yitian() { return Rig{server("yitian710", {.sockets = 1, .nodes = 2})}; }

TEST(Yitian, TakesTheDieFromTheNameAndOpensNoGroup) {
  Rig rig = yitian();
  rig.host.count({"ali_drw_40023080", 2}, 10);
  rig.host.count({"ali_drw_21000", 1}, 2);
  rig.host.count({"ali_drw_21080", 3}, 1);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, {{"numa_node", "1"}}), 640.0);
  EXPECT_EQ(rig.sample(kWrittenBytes, {{"numa_node", "0"}}), 192.0);
  EXPECT_EQ(rig.reason("memory"), "ok");
}

TEST(Yitian, DropsTheJumpOfAnotherProgramsOpenAndOutlastsItsClose) {
  Rig rig = yitian();
  const Select reads{"ali_drw_21000", 2};
  rig.host.set_rate(reads, 1000);
  rig.tick();
  rig.host.count(reads, (1ULL << 32) - 1000);
  rig.tick();
  rig.tick();
  EXPECT_EQ(rig.sum(kReadBytes), 128'000.0);

  rig.host.set_rate(reads, 0);
  const int opens = rig.host.calls().opens;
  rig.tick();
  EXPECT_THAT(rig.samples(kReadBytes, {{"numa_node", "0"}}), IsEmpty());
  rig.idle(3s);
  EXPECT_GT(rig.host.calls().opens, opens);
  rig.host.set_rate(reads, 1000);
  rig.tick();
  rig.tick();
  EXPECT_THAT(rig.samples(kReadBytes, {{"numa_node", "0"}}), SizeIs(1));
}

TEST(Kunpeng, GivesEachDiesTrafficItsNode) {
  Rig rig{server("kunpeng920", {.nodes = 2})};
  rig.host.count({"hisi_sccl7_ddrc0", 1}, 10);
  rig.host.count({"hisi_sccl7_ddrc1", 1}, 1);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, of_socket(1, {{"numa_node", "3"}})), 352.0);
  EXPECT_THAT(rig.samples(kWrittenBytes), SizeIs(4));
}

TEST(Kunpeng, WithholdsTheTrafficOfControllersWhoseCommandsAreOfUnknownSize) {
  FakeMachine machine = server("kunpeng920");
  for (FakePmu& pmu : machine.pmus) {
    if (!pmu.name.starts_with("hisi")) continue;
    pmu.name += "_0";
    pmu.formats["event"] = "config:0-7";
    pmu.events = {{"flux_wr", "config=0x83"}, {"flux_rd", "config=0x84"}};
  }
  Rig rig{machine};
  EXPECT_THAT(rig.samples(kReadBytes), IsEmpty());
  EXPECT_EQ(rig.reason("memory"), "not_supported");
}

}  // namespace
}  // namespace pmu::test
