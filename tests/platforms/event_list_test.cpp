#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "collectors/base/text.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/plan/sites.h"
#include "tests/rig/arm_servers.h"
#include "tests/rig/servers.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

/// `./test` unpacks the vendors' lists from Debian's linux-source-6.12 into this folder.
constexpr const char* kLists = "build/tools/pmu-events/arch/x86";

/// The platforms that Linux 6.12 has a list for, each with an emulated server of the same formats.
const std::map<std::string, std::string> kListed{
    {"haswell-ep", "hsx"},    {"broadwell-ep", "hsx"},   {"broadwell-de", "hsx"},
    {"skylake-sp", "clx"},    {"cascadelake-sp", "clx"}, {"cooperlake", "clx"},
    {"icelake-sp", "icx"},    {"icelake-d", "icx"},      {"sapphirerapids", "spr"},
    {"emeraldrapids", "spr"}, {"graniterapids", "gnr"},  {"sierraforest", "gnr"},
    {"grandridge", "gnr"},    {"zen", "zen3"},           {"zen2", "zen3"},
    {"zen3", "zen3"},         {"zen4", "zen4"},          {"zen4-client", "zen4"},
    {"zen5", "zen5"},         {"zen5-client", "zen5"}};

/// Events that the list has under another name, or that the kernel's driver names.
const std::map<std::string, std::string> kOtherNames{
    {"l3_lookup_state.all_coherent_accesses_to_l3", "l3_lookup_state.all_l3_req_typs"},
    {"l3_lookup_state.l3_miss", "l3_misses"},
    {"imc_free_running_read", "uncore_imc_free_running/read/"},
    {"imc_free_running_write", "uncore_imc_free_running/write/"},
    {"imc_free_running_ddrt_read", "uncore_imc_free_running/ddrt_read/"},
    {"imc_free_running_ddrt_write", "uncore_imc_free_running/ddrt_write/"},
    {"UNC_IIO_BANDWIDTH_IN.PART0_FREERUN", "uncore_iio_free_running/bw_in_port0/"},
    // The list has lost the bit that Intel calls ExtSel. The driver has it, in drs_data and
    // ncb_data.
    {"UNC_Q_RxL_FLITS_G1.DRS_DATA", "uncore_qpi/event=0x102,umask=0x08/"},
    {"UNC_Q_RxL_FLITS_G2.NCB_DATA", "uncore_qpi/event=0x103,umask=0x04/"},
    {"xi_ccx_sdp_req1", "xi_ccx_sdp_req1.all_l3_miss_req_typs"},
    // UNCORE_FIXED_EVENT in arch/x86/events/intel/uncore.h.
    {"ubox_fixed_clock", "uncore_ubox/event=0xff/"},
    // Linux leaves out the unit MCHBM of Intel's perfmon list, SPR/.
    {"UNC_MCHBM_CAS_COUNT.RD", "uncore_hbm/event=0x05,umask=0xcf/"},
    {"UNC_MCHBM_CAS_COUNT.WR", "uncore_hbm/event=0x05,umask=0xf0/"}};

/// The platform files cite other sources for these, and the lab counts them.
bool is_newer_than_the_list(const std::string& platform, const std::string& name,
                            const Event& event) {
  if (platform.starts_with("zen5") && name.ends_with("_flops")) return true;
  // The lists' metrics have this one, as a listed event with a counter mask.
  if (name == "cycles_with_no_ops_from_frontend") return true;
  if (platform == "zen5") return event.pmu == "amd_df";
  if (kListed.at(platform) == "gnr" && event.pmu == "uncore_pcu") return name != "UNC_P_CLOCKTICKS";
  return name.starts_with("dram_channel_") && !name.starts_with("dram_channel_data_controller");
}

/// One box of each family, with the terms and the aliases that the real driver gave it.
Machine machine_in(const std::string& dump) {
  std::map<std::string, PmuFormat> formats;
  for (const char* family : {"uncore_hbm", "uncore_cxlcm", "uncore_cxldp"}) {
    formats[family].terms = {{"event", {0, 0xff}}, {"umask", {0, 0xff00}}};
  }
  std::ifstream file{source_path("tests/emulator/sysfs/" + dump + ".txt")};
  for (std::string line; std::getline(file, line);) {
    const auto cells = split(line, '\t');
    const auto steps = split(cells[0], '/');
    if (steps.size() != 8 || steps[3] != "event_source") continue;
    const std::string_view pmu = steps[5];
    const std::string family{pmu.ends_with("_0") ? pmu.substr(0, pmu.size() - 2) : pmu};
    const std::string name{steps[7]};
    if (steps[6] == "format") formats[family].terms[name] = *parse_bit_field(cells[1]);
    if (const auto terms = parse_terms(cells[1]); terms && steps[6] == "events") {
      formats[family].aliases[name] = {.terms = *terms};
    }
  }
  Machine machine;
  for (const auto& [family, format] : formats) {
    machine.pmus.push_back({.name = family,
                            .family = family,
                            .format = std::make_shared<PmuFormat>(format),
                            .boxes = {Box{}}});
  }
  return machine;
}

/// A PMU's family, config and config1.
struct Code {
  std::string pmu;
  std::uint64_t config = 0;
  std::uint64_t config1 = 0;

