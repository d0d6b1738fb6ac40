#include "collectors/direct/unit_reader.h"

#include <cmath>

#include "collectors/base/text.h"
#include "collectors/formats/event_rules.h"

namespace pmu::direct {
namespace {

/// An occupancy event that adds 100 in each cycle, at 4 GHz.
constexpr double kDefaultMaxRate = 4e11;

std::uint64_t mask_of(const std::string& bits, const Yaml& where) {
  const auto field = parse_bit_field("config:" + bits);
  if (!field) where.fail("'" + bits + "' is not a list of bits such as 8-15,32");
  return field ? field->mask : 0;
}

std::uint64_t read_mask(const Yaml& bits, std::uint64_t fallback = 0) {
  return bits ? mask_of(bits.text(), bits) : fallback;
}

Field read_field(const Yaml& field) {
  return {field.required("at").integer(), read_mask(field["bits"], ~std::uint64_t{0})};
}

std::vector<std::uint64_t> read_integers(const Yaml& list) {
  std::vector<std::uint64_t> values;
  for (const Yaml& item : list.items()) values.push_back(item.integer());
  return values;
}

std::vector<int> read_small_integers(const Yaml& list) {
  std::vector<int> values;
  for (const Yaml& item : list.items()) values.push_back(item.small_integer());
  return values;
}

CountRule read_count(const Yaml& count) {
  using By = CountRule::By;
  if (!count) return {};
  count.allow_keys({"by", "id", "bus_offset", "at", "bits", "counts"});
  std::map<std::string, By> kinds = {{"cores", By::kCores},
                                     {"set_bits", By::kSetBits},
                                     {"die_kind", By::kDieKind},
                                     {"msr", By::kMsr}};
  return {.by = kinds[count.required("by").choice({"cores", "set_bits", "die_kind", "msr"})],
          .id = count["id"].small_integer(),
          .bus_offset = count["bus_offset"].small_integer(),
          .field = read_field(count),
          .counts = read_small_integers(count["counts"])};
}

/// Reads "0x2f30" or "0x2042 10.2".
PciFunction read_function(const Yaml& item) {
  const std::string text = item.text();
  const auto words = split(text, ' ');
  const auto id = parse_unsigned(words.front());
  PciFunction function{.id = static_cast<int>(id.value_or(0))};
  if (const auto slot = split(words.back(), '.'); words.size() == 2 && slot.size() == 2) {
    const auto device = parse_int(slot[0]);
    const auto number = parse_int(slot[1]);
    if (device && number) function.slot = {*device, *number};
  }
  if (!id || (words.size() > 1 && !function.slot)) {
    item.fail("'" + text + "' is not a PCI function such as '0x2042 10.2'");
  }
  return function;
}

Find read_find(const Yaml& yaml) {
  yaml.allow_keys({"locator", "bases", "base", "stride", "boxes", "count", "functions", "id",
                   "controllers", "numbers", "type", "control_step"});
  Find find{
      .locator = yaml.required("locator").choice({kLocatorNames.begin(), kLocatorNames.end()}),
      .bases = read_integers(yaml["bases"]),
      .base = yaml["base"].integer(),
      .stride = yaml["stride"].integer(),
      .boxes = yaml["boxes"].small_integer(),
      .count = read_count(yaml["count"]),
      .id = yaml["id"].small_integer(),
      .controllers = yaml["controllers"].small_integer(),
      .numbers = yaml["numbers"].small_integer(1),
      .type = yaml["type"].small_integer(),
      .control_step = yaml["control_step"].small_integer()};
  for (const Yaml& item : yaml["functions"].items()) find.functions.push_back(read_function(item));
  for (int box = 0; yaml["bases"].items().empty() && box < std::max(find.boxes, 1); ++box) {
    find.bases.push_back(find.base + find.stride * box);
  }
  return find;
}

Layout read_layout(const Yaml& yaml) {
  yaml.allow_keys({"counters", "width", "box_control", "control", "control_step", "counter"});
  Layout layout{.counters = yaml["counters"].small_integer(),
                .width = yaml["width"].small_integer(48),
                .control = yaml["control"].integer(),
                .control_step = yaml["control_step"].small_integer(4),
                .counter = yaml["counter"].integer()};
  if (yaml["box_control"]) layout.box_control = yaml["box_control"].integer();
  return layout;
}

std::optional<FixedRegisters> read_fixed(const Yaml& yaml) {
  if (!yaml) return std::nullopt;
  yaml.allow_keys({"control", "counter"});
  return FixedRegisters{yaml.required("control").integer(), yaml.required("counter").integer()};
}

Filter read_filter(const Yaml& yaml) {
  yaml.allow_keys({"at", "bits", "read_by"});
  Filter filter{.field = read_field(yaml)};
  for (const Yaml& item : yaml["read_by"].items()) {
    const auto pair = read_integers(item);
    if (pair.size() == 2) {
      filter.read_by.emplace_back(pair[0], pair[1]);
    } else {
      item.fail("'read_by' takes pairs of a value and a mask");
    }
  }
  return filter;
}

void read_terms(const Yaml& terms, PmuFormat& format) {
  for (const auto& [name, bits] : terms.entries()) {
    if (const auto field = parse_bit_field(bits.text())) {
      format.terms[name] = *field;
    } else {
      bits.fail("'" + name + "' must be bits such as config:8-15");
    }
  }
}

/// Spelt in `event` and `umask` as the kernel spells it, so that users' terms can amend it.
Alias read_alias(const Yaml& yaml, std::uint64_t config, const PmuFormat& format) {
  Alias alias{.scale = yaml["scale"].number(1), .unit = yaml["unit"].text()};
  for (const char* term : {"event", "umask"}) {
    const auto field = format.terms.find(term);
    if (field == format.terms.end()) continue;
    alias.terms.push_back({term, extract_bits(config, field->second.mask)});
  }
  return alias;
}

void read_readouts(const std::string& name, const Yaml& yaml, Unit& unit) {
  yaml.allow_keys({"config", "at", "stride", "bits", "valid", "level", "below", "energy_unit",
                   "scale", "unit", "ports", "step", "config_step"});
  Readout readout{.config = yaml["config"].integer(),
                  .at = read_integers(yaml.required("at")),
                  .stride = yaml["stride"].integer(),
                  .mask = read_mask(yaml["bits"], ~std::uint64_t{0}),
                  .valid = read_mask(yaml["valid"]),
                  .level = yaml["level"].flag()};
  if (readout.at.size() != 1 && readout.at.size() != unit.find.bases.size()) {
    yaml.fail("'at' must be one address, or one for each box");
  }
  if (yaml["below"]) readout.below = read_field(yaml["below"]);
  const Yaml energy = yaml["energy_unit"];
  if (energy.is_map()) {
    readout.energy_from = read_field(energy);
  } else if (energy) {
    readout.energy_unit = energy.small_integer();
  }

  for (int port = 0; port < yaml["ports"].small_integer(1); ++port) {
    readout.name = yaml["ports"] ? name + std::to_string(port) : name;
    Alias alias = read_alias(yaml, readout.config, unit.format);
    alias.level = readout.level;
    if (energy) {
      alias.scale = std::ldexp(1.0, -32);
      alias.unit = "Joules";
    }
    unit.format.aliases[readout.name] = std::move(alias);
    unit.readouts.push_back(readout);
    readout.config += yaml["config_step"].integer(0x100);
    for (auto& address : readout.at) address += yaml["step"].integer(1);
  }
}

void read_wiring(const Yaml& peer, const Yaml& buses, Unit& unit) {
  peer.allow_keys({"up", "socket"});
  if (!peer.entries().empty()) {
    unit.peer = {read_field(peer.required("up")), read_field(peer.required("socket"))};
  }
  buses.allow_keys({"msr", "id", "at", "bits", "boxes"});
  if (buses["msr"]) {
    unit.root_buses = {.msr = buses["msr"].integer()};
  } else if (buses["id"]) {
    unit.root_buses = {.id = buses["id"].small_integer(),
                       .stack = read_field(buses),
                       .boxes = read_small_integers(buses.required("boxes"))};
  }
}

void read_programming(const Layers& layers, const Layers& files, Unit& unit) {
  const auto key = [&](std::string_view name) { return nearest_value(layers, name); };
  unit.layout = read_layout(key("layout"));
  unit.fixed = read_fixed(key("fixed"));
  const Yaml bits = nearest_value(key("control_bits") ? layers : files, "control_bits");
  bits.allow_keys({"enable", "freeze", "resets"});
  unit.bits = {read_mask(bits["enable"]), read_mask(bits["freeze"]), read_mask(bits["resets"])};
  for (const Yaml& filter : key("filters").items()) unit.filters.push_back(read_filter(filter));
  const Yaml own_filters = key("own_filters");
  own_filters.allow_keys({"step", "registers"});
  unit.own_filter_step = own_filters["step"].integer();
  for (const Yaml& filter : own_filters["registers"].items()) {
    unit.own_filters.push_back(read_field(filter));
  }
  unit.restricted = read_restricted(key("restricted"));
  for (const auto& [name, event] : key("events").entries()) {
    event.allow_keys({"config", "scale", "unit"});
    unit.format.aliases[name] = read_alias(event, event.required("config").integer(), unit.format);
  }
}

}  // namespace

Yaml nearest_value(const Layers& layers, std::string_view key) {
  for (const Yaml& layer : layers) {
    if (layer[key]) return layer[key];
  }
  return layers.front()[key];
}

std::optional<GlobalControl> read_global_control(const Yaml& yaml) {
  if (yaml.entries().empty()) return std::nullopt;
  yaml.allow_keys({"at", "freeze", "unfreeze", "clock"});
  return GlobalControl{yaml.required("at").integer(), read_mask(yaml.required("freeze")),
                       read_mask(yaml["unfreeze"]), read_fixed(yaml["clock"])};
}

Unit read_unit(const std::string& family, const Layers& layers, const Layers& files) {
  for (const Yaml& layer : layers) {
    layer.allow_keys({"lone", "find", "terms", "max_rate", "peer", "root_buses", "readouts",
                      "absent_if_zero", "layout", "fixed", "control_bits", "filters", "restricted",
                      "own_filters", "events"});
  }
  const auto key = [&](std::string_view name) { return nearest_value(layers, name); };
  Unit unit{.family = family,
            .lone = key("lone").flag(),
            .find = read_find(key("find")),
            .max_rate = key("max_rate").number(kDefaultMaxRate),
            .absent_if_zero = key("absent_if_zero").flag()};
  read_wiring(key("peer"), key("root_buses"), unit);

  // The file's terms describe the usual counter control, which a readout or a device lacks.
  if (!key("readouts") && !key("own_filters")) {
    read_terms(nearest_value(files, "terms"), unit.format);
  }
  read_terms(key("terms"), unit.format);
  for (const auto& [name, readout] : key("readouts").entries()) read_readouts(name, readout, unit);
  if (unit.programmable()) read_programming(layers, files, unit);
  return unit;
}

}  // namespace pmu::direct
