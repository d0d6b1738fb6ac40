#include "daemon/commands/stat_styles.h"

#include <array>

#include "collectors/formats/metric_record.h"
#include "collectors/sets/shape.h"

namespace pmu {
namespace {

struct Ending {
  std::string_view text;
  std::string_view unit;
  bool adds_up;
};

/// The first that fits is used. Seconds per second may be a share or a sum, so they stay plain.
constexpr std::array<Ending, 9> kEndings{{{"_bytes_per_second", "B/s", true},
                                          {"_joules_per_second", "W", true},
                                          {"_seconds_per_second", "", false},
                                          {"_per_second", "/s", true},
                                          {"_ratio", "share", false},
                                          {"_watts", "W", true},
                                          {"_celsius", "°C", false},
                                          {"_volts", "V", false},
                                          {"_bytes", "B", false}}};

}  // namespace

RowStyle style_of(const MetricDefinition& metric, bool is_rate) {
  if (metric.name == "pmu_uncore_cycles_per_second") return {"uncore_clock", "Hz"};
  RowStyle style{metric.name.substr(metric.name.starts_with("pmu_") ? 4 : 0)};
  for (const auto& [ending, unit, adds_up] : kEndings) {
    if (!style.title.ends_with(ending)) continue;
    if (!unit.empty()) style.title.resize(style.title.size() - ending.size());
    style.base_unit = unit;
    style.adds_up = adds_up && (is_rate || unit != "/s");
    break;
  }
  if (style.title == "energy") style.title = "power";
  return style;
}

void add_styles(const SetContents& contents, const Catalog& catalog, RowStyles& styles) {
  for (const SetEntry& entry : contents.entries) {
    if (entry.kind == SetEntry::Kind::kInput) continue;
    RowStyle& style = styles[entry.title];
    if (entry.kind == SetEntry::Kind::kScaled) {
      style = {.title = entry.title + (entry.unit.empty() ? "" : " [" + entry.unit + "]"),
               .factor = entry.scale,
               .adds_up = true};
      continue;
    }
    if (!style.title.empty()) continue;
    style.is_count = entry.kind == SetEntry::Kind::kCount;
    const Shape shape =
        entry.formula && !entry.has_level ? shape_of(*entry.formula) : Shape::kOther;
    // Each socket's clock ticks by itself, so a sum of their frequencies is no frequency.
    const bool is_clock = entry.unit.ends_with("Hz");
    style.adds_up =
        style.is_count || ((shape == Shape::kSum || shape == Shape::kRate) && !is_clock);
    if (entry.metric == nullptr) continue;
    if (const CatalogMetric* parent = catalog.parent_of(*entry.metric)) style.parent = parent->name;
    if (auto threshold = threshold_of(*entry.metric)) style.threshold = *std::move(threshold);
    style.scale = entry.scale;
  }
}

}  // namespace pmu
