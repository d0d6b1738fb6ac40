#include "daemon/commands/accel_meter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "collectors/base/text.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/host/accelerators.h"
#include "collectors/sets/opcode_contents.h"

namespace pmu {
namespace {

constexpr const char* kCollector = "accelerator";

/// pcm-accel's columns. All but QAT's slices are rates of the collector's own roles.
std::vector<SetEntry> default_columns(const AcceleratorKind& kind, SetContents& contents) {
  std::vector<SetEntry> columns;
  const auto add_rate = [&](const char* title, const char* role) {
    columns.push_back({.title = title,
                       .formula = combine(Formula::Op::kDivide,
                                          Formula::named(fmt::format("{}_{}", kind.label, role)),
                                          Formula::named(std::string{kDurationName}))});
  };
  add_rate("Inbound_BW(Bps)", "input_bytes");
  add_rate("Outbound_BW(Bps)", "output_bytes");
  if (&kind != &kQat) {
    add_rate("ShareWQ_ReqNb", "shared_requests");
    add_rate("DedicateWQ_ReqNb", "dedicated_requests");
    return columns;
  }
  constexpr std::uint64_t kFirstSlice = 0xb;
  for (std::uint64_t index = kFirstSlice;
       const char* title :
       {"util_comp0(%)", "util_decomp0(%)", "util_decomp1(%)", "util_decomp2(%)", "util_xlt0(%)"}) {
    columns.push_back(
        add_opcode_event({title, &kQat, "QAT", title, {{"event", index++}}}, contents));
  }
  return columns;
}

/// Like pcm-accel, it also looks where PCM installs its files.
std::string find_event_file(const std::string& name) {
  for (const char* folder : {"", "/usr/share/pcm", "/usr/local/share/pcm"}) {
    std::error_code ignored;
    const auto path = std::filesystem::path{folder} / name;
    if (std::filesystem::exists(path, ignored)) return path.string();
  }
  return name;
}

Error no_columns(const AccelOptions& options, const OpcodeFile& file) {
  const bool is_for_io = std::ranges::count(file.lines, nullptr, &OpcodeLine::kind) > 0;
  return {Reason::kInvalid,
          fmt::format("{} has no event for {}", printable(options.event_file),
                      options.kinds.size() == 1 ? options.kinds[0]->title : "an accelerator"),
          is_for_io ? "pcm-iio's events go in a set's `pcm_file`" : ""};
}

std::optional<int> number_in(const Labels& labels, const char* label) {
  return labels.contains(label) ? parse_int(labels.at(label)) : std::nullopt;
}

/// Rows are numbered by position. A disabled device has no row, and keeps its number.
std::vector<std::pair<std::string, AccelRow>> rows_for(const AcceleratorKind& kind,
                                                       const Machine& machine) {
  const auto is_its = [&](const Pmu& pmu) { return pmu.family == kind.family; };
  const bool direct = std::ranges::any_of(
      machine.pmus, [&](const Pmu& pmu) { return is_its(pmu) && pmu.is_direct(); });
  std::map<std::pair<std::size_t, std::string>, const Box*> devices;
  for (const Pmu& pmu : machine.pmus) {
    if (!is_its(pmu) || direct != pmu.is_direct()) continue;
    if (pmu.boxes.empty()) devices[{pmu.name.size(), pmu.name}] = nullptr;
    for (const Box& box : pmu.boxes) {
      const std::string& name = box.labels.at("device");
      devices[{name.size(), name}] = &box;
    }
  }
  std::vector<std::pair<std::string, AccelRow>> rows;
  for (int position = 0; const auto& [name, box] : devices) {
    const std::string title = fmt::format("{}#{}", kind.title, position++);
    if (box == nullptr) continue;
    rows.push_back(
        {name.second,
         {title, number_in(box->labels, "socket"), number_in(box->labels, "numa_node")}});
  }
  return rows;
}

}  // namespace

Result<void> AccelMeter::define(const AccelOptions& options) {
  auto builtin = load_builtin_collectors();
  if (!builtin) return builtin.error();
  definition_ = *std::ranges::find(*builtin, kCollector, &CollectorDefinition::name);
  definition_.metrics.clear();
  const auto file = options.event_file.empty()
                        ? OpcodeFile{}
                        : load_opcode_file(find_event_file(options.event_file));
  if (!file) return file.error();

  SetContents contents{.warnings = file->warnings};
  for (const AcceleratorKind* kind : options.kinds) {
    std::vector<SetEntry> entries;
    if (options.event_file.empty()) entries = default_columns(*kind, contents);
    for (const OpcodeLine& line : file->lines) {
      if (line.kind == kind) entries.push_back(add_opcode_event(line, contents));
    }
    if (entries.empty()) continue;
    columns_.push_back({kind, definition_.metrics.size()});
    for (const SetEntry& entry : entries) {
      if (!entry.formula) return entry.formula.error();
      const std::string name = std::to_string(definition_.metrics.size());
      definition_.bindings.roles[name] = {{.formula = *entry.formula}};
      definition_.metrics.push_back(
          {.name = name, .type = MetricType::kGauge, .by = {"device"}, .series = {{name}}});
      columns_.back().titles.push_back(entry.title);
    }
  }
  if (columns_.empty()) return no_columns(options, *file);
  definition_.bindings.events.merge(contents.events);
  for (const auto& warning : contents.warnings) warnings_.add(warning);
  return {};
}

Result<Plan> AccelMeter::plan() {
  fingerprint_ = surveyor_->fingerprint(settings_);
  auto survey = surveyor_->survey(settings_);
  if (!survey) return survey.error();
  for (Columns& columns : columns_) {
    columns.devices = rows_for(*columns.kind, survey->machine);
    for (std::size_t i = 0; i < columns.titles.size(); ++i) {
      definition_.metrics[columns.first + i].series[0].optional =
          !has_accelerator(survey->machine, *columns.kind);
    }
  }
  Plan plan = surveyor_->plan(*survey, {definition_}, settings_);
  // However short an interval is, it gets its values.
  plan.collectors[0].interval = Duration{1};
  return plan;
}

Result<AccelMeter> AccelMeter::prepare(Surveyor& surveyor, Settings settings,
                                       const AccelOptions& options) {
  // Of the configuration, only the way to the devices matters.
  settings.backend = settings.collectors[kCollector].backend.value_or(settings.backend);
  settings.collectors = {{kCollector, {.enabled = true, .numbers = {{kEnableTelemetry, 1}}}}};
  AccelMeter meter{surveyor, std::move(settings)};
  if (const auto defined = meter.define(options); !defined) return defined.error();
  auto plan = meter.plan();
  if (!plan) return plan.error();
  meter.first_plan_ = *std::move(plan);
  return meter;
}

Result<void> AccelMeter::open(Host& host, SourceOpener& sources) {
  collector_set_.emplace(host, sources, std::move(first_plan_));
  collector().read();
  const Health& health = collector().health();
  if (health.units_active == 0 && health.status.reason != Reason::kOk) return health.status;
  return {};
}

std::vector<AccelTable> AccelMeter::read() {
  collector().read();
  const Health& health = collector().health();
  if (health.status.reason != Reason::kOk) warnings_.add(describe(health.status));
  for (const Omission& omission : collector().plan().omissions) {
    if (!omission.optional) warnings_.add(describe(omission.error));
  }
  warnings_.add_doubts(health);

  std::map<std::pair<std::string, std::string>, double> values;  // By metric and device.
  collector().snapshot()->for_each_series(
      [&](const Family& family, const Labels& labels, double value) {
        values[{family.name, labels.at("device")}] = value;
      });
  std::vector<AccelTable> tables;
  for (const Columns& columns : columns_) {
    if (columns.devices.empty()) continue;
    AccelTable& table = tables.emplace_back(AccelTable{columns.titles});
    for (const auto& [device, row] : columns.devices) {
      auto& own = table.rows.emplace_back(row).values;
      for (std::size_t i = 0; i < columns.titles.size(); ++i) {
        const auto found = values.find({std::to_string(columns.first + i), device});
        own.push_back(found == values.end() ? NAN : found->second);
      }
    }
  }

  if (surveyor_->fingerprint(settings_) != fingerprint_) {
    if (auto next = plan()) collector().adopt(std::move(next->collectors[0]));
  }
  return tables;
}

}  // namespace pmu
