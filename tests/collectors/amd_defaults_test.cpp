#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kServed = "pmu_memory_served_read_bytes_total";

TEST(AmdDefaults, HaveLatencyAndLeaveLocalReadsToTheSwitch) {
  Rig rig{"zen4"};
  rig.host.set_rate({.pmu = "amd_l3", .config = 0x0104}, 1e6);
  rig.host.set_rate({.pmu = "amd_l3", .config = 0x0303c00000003fac}, 12'000);
  rig.host.set_rate({.pmu = "amd_l3", .config = 0x0303c00000003fad}, 1000);
  rig.tick(10s);
  EXPECT_NEAR(rig.sum("pmu_llc_read_miss_wait_seconds_total").value_or(0) /
                  rig.sum("pmu_llc_read_misses_total").value_or(0),
              120e-9, 1e-12);
  EXPECT_THAT(rig.samples(kServed), IsEmpty());
  EXPECT_EQ(rig.reason("cache"), "ok");

  rig.settings.collectors["cache"].enabled = true;
  rig.reload();
  rig.tick(10s);
  EXPECT_EQ(rig.samples(kServed).size(), 4);
}

TEST(AmdDefaults, HaveIoWhereThereAreNoLinksToCount) {
  for (const char* platform : {"zen4", "zen5"}) {
    for (const int sockets : {1, 2}) {
      Rig rig{server(platform, {.sockets = sockets})};
      rig.tick();
      EXPECT_EQ(rig.samples("pmu_io_read_bytes_total").empty(), sockets == 2) << platform;
      EXPECT_GE(rig.host.free_counters("amd_df", 0), 0) << platform;
    }
  }
  Rig refused{server("zen5", {.sockets = 1}), {.collectors = {{"io", {.enabled = false}}}}};
  EXPECT_EQ(refused.reason("io"), "disabled");
}

TEST(AmdDefaults, CountCxlOnlyWhereThereIsADevice) {
  const Labels cxl = of_socket(0, {{"technology", "cxl"}});
  Rig without{"zen5", only("memory")};
  without.tick();
  EXPECT_THAT(without.samples("", cxl), IsEmpty());

  Rig rig{"zen5", only("memory"),
          [](FakeHost& host) { host.set_file("/sys/bus/cxl/devices/mem0/serial", "1"); }};
  rig.host.count({.pmu = "amd_df", .config = 0x3'0f00'fedf}, 10);  // Event 0x3df, umask 0xffe.
  rig.host.count({.pmu = "amd_df", .config = 0x3'0c00'fd1f}, 20);  // Event 0x31f, umask 0xcfd.
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, cxl), 640.0);
  EXPECT_EQ(rig.sample(kWrittenBytes, cxl), 1280.0);
}

TEST(AmdTopDown, SharesOutEachCpusSlotsByItsOwnRatio) {
  Rig rig{"zen4", only("topdown")};
  const auto run = [&](int cpu, double backend, double stalls, double load_stalls) {
    rig.host.set_rate(Select{"cpu", 0x1'0000'1ea0}.on_cpu(cpu), backend);
    rig.host.set_rate(Select{"cpu", 0x02d6}.on_cpu(cpu), stalls);
    rig.host.set_rate(Select{"cpu", 0xa2d6}.on_cpu(cpu), load_stalls);
  };
  run(0, 9e9, 1e9, 1e9);
  run(1, 1e9, 1e9, 0);
  rig.tick();
  EXPECT_THAT(rig.sum("pmu_topdown_level2_slots_total", {{"category", "memory_bound"}}),
              testing::Optional(testing::DoubleNear(9e9, 1e3)));
}

TEST(FullestController, ShowsOneFullNodeInAHalfFullSocket) {
  constexpr const char* kFullest = "pmu_memory_fullest_controller_utilization_ratio";
  const auto load = [](FakeHost& host) {
    // Twelve channels of 10 GB/s: six carry 9 GB/s, and six carry 1 GB/s.
    for (int channel = 0; channel < 12; ++channel) {
      host.set_rate({.pmu = "amd_umc_" + std::to_string(channel), .config = 0x10a},
                    (channel < 6 ? 9e9 : 1e9) / 64);
    }
  };
  const Settings settings = only("memory", {.numbers = {{"peak_bytes_per_second", 120e9}}});
  Rig rig{server("zen4", {.nodes = 2}), settings, load};
  rig.tick(10s);
  const auto mean = [&](const char* name) {
    const std::vector<double> values = rig.samples(name, of_socket(0)).at(0).values;
    return values.back() / values[values.size() - 2];
  };
  EXPECT_NEAR(mean("pmu_memory_utilization_ratio"), 0.5, 1e-6);
  EXPECT_NEAR(mean(kFullest), 0.9, 1e-6);

  Rig one_node{"zen4", settings, load};
  one_node.tick(10s);
  EXPECT_THAT(one_node.samples(kFullest), IsEmpty());
}

}  // namespace
}  // namespace pmu::test
