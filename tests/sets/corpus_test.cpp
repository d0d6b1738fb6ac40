#include "tests/sets/corpus.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/formats/metric_record.h"
#include "collectors/plan/collector_planner.h"
#include "collectors/plan/driver_rules.h"
#include "collectors/plan/encoder.h"
#include "collectors/sets/likwid_events.h"
#include "collectors/sets/set_definition.h"
#include "collectors/sets/sets.h"

namespace pmu::test {
namespace {

using testing::IsEmpty;

using Names = std::vector<std::string>;
using Exceptions = std::map<std::string, Names>;  // By processor.

std::string words(std::string_view pmu, std::uint64_t config, std::uint64_t config1) {
  return fmt::format("{} {:#x} {:#x}", pmu, config, config1);
}

std::string words(const Site& site) {
  const auto& config = site.counter.encoding.config;
  return words(site.pmu->family, config[0], config[1]) + (config[2] == 0 ? "" : " and config2");
}

/// What an event must give: perf's encoding, unless a note shows perf to be wrong.
std::string answer(Row& row, Row& note, const std::string& tree) {
  const auto noted = [&](const char* what) { return row["note"].find(what) != std::string::npos; };
  const auto number = [](const std::string& text) { return parse_unsigned(text).value(); };
  if (noted("needs-filter")) return "not_supported";
  if (noted("no-pmu")) {
    // The driver has these two units under other names, and the files give them no more than this.
    const bool renamed = row["pmu"] == "uncore_mchbm" || row["pmu"] == "uncore_mdf";
    return renamed ? "renamed" : "not_present";
  }
  // Where Linux's copy of a rejected event differs from Intel's, the note ends with what it gives.
  if (note["detail"].find("own fields give") != std::string::npos) {
    note["intel_config"] = split(note["detail"], ' ').back();
  }
  const bool by_intel = note.contains("intel_config") && (tree != "linux" || noted("rejected"));
  if (by_intel)
    return words(row["pmu"], number(note["intel_config"]), number(note["intel_config1"]));

  std::uint64_t config = number(row["config"]);
  std::uint64_t config1 = number(row["config1"]);
  if (noted("driver-clears") && row["pmu"] == "uncore_cha") config1 <<= 32;
  if (noted("driver-clears") && row["pmu"] == "uncore_cbox") config |= 1 << 19;  // tid_en
  return words(row["pmu"], config, config1);
}

class Corpus : public testing::TestWithParam<CorpusCpu> {
 protected:
  void SetUp() override {
    if (corpus_path("expected").empty()) GTEST_SKIP() << "there is no corpus; set PMU_SHARED";
    survey = survey_of(GetParam());
  }

  Names mine(Exceptions exceptions) const { return exceptions[name]; }

  /// An event is refused if the driver would write only half of it, but its encoding must be right.
  std::string refusal_of(const Event& event, const Error& error) const {
    const auto pmu = std::ranges::find(survey.machine.pmus, event.pmu, &Pmu::family);
    if (pmu != survey.machine.pmus.end()) {
      const auto encoding = encode(event, *pmu);
      if (encoding && loses_upper_half(*encoding, *pmu)) {
        return words(Site{.pmu = &*pmu, .counter = {.encoding = *encoding}});
      }
    }
    return std::string{to_string(error.reason)};
  }

  void check_events(const std::string& tree, const std::string& path, const std::string& suffix) {
    const Catalog catalog = *load_catalogs({corpus_path(path)}, survey.machine.processor);
    const EventLookup lookup{catalog, survey.machine, Backend::kPerf};
    std::map<std::string, Row> notes;
    for (auto& row : expected_rows(name + ".notes.tsv")) {
      if (row["source"] == tree && row["intel_config"] != "-") notes[row["event"]] = row;
    }

    auto rows = expected_rows(name + suffix + ".tsv");
    EXPECT_EQ(catalog.events().size(), rows.size());
    std::vector<std::string> wrong;
    for (auto& row : rows) {
      const auto events = lookup.find(row["event"]);
      const auto sites =
          events ? find_sites(events->front(), survey.machine, Backend::kPerf) : events.error();
      const std::string wanted = answer(row, notes[row["event"]], tree);
      const std::string got = sites    ? words(sites->front())
                              : events ? refusal_of(events->front(), sites.error())
                                       : std::string{to_string(sites.error().reason)};
      const bool same_scale =
          !sites || parse_double(row["scale"]).value_or(1) == events->front().scale;
      const bool renamed = got.starts_with("uncore_hbm ") || got.starts_with("uncore_mdf_sbo ");
      if ((got == wanted && same_scale) || (wanted == "renamed" && renamed)) continue;
      wrong.push_back(fmt::format("{}: {}, not {} {}", row["event"], got, wanted,
                                  sites ? "" : sites.error().message));
    }
    EXPECT_THAT(wrong, IsEmpty()) << wrong.size() << " in " << tree;
    fmt::print("{} {}: {} events\n", name, tree, rows.size());
  }

