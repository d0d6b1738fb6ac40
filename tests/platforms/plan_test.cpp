#include "collectors/formats/builtin_files.h"
#include "tests/collectors/vocabulary.h"
#include "tests/rig/arm_servers.h"

namespace pmu::test {
namespace {

/// One event, by the code that the documents give it, and what a count of it must be worth.
struct Worth {
  Select event;
  const char* metric;
  Labels labels;
  double each;  ///< On one box.
};

using Worths = std::vector<Worth>;

Worths operator+(Worths left, const Worths& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

constexpr const char* kReceivedBytes = "pmu_interconnect_receive_bytes_total";
constexpr const char* kIoRead = "pmu_io_read_bytes_total";
constexpr const char* kIoWritten = "pmu_io_written_bytes_total";
constexpr const char* kPortWritten = "pmu_io_port_written_bytes_total";
constexpr const char* kServed = "pmu_memory_served_read_bytes_total";
constexpr const char* kReadMisses = "pmu_llc_read_misses_total";

Worth slots(std::uint64_t config, const char* category, double each = 1) {
  return {{"cpu", config, 0, 0}, "pmu_topdown_slots_total", {{"category", category}}, each};
}

Worths cores(const std::string& pmu, int cpu, const std::array<std::uint64_t, 2>& configs) {
  return {{{pmu, configs[0], 0, cpu}, kInstructionsTotal, {}, 1},
          {{pmu, configs[1], 0, cpu}, "pmu_cpu_cycles_total", {}, 1}};
}

Worths cache(const std::string& pmu, int cpu, const std::array<std::uint64_t, 2>& configs) {
  return {{{pmu, configs[0], 0, cpu}, "pmu_cpu_llc_references_total", {}, 1},
          {{pmu, configs[1], 0, cpu}, "pmu_cpu_llc_misses_total", {}, 1}};
}

Worths intel_cores(const std::string& pmu = "cpu", int cpu = 0) {
  return cores(pmu, cpu, {0xc0, 0x3c}) + cache(pmu, cpu, {0x4f2e, 0x412e}) +
         Worths{{{pmu, 0x300, 0, cpu}, "pmu_cpu_reference_cycles_total", {}, 1}};
}

Worths memory(const std::string& pmu, std::uint64_t read, std::uint64_t write,
              const char* technology = "ddr") {
  return {{{pmu, read, 0}, kReadBytes, {{"technology", technology}}, 64},
          {{pmu, write, 0}, kWrittenBytes, {{"technology", technology}}, 64}};
}

Worths served(const std::string& pmu, std::uint64_t local, std::uint64_t remote) {
  return {{{pmu, local, 0}, kServed, {{"requester", "local"}}, 64},
          {{pmu, remote, 0}, kServed, {{"requester", "remote"}}, 64}};
}

Worths mesh(std::uint64_t read_miss, std::uint64_t all_parts, double port_bytes) {
  return served("uncore_cha_1", 0x150, 0x250) +
         Worths{{{"uncore_cha_1", read_miss, 0}, kReadMisses, {}, 1},
                {{"uncore_upi_2", 0xf02, 0}, kSentBytes, {{"link", "2"}}, 64.0 / 9},
                {{"uncore_upi_2", 0xf03, 0}, kReceivedBytes, {{"link", "2"}}, 64.0 / 9},
                {{"uncore_iio_1", all_parts | 0x483, 0}, kIoRead, {{"stack", "1"}}, 4},
                {{"uncore_iio_1", all_parts | 0x183, 0}, kIoWritten, {{"stack", "1"}}, 4},
                {{"uncore_iio_free_running_1", 0x23ff, 0},
                 kPortWritten,
                 {{"stack", "1"}, {"port", "3"}},
                 port_bytes}};
}

Worths slots_by_general_counters() {
  return {slots(0x2c2, "retiring"), slots(0x19c, "frontend_bound"), slots(0x10e, "bad_speculation"),
          slots(0x20003c, "backend_bound", 2)};
}

Worths slots_by_register() {
  return {
      slots(0x8000, "retiring"),
      slots(0x8100, "bad_speculation"),
      slots(0x8200, "frontend_bound"),
      slots(0x8300, "backend_bound"),
      slots(0x10ad, "bad_speculation"),
      {{"cpu", 0x8700, 0, 0}, "pmu_topdown_level2_slots_total", {{"category", "memory_bound"}}, 1}};
}

std::map<std::string, Worths> worths() {
  const Worths skylake = intel_cores() + slots_by_general_counters() +
                         memory("uncore_imc_4", 0x304, 0xc04) + mesh(0x2135, 0x70f000000000, 4) +
                         Worths{{{"uncore_ubox", 0xff, 0}, "pmu_uncore_cycles_total", {}, 1}};
  const Worths sub_channels =
      memory("uncore_imc_7", 0xcf05, 0xf005) + memory("uncore_imc_7", 0xcf06, 0xf006);
  constexpr std::uint64_t kEightParts = 0x70ff000000000;
  const Worths zen = cores("cpu", 0, {0xc0, 0x76}) + cache("amd_l3", 0, {0xff04, 0x104}) +
                     Worths{{{"power", 2, 0}, kJoules, {{"domain", "package"}}, 0x1p-32}};
  const Worths ryzen =
      zen + memory("amd_umc_1", 0x10a, 0x20a) +
      Worths{slots(0xc1, "retiring"), slots(0x7aa, "bad_speculation"),
             slots(0x1000001a0, "frontend_bound"), slots(0x100001ea0, "backend_bound"),
             slots(0x1000060a0, "smt_contention")};
  return {
      {"broadwell-ep",
       intel_cores() + slots_by_general_counters() + memory("uncore_imc_4", 0x304, 0xc04) +
           served("uncore_ha_1", 0x101, 0x201) +
           Worths{{{"uncore_cbox_1", 0x335, 0}, kReadMisses, {}, 1},
                  {{"uncore_cbox_1", 0x135, 0}, kIoRead, {}, 64},
                  // Full and partial writes differ only in config1, so this counts one of each.
                  {{"uncore_cbox_1", 0x80135, 0}, kIoWritten, {}, 128},
                  {{"uncore_qpi_1", 0x200, 0}, kSentBytes, {{"link", "1"}}, 8},
                  {{"uncore_qpi_1", 0x200802, 0}, kReceivedBytes, {{"link", "1"}}, 8}}},
      {"skylake-sp", skylake},
      {"cooperlake", skylake + memory("uncore_imc_4", 0xe3, 0xe7, "pmem")},
      {"emeraldrapids", intel_cores() + slots_by_register() +
                            memory("uncore_imc_7", 0xcf05, 0xf005) +
                            mesh(0xc817fe00000135, kEightParts, 32)},
      {"sierraforest", intel_cores() + sub_channels + mesh(0xc827fe00000135, kEightParts, 32) +
                           Worths{slots(0x71, "frontend_bound"), slots(0x72, "retiring"),
                                  slots(0x73, "bad_speculation"), slots(0x74, "backend_bound")}},
      {"clearwaterforest",
       intel_cores() + sub_channels + mesh(0xc827fe00000135, kEightParts, 32) +
           Worths{slots(0x19c, "frontend_bound"), slots(0x2c2, "retiring"),
                  slots(0x73, "bad_speculation"), slots(0x2a4, "backend_bound")}},
      {"grandridge",
       intel_cores() + sub_channels +
           Worths{slots(0x72, "retiring"),
                  {{"uncore_cha_1", 0xc827fe00000135, 0}, kReadMisses, {}, 1},
                  {{"uncore_iio_1", kEightParts | 0x483, 0}, kIoRead, {{"stack", "1"}}, 4}}},
      {"diamondrapids", intel_cores() + memory("uncore_imc_15", 0xc504, 0xca04)},
      {"broadwell-de",
       intel_cores() + slots_by_general_counters() + memory("uncore_imc_1", 0x304, 0xc04)},
      {"icelake-d",
       intel_cores() + memory("uncore_imc_free_running_0", 0x20ff, 0x21ff) +
           Worths{slots(0x8000, "retiring"),
                  {{"uncore_iio_1", kEightParts | 0x183, 0}, kIoWritten, {{"stack", "1"}}, 4}}},
      {"zen", zen},
      // Event 0x887 with umask 2, and event 0x1c7 with umask 0x38.
      {"zen2",
       zen + Worths{{{"amd_df", 0x800000287, 0}, kSentBytes, {{"link", "3"}}, 32},
                    {{"amd_df", 0x1000038c7, 0}, "pmu_memory_transferred_bytes_total", {}, 64}}},
      {"zen4-client", ryzen},
      {"zen5-client", ryzen},
      {"zen6", zen + memory("amd_umc_11", 0x10a, 0x20a)},
      {"neoverse",
       cores("armv8_pmuv3_0", 0, {0x08, 0x11}) + cache("armv8_pmuv3_0", 0, {0x36, 0x37})},
      {"intel-client", intel_cores("cpu_core", 0) + intel_cores("cpu_atom", 2) +
                           memory("uncore_imc_free_running_1", 0x20ff, 0x21ff)},
  };
}

/// The files that are for particular processors.
std::vector<std::string> platform_names() {
  std::vector<std::string> names;
  const auto platforms = load_platforms({});
  for (const Platform& platform : *platforms) {
    if (!platform.matches.empty() && !platform.matches.front().models.empty()) {
      names.push_back(platform.name);
    }
  }
  return names;
}

Settings everything() {
  Settings settings;
  for (const char* name : {"topdown", "cache", "io"}) {
    settings.collectors[name] = {.enabled = true, .multiplex = true};
  }
  return settings;
}

/// Everything counts, and the clocks of memory and links at speeds that they can have.
void run(FakeHost& host) {
  host.set_rate({}, 1e6);
  for (const Select& clock :
       {Select{"uncore_imc", 0x101}, {"amd_umc", 0}, {"uncore_upi", 1}, {"uncore_qpi", 0x14}}) {
    host.set_rate(clock, 1600e6);
  }
  host.set_rate({"uncore_imc", 0}, 1200e6);
  for (const char* zone : {"0", "1", "2"}) {
    host.set_file_rate(std::string{"/sys/class/powercap/intel-rapl:"} + zone + "/energy_uj", 1e8,
                       1ULL << 37);
  }
}

class EachPlatform : public testing::TestWithParam<std::string> {};

TEST_P(EachPlatform, IsChosenForItsProcessorAndOpensAllThatItPlans) {
  Rig rig{GetParam(), everything(), run};
  rig.tick();
  EXPECT_EQ(rig.survey().platform.name, GetParam());
  for (const auto& plan : rig.plan().collectors) {
    // The fake servers lack HSMP and the thermal_throttle files, which have tests of their own.
    if (plan.series.empty() || (plan.name == "throttling" && plan.series.size() == 1)) continue;
    EXPECT_EQ(rig.reason(plan.name), "ok") << describe(rig.health(plan.name).status);
    EXPECT_EQ(rig.health(plan.name).errors, 0) << plan.name;
  }
  EXPECT_TRUE(rig.health("core").up);
}

TEST_P(EachPlatform, DefaultsMultiplexOnlyTheSmallestFabricsAndLeaveACoreCounterFree) {
  for (const int threads : {1, 2}) {
    FakeMachine machine = server(GetParam(), {.threads = threads});
    machine.files.set("/sys/firmware/acpi/tables/NFIT", "");  // Optane takes counters too.
    Rig rig{machine, {}, run};
    rig.tick(10s);
    const bool has_small_fabric = GetParam() == "zen2" || GetParam() == "zen3";
    for (const auto& plan : rig.plan().collectors) {
      const Health& health = rig.health(plan.name);
      const bool uses_fabric = plan.name == "memory" || plan.name == "interconnect";
      // Arm's mesh has four counters at a crosspoint, and the fake's sharing is only like it.
      const auto is_of_mesh = [](const SourceSpec& each) {
        return each.pmu.starts_with("arm_cmn");
      };
      if (std::ranges::any_of(plan.sources, is_of_mesh)) continue;
      EXPECT_EQ(plan.coverage < 1, has_small_fabric && uses_fabric) << plan.name;
      EXPECT_NEAR(health.running_seconds, health.enabled_seconds * plan.coverage, 1e-6)
          << plan.name;
    }
    for (const auto& pmu : rig.survey().machine.pmus) {
      if ((has_small_fabric && pmu.family == "amd_df") || pmu.family == "arm_cmn") continue;
      for (const auto& box : pmu.boxes) {
        EXPECT_GE(rig.host.free_counters(pmu.name, box.cpu.value), pmu.family == "cpu" ? 1 : 0)
            << pmu.name << " with " << threads << " threads";
      }
    }
    EXPECT_THAT(rig.host.paths_written(), IsEmpty());
  }
}

TEST_P(EachPlatform, LeavesOffOnlyWhatWouldNotFit) {
  Rig defaults{GetParam()};
  for (const auto& [name, reason] : defaults.survey().platform.off_by_default) {
    Rig rig{GetParam(), {.collectors = {{name, {.enabled = true}}}}, run};
    rig.tick(10s);
    if (!rig.health(name).up || defaults.health(name).up) continue;
    EXPECT_LT(rig.health(name).running_seconds, rig.health(name).enabled_seconds) << name;
  }
}

TEST_P(EachPlatform, IsInTheLabOrHasItsCodesTested) {
  const bool in_the_lab = Rig{GetParam()}.survey().platform.checked == Evidence::kLab;
  if (is_arm_server(GetParam())) return;  // The tests of Arm's cores and servers have these.
  EXPECT_NE(in_the_lab, worths().contains(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Platforms, EachPlatform, testing::ValuesIn(platform_names()));

class OutsideTheLab : public testing::TestWithParam<std::string> {};

TEST_P(OutsideTheLab, EachDocumentedCodeFeedsItsMetricWithItsFactor) {
  const Worths all = worths().at(GetParam());
  for (const Worth& worth : all) {
    // One event alone drives the differences below zero, which the next would have to make up.
    Rig rig{GetParam(), everything(), run};
    rig.host.set_rate({}, 0);
    rig.tick();
    const Labels labels = of_socket(0, worth.labels);
    const double before = rig.sum(worth.metric, labels).value_or(0);
    const auto elsewhere = rig.sum(worth.metric, of_socket(1));
    rig.host.set_rate(worth.event, 1e8);
    rig.tick();
    EXPECT_NEAR((rig.sum(worth.metric, labels).value_or(0) - before) / 1e8 / worth.each, 1, 1e-6)
        << worth.metric << " from " << worth.event.pmu << " 0x" << std::hex << *worth.event.config;
    EXPECT_EQ(rig.sum(worth.metric, of_socket(1)), elsewhere) << worth.metric;
  }
}

std::vector<std::string> outside_the_lab() {
  std::vector<std::string> names;
  for (const auto& entry : worths()) names.push_back(entry.first);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Platforms, OutsideTheLab, testing::ValuesIn(outside_the_lab()));

TEST(Peaks, FollowFromEachGenerationsMemoryClock) {
  struct Case {
    const char* platform;
    Select clock;
    double hertz;
    double peak;
  };
  const std::vector<Case> cases{{"broadwell-ep", {"uncore_imc", 0}, 1200e6, 4 * 2400e6 * 8},
                                {"skylake-sp", {"uncore_imc", 0}, 1333e6, 6 * 2666e6 * 8},
                                {"cooperlake", {"uncore_imc", 0}, 1600e6, 6 * 3200e6 * 8},
                                {"emeraldrapids", {"uncore_imc", 0x101}, 2800e6, 8 * 5600e6 * 8},
                                {"graniterapids", {"uncore_imc", 0x101}, 2200e6, 8 * 8800e6 * 8},
                                {"sierraforest", {"uncore_imc", 0x101}, 1600e6, 8 * 6400e6 * 8},
                                {"zen5", {"amd_umc", 0}, 3000e6, 12 * 6000e6 * 8}};
  for (const Case& each : cases) {
    Rig rig{each.platform, only("memory"), [&](FakeHost& host) {
              host.set_rate({each.clock.pmu}, 1000);
              host.set_rate(each.clock, each.hertz);
            }};
    EXPECT_EQ(rig.sample(kPeak, of_socket(1)), each.peak) << each.platform;
  }
}

TEST(Matching, SteppingsAndModelsTellGenerationsApart) {
  const std::vector<std::pair<Processor, const char*>> cases{
      {{"GenuineIntel", 6, 0x55, 4}, "skylake-sp"},
      {{"GenuineIntel", 6, 0x55, 5}, "cascadelake-sp"},
      {{"GenuineIntel", 6, 0x55, 10}, "cooperlake"},
      {{"GenuineIntel", 6, 0xae}, "graniterapids"},
      {{"GenuineIntel", 6, 0x86}, "intel"},
      {{"AuthenticAMD", 0x17, 0x71}, "zen"},
      {{"AuthenticAMD", 0x19, 0x08}, "zen3"},
      {{"AuthenticAMD", 0x19, 0x21}, "zen"},
      {{"AuthenticAMD", 0x19, 0x30}, "zen"},
      {{"AuthenticAMD", 0x19, 0x90}, "zen4-client"},
      {{"AuthenticAMD", 0x1a, 0xd0}, "zen5-client"},
      {{"AuthenticAMD", 0x1a, 0xd8}, "zen6"},
      {{"AuthenticAMD", 0x19, 0xa0}, "zen4"},
      {{"AuthenticAMD", 0x1a, 0x11}, "zen5"},
      {{"AuthenticAMD", 0x1b, 0x01}, "generic"},
      {{"0x41", 8, 0xd4f}, "neoverse-v2"},
      {{"0xc0", 8, 0xac3}, "ampereone"},
      {{"0x41", 8, 0xd08}, "arm"}};
  for (const auto& [processor, name] : cases) {
    EXPECT_EQ(load_platform({}, processor)->name, name) << processor.model;
  }
}

}  // namespace
}  // namespace pmu::test