  static Code of(const Site& site) {
    return {site.pmu->family, site.counter.encoding.config[0], site.counter.encoding.config[1]};
  }
  std::string text() const { return fmt::format("{} {:#x} {:#x}", pmu, config, config1); }
};

/// A repeated event has the name of its first turn, in which the last digit is the turn's.
std::string name_of_turn(std::string name, std::size_t turn) {
  return turn == 0 ? name : name.replace(name.rfind('0'), 1, std::to_string(turn));
}

/// The codes that the vendor and the kernel give for one processor.
class Reference {
 public:
  explicit Reference(const std::string& platform)
      : machine_(machine_in(kListed.at(platform))),
        catalog_(*load_catalogs({source_path(kLists)}, server(platform).processor)) {}

  const Machine& machine() const { return machine_; }

  std::optional<Code> code_of(const std::string& name, std::size_t turn) const {
    if (const auto other = kOtherNames.find(name); other != kOtherNames.end()) {
      const std::string text = name_of_turn(other->second, turn);
      if (auto code = text.ends_with('/') ? encoded(*parse_event(text)) : listed(text)) return code;
    }
    if (name.ends_with(".ALL_PARTS")) return all_parts(name.substr(0, name.size() - 9));
    return listed(name_of_turn(name, turn));
  }

 private:
  std::optional<Code> encoded(const Event& event) const {
    const auto sites = find_sites(event, machine_, Backend::kPerf);
    return sites ? std::optional{Code::of(sites->front())} : std::nullopt;
  }

  std::optional<Code> listed(const std::string& name) const {
    const auto found = catalog_.find_events(name);
    return found.empty() || found.front()->fault ? std::nullopt : encoded(found.front()->event);
  }

  /// The lists have an event for each part of a stack, and not all have one for the whole.
  std::optional<Code> all_parts(const std::string& stem) const {
    auto all = listed(stem + "PART0");
    for (int part = 1; all && part < 8; ++part) {
      all->config |= listed(fmt::format("{}PART{}", stem, part)).value_or(Code{}).config;
    }
    return all;
  }

  Machine machine_;
  Catalog catalog_;
};

std::vector<Platform> platforms() { return *load_platforms({}); }

/// A platform inherits events that it has no use for, and that its processor may lack.
std::set<std::string> names_in_use(const Platform& platform) {
  std::set<std::string> names;
  for (const auto& [role, bindings] : platform.bindings.roles) {
    for (const Binding& binding : bindings) {
      for (const auto& name : names_in(binding.formula)) names.insert(name);
    }
  }
  names.insert("ddr_channels");
  for (const auto& [name, probe] : platform.bindings.probes) {
    if (names.contains(name)) names.insert({probe.clock, probe.activity});
  }
  for (const auto& [family, unit] : platform.units) names.insert(unit.distinct_by);
  return names;
}

class EventList : public testing::TestWithParam<std::string> {};

TEST_P(EventList, HasEveryEventOfThePlatformWithTheSameEncoding) {
  ASSERT_TRUE(std::filesystem::exists(source_path(kLists))) << "./test unpacks " << kLists;
  const Reference reference{GetParam()};
  const auto all = platforms();
  const Platform& platform = *std::ranges::find(all, GetParam(), &Platform::name);
  const auto in_use = names_in_use(platform);
  int compared = 0;
  for (const auto& [name, event] : platform.bindings.events) {
    // An alias has no code of ours.
    if (!event.alias.empty() || !in_use.contains(name)) continue;
    if (is_newer_than_the_list(GetParam(), name, event)) continue;
    const auto sites = find_sites(event, reference.machine(), Backend::kPerf);
    ASSERT_TRUE(sites) << name << ": " << sites.error().message;
    for (std::size_t turn = 0; turn < sites->size(); ++turn, ++compared) {
      const auto expected = reference.code_of(name, turn);
      EXPECT_EQ(Code::of((*sites)[turn]).text(),
                expected ? expected->text() : "an event that is listed")
          << name_of_turn(name, turn);
    }
  }
  EXPECT_GE(compared, 4);
  RecordProperty("compared", compared);
}

std::vector<std::string> listed_platforms() {
  std::vector<std::string> names;
  for (const auto& [name, dump] : kListed) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Platforms, EventList, testing::ValuesIn(listed_platforms()));

TEST(Evidence, NoFileClaimsMoreThanDocumentsWithoutAListOfItsOwn) {
  for (const Platform& platform : platforms()) {
    if (is_arm_server(platform.name)) continue;  // arm_event_list_test.cpp has these.
    EXPECT_EQ(platform.checked != Evidence::kDocuments, kListed.contains(platform.name))
        << platform.name;
  }
}

TEST(Units, EveryCodedEventThatIsInUseHasItsUnitDescribed) {
  for (const Platform& platform : platforms()) {
    for (const auto& [role, bindings] : platform.bindings.roles) {
      for (const auto& name : names_in(bindings.front().formula)) {
        const auto event = platform.bindings.events.find(name);
        if (event == platform.bindings.events.end() || !event->second.alias.empty()) continue;
        EXPECT_TRUE(platform.units.contains(event->second.pmu)) << platform.name << ": " << name;
      }
    }
  }
}

}  // namespace
}  // namespace pmu::test