  /// Why a set is not planned whole; empty if it is.
  std::string shortfall(const SetSettings& set, const Catalog& catalog) const {
    const auto contents =
        contents_of(set, {catalog, survey.machine, Backend::kPerf}, survey.platform);
    if (!contents) throw std::runtime_error(contents.error().message);
    std::set<std::string> taken;
    const auto definition = define_exported("mine", *contents, taken);
    const CollectorPlan plan = plan_collector(definition, survey.machine, {});
    if (!plan.omissions.empty()) return plan.omissions.front().error.message;
    return plan.layout->size() == definition.metrics.size() ? "" : "a family has no series";
  }

  /// Prints the share and each of the rest with its reason, and gives the names of those.
  std::vector<std::string> unplanned(const std::string& what, const std::vector<SetSettings>& sets,
                                     const Catalog& catalog) const {
    std::vector<std::string> names;
    for (const auto& set : sets) {
      const std::string reason = shortfall(set, catalog);
      if (reason.empty()) continue;
      fmt::print("  {}\n", reason);
      names.push_back(set.name);
    }
    fmt::print("{} {}: {} of {} planned whole\n", name, what, sets.size() - names.size(),
               sets.size());
    return names;
  }

  const std::string name{GetParam().name};
  const bool intel = name != "zen4";
  Survey survey;
};

TEST_P(Corpus, EveryEventEncodesAsExpected) {
  check_events("linux", "linux", "");
  if (intel) check_events("perfmon", "perfmon", ".perfmon");
  if (name == "clx") check_events("example", "examples/cascadelake-uncore-2021.json", ".example");
}

TEST_P(Corpus, MetricsArePlanned) {
  const std::string per_thread = "Info_Thread_Slots_Utilization";
  const Exceptions exceptions = {{"icx", {per_thread}},
                                 {"spr", {per_thread}},
                                 {"gnr",
                                  {per_thread, "Info_Memory_TLB_Load_STLB_Miss_Ret",
                                   "Info_Memory_TLB_Store_STLB_Miss_Ret", "Info_System_Power"}}};
  // Intel has some again in perf's syntax, in files that its mapfile does not list.
  std::vector<std::string> sources{corpus_path("linux"), corpus_path("perfmon")};
  for (const auto& file : files_below(corpus_path("perfmon"), "_perf.json")) {
    if (to_lower(file).find("/" + name + "/metrics") != std::string::npos) sources.push_back(file);
  }

  Names left;
  for (const auto& source : sources) {
    const bool is_file = source.ends_with(".json");
    const Catalog catalog = *load_catalogs(is_file ? Names{source, sources[1]} : Names{source},
                                           survey.machine.processor);
    std::vector<SetSettings> sets;
    for (const auto& metric : catalog.metrics()) {
      if (!metric.origin.starts_with(source)) continue;
      sets.push_back({.name = metric.name, .metrics = {metric.name}});
    }
    EXPECT_EQ(sets.empty(), name == (source == sources[0] ? "gnr" : "zen4")) << source;
    const std::string what = fmt::format("metrics in {}", split(source, '/').back());
    std::ranges::move(unplanned(what, sets, catalog), std::back_inserter(left));
  }
  EXPECT_EQ(left, mine(exceptions));
}

TEST_P(Corpus, GroupsArePlannedWithNoCatalog) {
  // ENERGY names a domain that each of these machines lacks. The others are faults of LIKWID's.
  const Exceptions exceptions = {{"hsx", {"ENERGY.txt"}},
                                 {"clx", {"ENERGY.txt"}},
                                 {"icx", {"ENERGY.txt"}},
                                 {"spr", {"ENERGY.txt", "TLB_INSTR.txt"}},
                                 {"gnr", {"DIVIDE.txt", "ENERGY.txt", "MEM_HP.txt"}},
                                 {"zen4", {"ENERGY.txt"}}};
  std::vector<SetSettings> sets;
  const std::string folder = corpus_path("likwid/groups/" + std::string{GetParam().likwid_folder});
  for (const auto& file : files_below(folder, ".txt")) {
    sets.push_back({.name = file.substr(folder.size() + 1), .likwid_group = file});
  }
  EXPECT_EQ(unplanned("groups", sets, {}), mine(exceptions));
}

TEST_P(Corpus, LikwidsEventsEncodeAsLikwidHasThem) {
  const LikwidNames names = *load_likwid_names(survey.platform.likwid);
  const Catalog none;
  const EventLookup lookup{none, survey.machine, Backend::kPerf};
  std::vector<std::string> refused;
  auto rows = expected_rows(fmt::format("likwid-{}.tsv", GetParam().likwid_folder));
  for (auto& row : rows) {
    if (row["pmu"] == "-" || std::ranges::count(names.placeholders, row["event"]) > 0) continue;
    // A fixed counter's number follows from its event.
    std::string counter = row["class"] + (names.units.contains(row["class"]) ? "0" : "0C0");
    for (const auto& [key, unit] : names.fixed) {
      if (key.starts_with(row["class"]) && unit.names.front() == row["event"]) counter = key;
    }
    std::ranges::replace(counter, '#', '0');
    const std::string options = row["counter_options"] == "-" ? "" : ":" + row["counter_options"];
    const auto line = parse_likwid_events(row["event"] + ":" + counter + options)->events.front();
    const auto place = find_likwid_counter(counter, names);
    const auto event = place ? translate_likwid_event(line, *place, lookup) : place.error();
    const auto sites = event ? lookup.sites(*event) : event.error();
    if (!sites) refused.push_back(row["event"]);
    // Where powercap stands in for the energy PMU, there is no encoding.
    if (!sites || std::holds_alternative<FileSpec>(sites->front().pmu->kind)) continue;
    EXPECT_EQ(words(sites->front()), row["pmu"] + " " + row["config"] + " " + row["config1"])
        << row["event"];
  }
  EXPECT_EQ(refused, mine({{"hsx", {"PWR_PP0_ENERGY"}},
                           {"clx", {"PWR_PP0_ENERGY"}},
                           {"icx", {"PWR_PLATFORM_ENERGY"}},
                           {"spr", {"PWR_PP0_ENERGY"}},
                           {"gnr", {"ARITH_DIV_ACTIVE", "ARITH_DIV_COUNT", "PWR_PP0_ENERGY"}},
                           {"zen4", {"RAPL_CORE_ENERGY"}}}));
}

INSTANTIATE_TEST_SUITE_P(Each, Corpus, testing::ValuesIn(kCorpusCpus),
                         testing::PrintToStringParamName());

TEST(WholeCorpus, EveryMetricParses) {
  if (corpus_path("expected").empty()) GTEST_SKIP() << "there is no corpus; set PMU_SHARED";
  // Of Linux's 1,076, two repeat an earlier record of their file.
  for (const auto& [tree, wanted] : {std::pair{"linux", 1074}, {"perfmon", 1633 + 302}}) {
    int metrics = 0;
    for (const auto& file : files_below(corpus_path(tree), ".json")) {
      const auto catalog = load_catalogs({file}, {});
      ASSERT_TRUE(catalog) << catalog.error().message;
      for (const auto& metric : catalog->metrics()) {
        const auto formula = formula_of(metric);
        EXPECT_TRUE(formula) << formula.error().message;
        ++metrics;
      }
    }
    EXPECT_EQ(metrics, wanted) << tree;
  }
}

}  // namespace
}  // namespace pmu::test
