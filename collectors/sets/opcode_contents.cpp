#include "collectors/sets/opcode_contents.h"

#include <fmt/core.h>

#include <array>

#include "collectors/base/text.h"

namespace pmu {
namespace {

using Op = Formula::Op;

/// For QAT, `ev_sel` is a position in PCM's list of fields: src/cpucounters.cpp,
/// qat_evtsel_mapping.
std::optional<std::string> telemetry_field(std::uint64_t index) {
  constexpr std::array kFields = {
      "sample_cnt",          "pci_trans_cnt",    "max_rd_lat",     "rd_lat_acc_avg",
      "max_gp_lat",          "gp_lat_acc_avg",   "bw_in",          "bw_out",
      "at_page_req_lat_avg", "at_trans_lat_avg", "at_max_tlb_used"};
  constexpr std::array<std::pair<const char*, std::uint64_t>, 7> kSlices = {
      {{"cpr", 1}, {"dcpr", 3}, {"xlt", 2}, {"cph", 8}, {"ath", 8}, {"ucs", 4}, {"pke", 18}}};
  if (index < kFields.size()) return kFields.at(index);
  index -= kFields.size();
  for (const auto& [engine, slices] : kSlices) {
    if (index < slices) return fmt::format("util_{}{}", engine, index);
    index -= slices;
  }
  return std::nullopt;
}

void warn_of_mebibytes(const OpcodeLine& line, SetContents& contents) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  if (line.multiplier != kMebibyte) return;
  warn(contents,
       fmt::format("{}: multiplier={} takes QAT's megabits for mebibytes, so '{}' is 8.39 "
                   "times too high; {} gives bytes",
                   line.origin, kMebibyte, line.vname, kBytesInAMegabit));
}

Result<Event> event_of(const OpcodeLine& line, SetContents& contents) {
  Event event{.name = fmt::format("{}/{}", line.hname, line.vname),
              .pmu = std::string{line.kind != nullptr ? line.kind->family : "uncore_iio"}};
  if (line.kind != &kQat) {
    event.terms = line.terms;
    return event;
  }
  const auto field = telemetry_field(line.terms.at(0).value);
  if (!field) {
    return invalid(fmt::format("{}: 'ev_sel' is {:#x}, which is no field of QAT's telemetry",
                               line.origin, line.terms.at(0).value));
  }
  if (field->starts_with("bw_")) warn_of_mebibytes(line, contents);
  const bool adds_up = field->starts_with("bw_") || field->starts_with("util_");
  event.alias = fmt::format("{}{}", adds_up ? kTelemetrySum : "", *field);
  return event;
}

/// A title may end in its unit: "Inbound_BW(Bps)".
void split_off_unit(SetEntry& entry) {
  entry.name = entry.title;
  for (const auto& [ending, unit] : {std::pair<std::string_view, const char*>{"(Bps)", "B/s"},
                                     {"(bytes)", "B/s"},
                                     {"(%)", "%"}}) {
    if (!entry.title.ends_with(ending)) continue;
    entry.name = trim(std::string_view{entry.title}.substr(0, entry.title.size() - ending.size()));
    entry.unit = unit;
  }
}

}  // namespace

SetEntry add_opcode_event(const OpcodeLine& line, SetContents& contents) {
  SetEntry entry{.title = line.kind != nullptr ? line.vname : line.hname};
  split_off_unit(entry);
  if (line.kind != nullptr) {
    entry.labels["kind"] = line.kind->label;
  } else {
    entry.labels["part"] = line.vname;
  }
  const auto event = event_of(line, contents);
  if (!event) {
    entry.formula = event.error();
    return entry;
  }

  contents.events[line.origin] = *event;
  entry.has_level = line.kind == &kQat && !event->alias.starts_with(kTelemetrySum);
  const Formula value = entry.has_level ? mean_of(line.origin)
                                        : combine(Op::kDivide, Formula::named(line.origin),
                                                  Formula::named(std::string{kDurationName}));
  const double factor = static_cast<double>(line.multiplier) / static_cast<double>(line.divider);
  entry.formula = combine(Op::kMultiply, Formula::of(factor), value);
  return entry;
}

Result<void> check_opcode_model(std::string_view path, const Processor& processor) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto parts = split(name.substr(0, name.rfind('.')), '-');
  if (parts.size() < 2 || parts.size() > 3 || parts[0] != "opCode") return {};
  if (!parse_unsigned(parts[1]) || !parse_unsigned(parts.back())) return {};
  // Older releases of PCM, such as Debian 12's, name only the model.
  const std::string own = parts.size() == 2 && processor.family == 6
                              ? fmt::format("opCode-{}.", processor.model)
                              : fmt::format("opCode-{}-{}.", processor.family, processor.model);
  if (name.starts_with(own)) return {};
  return Error{Reason::kNotSupported,
               fmt::format("{} is for another processor, whose codes differ", printable(name)),
               fmt::format("use {}txt; or rename the file, if its codes hold here too", own)};
}

void add_opcode_file(const OpcodeFile& file, SetContents& contents) {
  for (const auto& warning : file.warnings) warn(contents, warning);
  for (const OpcodeLine& line : file.lines) {
    contents.entries.push_back(add_opcode_event(line, contents));
    if (line.kind == &kQat) continue;
    contents.entries.push_back({.kind = SetEntry::Kind::kInput,
                                .title = contents.events.at(line.origin).name,
                                .formula = Formula::named(line.origin)});
  }
}

}  // namespace pmu
