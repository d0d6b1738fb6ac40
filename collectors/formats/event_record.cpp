#include "collectors/formats/event_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "collectors/base/text.h"
#include "collectors/formats/event_syntax.h"

namespace pmu {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// Units whose PMU is not "uncore_" and the unit in lower case.
constexpr std::array<Pair, 15> kUnits = {{{"cbo", "uncore_cbox"},
                                          {"sbo", "uncore_sbox"},
                                          {"qpi ll", "uncore_qpi"},
                                          {"upi ll", "uncore_upi"},
                                          {"imph-u", "uncore_arb"},
                                          {"mchbm", "uncore_hbm"},
                                          {"l3pmc", "amd_l3"},
                                          {"dfpmc", "amd_df"},
                                          {"umcpmc", "amd_umc"},
                                          {"arm_cmn", "arm_cmn"},
                                          {"ali_drw", "ali_drw"},
                                          {"hisi_sccl,ddrc", "hisi_ddrc"},
                                          {"hisi_sccl,hha", "hisi_hha"},
                                          {"hisi_sccl,l3c", "hisi_l3c"},
                                          {"hisi_sicl,cpa", "hisi_cpa"}}};

/// Fields that are one term each.
constexpr std::array<Pair, 12> kPlainFields = {{{"CounterMask", "cmask"},
                                                {"EdgeDetect", "edge"},
                                                {"Invert", "inv"},
                                                {"AnyThread", "any"},
                                                {"Equal", "eq"},
                                                {"PortMask", "ch_mask"},
                                                {"FCMask", "fc_mask"},
                                                {"RdWrMask", "rdwrmask"},
                                                {"EnAllCores", "enallcores"},
                                                {"EnAllSlices", "enallslices"},
                                                {"SliceId", "sliceid"},
                                                {"ThreadMask", "threadmask"}}};

/// Filter registers that Intel's files mention and that no driver can set.
constexpr std::array<std::string_view, 3> kUnreachableFilters = {"ha_addrmatch", "ha_opcodematch",
                                                                 "irpfilter"};

/// The other keys that decide what is counted.
constexpr std::array<std::string_view, 16> kEncodingKeys = {
    "EventCode", "UMask",       "UMaskExt",     "ExtSel",  "Unit",        "MSRIndex",
    "MSRValue",  "Filter",      "FILTER_VALUE", "Counter", "CounterType", "ConfigCode",
    "NodeType",  "EventidCode", "ScaleUnit",    "Compat"};

/// Keys of the vendors' files that decide nothing here. Some are spelt much like one that does.
constexpr std::array<std::string_view, 22> kOtherKeys = {"EventName",
                                                         "BriefDescription",
                                                         "PublicDescription",
                                                         "SampleAfterValue",
                                                         "PerPkg",
                                                         "PEBS",
                                                         "PEBScounters",
                                                         "PDISTCounter",
                                                         "CounterHTOff",
                                                         "CollectPEBSRecord",
                                                         "Precise",
                                                         "Data_LA",
                                                         "L1_Hit_Indication",
                                                         "Errata",
                                                         "Offcore",
                                                         "Deprecated",
                                                         "Experimental",
                                                         "Speculative",
                                                         "TakenAlone",
                                                         "ELLC",
                                                         "ArchStdEvent",
                                                         "MetricName"};

bool is_known_key(std::string_view key) {
  const auto is_it = [&](std::string_view known) { return is_same_key(known, key); };
  return std::ranges::any_of(kOtherKeys, is_it) || std::ranges::any_of(kEncodingKeys, is_it) ||
         std::ranges::any_of(kPlainFields, is_it, &Pair::first);
}

/// The key that an unknown one stands for, if it is misspelt or is perf's term for the field.
std::optional<std::string> key_meant_by(std::string_view key) {
  if (is_same_key(key, "event")) return "EventCode";
  std::vector<std::string> keys{kEncodingKeys.begin(), kEncodingKeys.end()};
  for (const auto& [field, term] : kPlainFields) {
    if (is_same_key(key, term)) return std::string{field};
    keys.emplace_back(field);
  }
  return nearest(key, keys);
}

constexpr std::uint64_t kUncoreFixedCode = 0xff;
constexpr std::uint64_t kFirstFixedCounter = 32;

bool is_blank(const std::string& lower) {
  return lower.empty() || lower == "na" || lower == "null";
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string pmu_of(std::string_view written, std::string_view core_pmu) {
  std::string unit = to_lower(written);
  if (unit.empty() || unit == "core") return std::string{core_pmu};
  if (unit.starts_with("cpu") || unit.starts_with("uncore_")) return unit;
  const auto* known = std::ranges::find(kUnits, unit, &Pair::first);
  return known != kUnits.end() ? std::string{known->second} : "uncore_" + unit;
}

/// Intel's "A:request=B:response=C" is Linux's "A.B.C".
std::string plain_name(std::string_view spelling) {
  if (!contains(spelling, ":")) return std::string{spelling};
  const auto event = parse_event(spelling);
  return event && event->terms.empty() ? event->alias : std::string{spelling};
}

class EventReader {
 public:
  EventReader(const JsonRecord& record, CatalogEvent& entry)
      : record_(record), entry_(entry), event_(entry.event) {}

  void read() {
    check_keys();
    const std::string counter = to_lower(record_["Counter"]);
    const std::string type = to_lower(record_["CounterType"]);
    const bool core = event_.pmu.starts_with("cpu");
    if (!record_["ConfigCode"].empty()) {
      event_.terms = {{"config", number("ConfigCode")}};
    } else if (!record_["NodeType"].empty()) {
      event_.terms = {{"type", number("NodeType")}, {"eventid", number("EventidCode")}};
    } else if (event_.pmu.find("_free_running") != std::string::npos) {
      read_code();
    } else if (type == "freerun" || (!core && is_named_free_running())) {
      read_free_running();
    } else if (!core && (counter == "fixed" || type == "fixed")) {
      event_.terms = {{"event", kUncoreFixedCode}};
    } else if (core && is_on_a_fixed_counter(counter)) {
      read_fixed(counter);
    } else if (core && record_["EventCode"].empty() && record_["UMask"].empty()) {
      fail(record_["ArchStdEvent"].empty()
               ? "it has neither an EventCode nor a UMask"
               : "its ArchStdEvent is in none of the files at the top of Linux's arm64 folder");
    } else {
      read_code();
      read_extra_register();
      read_filter();
      if (!counter.starts_with("fixed")) read_counters(counter);
    }
    read_scale();
  }

 private:
  void fail(const std::string& cause, Reason reason = Reason::kInvalid) {
    if (!entry_.fault) entry_.fault = Error{reason, cause};
  }

  /// Left unread, a misspelt key would make it another event.
  void check_keys() {
    for (const auto& [key, text] : record_.fields) {
      if (is_known_key(key) || trim(text).empty() || parse_unsigned(text) == 0U) continue;
      // Beside the key that it resembles, it is the user's own and no misspelling.
      if (const auto meant = key_meant_by(key); meant && record_[*meant].empty())
        fail(fmt::format("unknown key '{:.40}'; did you mean '{}'?", printable(key), *meant));
    }
  }

  /// Some releases of Linux leave out CounterType, and the code 0 would count another event.
  bool is_named_free_running() {
    return to_lower(event_.name).ends_with("_freerun") && number("EventCode") == 0;
  }

  /// A file says so in words, or by a counter from 32 up. Some releases of Linux name no counter,
  /// and leave only a made-up umask without a code.
  bool is_on_a_fixed_counter(const std::string& counter) {
    constexpr std::uint64_t kFixedCounters = 4;
    constexpr std::uint64_t kOldestMadeUpCode = 0x0a;
    if (const auto code = number("EventCode"); code != 0) {
      return code == kOldestMadeUpCode && counter.starts_with("fixed");
    }
    if (!counter.empty()) {
      return counter.starts_with("fixed") || parse_unsigned(counter) >= kFirstFixedCounter;
    }
    const std::uint64_t umask = number("UMask");
    return record_["EventCode"].empty() && umask > 0 && umask <= kFixedCounters;
  }

  /// Of a list, the first.
  std::uint64_t number(std::string_view field) {
    const auto text = record_[field];
    if (text.empty() || text == "0") return 0;
    const auto value = parse_unsigned(text.substr(0, text.find(',')));
    if (!value && !is_blank(to_lower(text))) {
      fail(fmt::format("{} '{:.40}' is not a decimal or 0x number", field, printable(text)));
    }
    return value.value_or(0);
  }

  /// The field moved up by `bits`.
  std::uint64_t shifted(std::string_view field, int bits) {
    const std::uint64_t value = number(field);
    if (value >> (64 - bits) != 0) fail(fmt::format("{} is too large", field));
    return value << bits;
  }

  void add(std::string_view term, std::uint64_t value) {
    if (value != 0) event_.terms.push_back({std::string{term}, value});
  }

  void read_plain_fields() {
    for (const auto& [field, term] : kPlainFields) add(term, number(field));
  }

  void read_code() {
    event_.terms.push_back({"event", number("EventCode") | shifted("ExtSel", 8)});
    std::uint64_t umask = number("UMask");
    if (number("PortMask") != 0 || number("FCMask") != 0) {
      umask &= 0xff;  // The rest, like UMaskExt, repeats those two.
    } else if (event_.pmu == "uncore_iio" && umask <= 0xff) {
      add("config", shifted("UMaskExt", 32));  // Here it is those two, under another name.
    } else if (umask <= 0xff) {
      umask |= shifted("UMaskExt", 8);  // A longer UMask has it merged in already.
    }
    add("umask", umask);
    read_plain_fields();
  }

  /// The files give fixed counters made-up codes. Where an architectural code counts the same we
  /// use that, so that a general counter can stand in when the fixed one is taken.
  void read_fixed(const std::string& counter) {
    std::uint64_t code = number("UMask");
    // Files without made-up codes number their fixed counters from 1.
    if (code == 0 && counter.starts_with("fixed")) {
      code = parse_unsigned(counter.substr(counter.size() - 1)).value_or(0);
    }
    // The precise flavour of the instruction count has only the made-up code.
    const bool precise = to_lower(event_.name).ends_with(".prec_dist");
    if (code == 0) fail("it is for a fixed counter, but does not say which");
    if (code == 1 && !precise) {
      event_.terms = {{"event", 0xc0}};
    } else if (code == 2) {
      event_.terms = {{"event", 0x3c}};
    } else {
      event_.terms = {{"event", 0}, {"umask", code}};
    }
    read_plain_fields();
  }

  /// Intel gives free-running counters no code, so only the name tells what they count.
  void read_free_running() {
    const std::string name = to_lower(event_.name);
    const auto part = name.find(".part");
    const auto port =
        part == std::string::npos ? std::nullopt : parse_unsigned(name.substr(part + 5, 1));
    std::uint64_t umask = 0x10;
    if (port && contains(name, "bandwidth_in.")) {
      umask = 0x20 + *port;
    } else if (port && contains(name, "bandwidth_out.")) {
      umask = 0x30 + *port;
    } else if (!contains(name, "clockticks")) {
      fail("the kernel's code for this free-running counter is not known", Reason::kNotSupported);
    }
    event_.pmu += "_free_running";
    event_.terms = {{"event", kUncoreFixedCode}, {"umask", umask}};
  }

  void read_extra_register() {
    const std::uint64_t index = number("MSRIndex");
    const std::uint64_t value = number("MSRValue");
    if (index == 0x1a6 || index == 0x1a7) {
      add("offcore_rsp", value);
    } else if (index == 0x3f6) {
      add("ldlat", value);
    } else if (index == 0x3f7) {
      add("frontend", value);
    } else if (index != 0 && value != 0) {
      fail(fmt::format("it needs the register {:#x}, which is not supported", index),
           Reason::kNotSupported);
    }
  }

  /// Linux's filter is a list of terms. Intel's is prose, with a value beside it at times.
  void read_filter() {
    const std::string filter = to_lower(record_["Filter"]);
    if (contains(filter, "=")) {
      const auto terms = parse_terms(filter);
      if (!terms) return fail("Filter: " + terms.error().message);
      event_.terms.insert(event_.terms.end(), terms->begin(), terms->end());
    } else if (filter == "filter1") {
      add("config1", shifted("FILTER_VALUE", 32));
    } else if (number("FILTER_VALUE") != 0) {
      fail("FILTER_VALUE is understood only with the Filter 'Filter1'", Reason::kNotSupported);
    } else if (std::ranges::any_of(kUnreachableFilters,
                                   [&](auto name) { return contains(filter, name); })) {
      fail(fmt::format("it needs the filter {:.80}, which the driver cannot set",
                       printable(record_["Filter"])),
           Reason::kNotSupported);
    }
  }

  void read_counters(const std::string& list) {
    if (is_blank(list)) return;
    for (const auto item : split(list, ',')) {
      const auto counter = parse_unsigned(item);
      if (!counter) {
        return fail(fmt::format("Counter '{:.40}' is not a list of numbers", printable(list)));
      }
      if (*counter < kFirstFixedCounter) event_.counters |= 1U << *counter;
    }
  }

  void read_scale() {
    const auto scale = parse_scale_unit(record_["ScaleUnit"]);
    if (!scale) return fail(scale.error().message);
    event_.scale = scale->scale;
    event_.unit = scale->unit;
  }

  const JsonRecord& record_;
  CatalogEvent& entry_;
  Event& event_;
};

}  // namespace

CatalogEvent read_event_record(const JsonRecord& record, std::string_view core_pmu) {
  CatalogEvent entry{.spelling = std::string{record["EventName"]}};
  entry.event.name = plain_name(entry.spelling);
  entry.event.pmu = pmu_of(record["Unit"], core_pmu);
  const auto brief = record["BriefDescription"];
  entry.event.description = brief.empty() ? record["PublicDescription"] : brief;
  EventReader{record, entry}.read();
  return entry;
}

Result<ScaleUnit> parse_scale_unit(std::string_view text) {
  if (text.empty()) return ScaleUnit{};
  double scale = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), scale);
  const std::string_view unit = trim({end, text.end()});
  if (problem != std::errc{} || !std::isfinite(scale) || scale <= 0 || unit.starts_with(',')) {
    return invalid(
        fmt::format("ScaleUnit '{:.40}' is not a positive number and a unit", printable(text)));
  }
  return ScaleUnit{scale, std::string{unit}};
}

}  // namespace pmu
