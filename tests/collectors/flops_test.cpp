#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kFlops = "pmu_cpu_floating_point_operations_total";

Settings precisions(std::vector<std::string> chosen) {
  return only("flops", {.lists = {{"precisions", std::move(chosen)}}});
}

TEST(Flops, EachEventIsWorthItsElements) {
  const std::vector<std::tuple<const char*, const char*, std::uint64_t, double>> cases{
      {"broadwell-ep", "double", 0x10c7, 4},     {"broadwell-ep", "single", 0x20c7, 8},
      {"skylake-sp", "double", 0x40c7, 8},       {"skylake-sp", "single", 0x80c7, 16},
      {"emeraldrapids", "half", 0x10cf, 32},     {"sierraforest", "double", 0x01c8, 1},
      {"clearwaterforest", "single", 0x02c8, 1}, {"zen5-client", "double", 0xaf03, 1}};
  for (const auto& [platform, precision, config, elements] : cases) {
    Rig rig{platform, precisions({precision})};
    rig.host.count({.pmu = "cpu", .config = config, .cpu = 5}, 1000);
    rig.tick();
    EXPECT_EQ(rig.sample(kFlops, of_socket(1)), 1000 * elements) << platform;
    EXPECT_THAT(rig.labels(kFlops), Each(Contains(testing::Pair("precision", precision))))
        << platform;
  }
}

TEST(Flops, HaveNoPrecisionWhereTheHardwareDoesNotTell) {
  for (const auto& [platform, config] : {std::pair{"zen2", 0xff03}, {"zen4", 0x1f03}}) {
    Rig rig{platform, precisions({"double"})};
    rig.host.count({.pmu = "cpu", .config = config, .cpu = 0}, 1000);
    rig.tick();
    EXPECT_EQ(rig.sum(kFlops), 1000.0) << platform;
    EXPECT_THAT(rig.labels(kFlops), Each(Not(Contains(Key("precision"))))) << platform;
    EXPECT_EQ(rig.reason("flops"), "ok");
  }
}

TEST(Flops, AreNotSupportedOnHaswell) {
  Rig rig{"haswell-ep", only("flops")};
  rig.tick();
  EXPECT_THAT(rig.samples(kFlops), IsEmpty());
  EXPECT_EQ(rig.reason("flops"), "not_supported");
}

TEST(Flops, NoGroupOnZenHasMorePairsThanTheWatchdogLeaves) {
  const Rig rig{"zen5", precisions({"double", "single", "half"})};
  const auto groups = rig.host.open_groups({.pmu = "cpu", .cpu = 0});
  EXPECT_EQ(groups.size(), 3);
  for (const PerfGroupSpec& group : groups) EXPECT_LE(group.counters.size(), 2);
}

}  // namespace
}  // namespace pmu::test
