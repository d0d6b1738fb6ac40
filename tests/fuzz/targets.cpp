#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"
#include "collectors/formats/formula_syntax.h"
#include "collectors/formats/mapfile.h"
#include "collectors/formats/yaml.h"
#include "collectors/host/cgroup_names.h"
#include "collectors/host/isolation.h"
#include "collectors/plan/collector_planner.h"
#include "collectors/replay/recording_file.h"
#include "collectors/sets/base_units.h"
#include "collectors/sets/likwid_contents.h"
#include "collectors/sets/named_contents.h"
#include "collectors/sets/opcode_contents.h"
#include "collectors/sets/set_definition.h"
#include "daemon/exposition/gzip.h"
#include "daemon/figures/figures_json.h"
#include "daemon/history/query.h"
#include "daemon/http/daemon_url.h"
#include "daemon/http/request_fields.h"
#include "tests/fuzz/small_machine.h"

namespace pmu::test {
namespace {

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

/// Whether the text was accepted. If not, the refusal must say why.
template <typename T>
bool accepted(const Result<T>& result) {
  if (!result) require(!result.error().message.empty(), "a refusal without a cause");
  return static_cast<bool>(result);
}

/// Whatever the files said, Prometheus must accept the page, and a stat table must have a plan.
void plan_and_check(const SetContents& contents) {
  std::set<std::string> taken;
  const CollectorPlan plan =
      plan_collector(define_exported("mine", contents, taken), small_machine(), {});
  std::set<std::string> names;
  for (const Family& family : *plan.layout) {
    require(family.name == name_part(family.name) && family.name.starts_with("pmu_") &&
                names.insert(family.name).second,
            "a bad or repeated name: " + family.name);
    require(family.name.ends_with("_total") == (family.type == MetricType::kCounter),
            "a name that belies its type: " + family.name);
    require(family.help == printable(family.help), "unprintable help for " + family.name);
    const std::set<Labels> series{family.series.begin(), family.series.end()};
    require(series.size() == family.series.size(), "a repeated series of " + family.name);
  }
  const CollectorPlan shown = plan_collector(define_shown("mine", contents), small_machine(), {});
  require(!shown.series.empty() || shown.problem, "no series and no reason");
}

void fuzz_event(std::string_view bytes) {
  const Catalog catalog;
  SetContents contents;
  const EventLookup lookup{catalog, small_machine(), Backend::kPerf};
  if (accepted(add_events({std::string{bytes}}, lookup, contents))) plan_and_check(contents);
}

void fuzz_formula(std::string_view bytes) {
  const auto formula = parse_formula(bytes);
  if (!accepted(formula)) return;
  const auto names = names_in(*formula);
  for (const auto& name : names_in(simplify(*formula))) {
    require(std::ranges::count(names, name) == 1, "simplifying made up the name " + name);
  }
}

void fuzz_likwid(std::string_view bytes) {
  static const LikwidNames kNames = *load_likwid_names("icelake-sp");
  const Catalog catalog;
  for (const auto& group : {parse_likwid_group(bytes, "file"), parse_likwid_events(bytes)}) {
    if (!accepted(group)) continue;
    SetContents contents;
    add_likwid_group(*group, kNames, {catalog, small_machine(), Backend::kPerf}, contents);
    plan_and_check(contents);
  }
}

void fuzz_catalog(std::string_view bytes) {
  Catalog catalog;
  if (!accepted(read_catalog_json(bytes, "file", catalog))) return;
  const EventLookup lookup{catalog, small_machine(), Backend::kPerf};
  SetContents contents;
  for (const auto& entry : catalog.events())
    accepted(add_events({entry.spelling}, lookup, contents));
  std::vector<std::string> metrics;
  for (const auto& metric : catalog.metrics()) metrics.push_back(metric.name);
  add_metrics(metrics, lookup, contents);
  plan_and_check(contents);
}

void fuzz_mapfile(std::string_view bytes) {
  const auto rows = read_mapfile(bytes, "file", small_machine().processor);
  if (!accepted(rows)) return;
  for (const auto& row : *rows) {
    require(bytes.find(row.path) != std::string_view::npos, "a path that the file does not hold");
  }
}

void fuzz_opcode(std::string_view bytes) {
  const auto file = parse_opcode_file(bytes, "file");
  if (!accepted(file)) return;
  SetContents contents;
  add_opcode_file(*file, contents);
  plan_and_check(contents);
}

/// Asks every value for every kind of thing.
void walk(const Yaml& yaml) {
  if (yaml.is_map()) {
    yaml.allow_keys({"sets", "events"});
    for (const auto& [key, value] : yaml.entries()) walk(value);
  } else if (yaml.is_list()) {
    std::ranges::for_each(yaml.items(), walk);
  }
  yaml.texts();
  yaml.choice({"perf", "direct"});
  yaml.number();
  yaml.small_integer();
  yaml.flag();
  require(yaml.duration() >= Duration::zero(), "a negative duration");
}

void fuzz_yaml(std::string_view bytes) {
  const auto yaml = Yaml::parse(bytes, "file");
  if (!accepted(yaml)) return;
  walk(*yaml);
  accepted(yaml->status());
}

void fuzz_kernel_text(std::string_view bytes) {
  if (const auto numbers = parse_number_list(bytes)) {
    require(std::ranges::none_of(*numbers, [](int n) { return n < 0; }), "a negative CPU");
  }
  const auto isolated = parse_managed_irq_cpus(bytes, 63);
  require(std::ranges::all_of(isolated, [](int cpu) { return cpu >= 0 && cpu <= 63; }),
          "no such CPU");
  require(parse_managed_irq_cpus(isolation_words(bytes), 63) == isolated,
          "a recording would isolate other CPUs");
  if (const auto field = parse_bit_field(bytes)) {
    require(field->word >= 0 && field->word < std::ssize(Encoding{}.config), "no such word");
    require(deposit_bits(extract_bits(~0ULL, field->mask), field->mask) == field->mask,
            "a field's largest value does not fill it");
  }
}

void fuzz_cgroup_name(std::string_view bytes) {
  const std::string text{bytes};
  require(CgroupName{{text, "/sys/fs/cgroup" + text}}.labels().contains("kind"),
          "a cgroup of no kind");
  if (const auto link = read_container_link(bytes)) {
    require(link->names.size() == 3, "a container with only some of its names");
  }
}

void fuzz_recording(std::string_view bytes) {
  const auto recording = parse_recording(bytes, "file");
  if (!accepted(recording)) return;
  require(accepted(parse_recording(format_recording(*recording), "file")),
          "a recording cannot be read once it is written again");
}

/// The input is a query, a stored block, and the text of a block's names.
void fuzz_history(std::string_view bytes) {
  if (const auto target = parse_target(bytes))
    (void)parse_query(target->parameters, Milliseconds{1});
  Block block{.head = {.rows = 2}, .names = std::string{bytes}, .values = std::string{bytes}};
  (void)unpack_names(block);
  (void)unpack_columns(block, 1);
  Gzip{}.compress(bytes, block.names);
  (void)unpack_names(block);
}

void fuzz_figures(std::string_view bytes) {
  const auto overview = parse_overview(bytes);
  if (!accepted(overview)) return;
  for (const Place& place : overview->places)
    require(place.title == printable(place.title), "a name that drives the terminal");
  require(accepted(parse_overview(to_json(*overview))),
          "figures cannot be read once they are written again");
}

void fuzz_request(std::string_view bytes) {
  if (const auto target = parse_target(bytes)) {
    require(std::ranges::is_sorted(target->collectors), "collectors out of order");
  }
  prefers_gzip(bytes);
  if (const auto url = parse_daemon_url(bytes)) {
    require(!url->host.empty() && !url->port.empty(), "a URL that leads nowhere");
  }
  if (const auto time = scrape_time_allowed(bytes)) {
    require(*time >= Duration::zero() && *time <= kLongestScrapeTime, "a scrape without limit");
  }
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto kTargets = std::to_array<FuzzTarget>({
      {"catalog", fuzz_catalog},
      {"cgroup_name", fuzz_cgroup_name},
      {"event", fuzz_event},
      {"figures", fuzz_figures},
      {"formula", fuzz_formula},
      {"history", fuzz_history},
      {"kernel_text", fuzz_kernel_text},
      {"likwid", fuzz_likwid},
      {"mapfile", fuzz_mapfile},
      {"opcode", fuzz_opcode},
      {"recording", fuzz_recording},
      {"request", fuzz_request},
      {"yaml", fuzz_yaml},
  });
  return kTargets;
}

}  // namespace pmu::test
