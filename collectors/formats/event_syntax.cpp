#include "collectors/formats/event_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "collectors/base/text.h"

namespace pmu {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_name(std::string_view text) {
  return !text.empty() && to_lower(text).find_first_not_of(
                              "abcdefghijklmnopqrstuvwxyz0123456789_.-") == std::string::npos;
}

/// Without a digit it is a word: "read" is an alias, not the code 0xead.
std::optional<std::uint64_t> raw_code(std::string_view text) {
  if (!text.starts_with('r') || std::ranges::none_of(text, is_digit)) return std::nullopt;
  text.remove_prefix(text.starts_with("r0x") ? 3 : 1);
  return parse_unsigned(fmt::format("0x{}", text));
}

Result<Term> parse_term(std::string_view text) {
  const auto parts = split(text, '=');
  if (parts.size() > 2 || !is_name(parts[0])) {
    return invalid(fmt::format("'{}' is not of the form term=value", printable(text)));
  }
  const auto value = parts.size() == 1 ? 1 : parse_unsigned(parts[1]);
  if (!value) {
    return invalid(fmt::format("the value of '{}' is not a decimal or 0x number of at most 64 bits",
                               printable(text)));
  }
  return Term{to_lower(parts[0]), *value};
}

/// Intel writes a counter mask, edge, invert and umask as one letter and a number, and libpfm4 with
/// "=" between them.
std::optional<Term> intel_term(const std::string& suffix) {
  static const std::map<std::string, std::string> kTerms = {{"c", "cmask"},
                                                            {"e", "edge"},
                                                            {"i", "inv"},
                                                            {"u", "umask"},
                                                            {"eq", "eq"},
                                                            {"c=", "cmask"},
                                                            {"e=", "edge"},
                                                            {"i=", "inv"},
                                                            {"t=", "any"},
                                                            {"ldlat=", "ldlat"},
                                                            {"opc=", "filter_opc"},
                                                            {"tid=", "filter_tid"},
                                                            {"filter1=", "config1"},
                                                            {"ocr_msr_val=", "offcore_rsp"}};
  for (const auto& [prefix, term] : kTerms) {
    if (!suffix.starts_with(prefix)) continue;
    const auto value = parse_unsigned(suffix.substr(prefix.size()));
    if (!value) continue;
    if (term != "config1") return Term{term, *value};
    // The second filter register is the upper half of config1.
    if (*value >> 32 == 0) return Term{term, *value << 32};
  }
  return std::nullopt;
}

/// Telegraf writes "config1=0x10001k". This adds the term, and leaves the modifiers after it.
Result<std::string> take_config_word(const std::string& suffix, Event& event) {
  const std::size_t end = suffix.find_last_not_of("ukp") + 1;
  auto term = parse_term(suffix.substr(0, end));
  if (!term) return term.error();
  event.terms.push_back(*std::move(term));
  return suffix.substr(end);
}

/// libpfm4 writes "EVENT:UMASK" for the vendor's "EVENT.UMASK".
bool is_umask_name(std::string_view written, const Event& event) {
  return event.pmu.empty() && event.alias.find('.') == std::string::npos && written.size() > 1 &&
         written.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos &&
         written.find_first_not_of("DGHIPRSW") != std::string::npos;
}

Result<void> apply_suffixes(std::string_view suffixes, Event& event) {
  bool user = false;
  bool kernel = false;
  for (const auto written : split(suffixes, ':')) {
    std::string suffix = to_lower(written);
    if (suffix.starts_with("config") && suffix.find('=') != std::string::npos) {
      auto modifiers = take_config_word(suffix, event);
      if (!modifiers) return modifiers.error();
      if (modifiers->empty()) continue;
      suffix = *std::move(modifiers);
    }
    if (suffix == "user" || suffix == "u=1" || suffix == "k=0") {
      user = true;
    } else if (suffix == "sup" || suffix == "k=1" || suffix == "u=0") {
      kernel = true;
    } else if (suffix == "h=0" || suffix == "intx=0" || suffix == "intxcp=0") {
      continue;  // libpfm4 spells its defaults out.
    } else if (suffix == "one_unit") {
      event.boxes = BoxChoice::kOnePerSeries;
    } else if (suffix.starts_with("request=") || suffix.starts_with("response=")) {
      event.alias += fmt::format(".{}", written.substr(written.find('=') + 1));
    } else if (const auto term = intel_term(suffix)) {
      event.terms.push_back(*term);
    } else if (!suffix.empty() && suffix.find_first_not_of("ukpw") == std::string::npos) {
      // Precision (p) is for sampling, and a weak group (W) for perf's scheduler: no count changes.
      user = user || suffix.find('u') != std::string::npos;
      kernel = kernel || suffix.find('k') != std::string::npos;
    } else if (is_umask_name(written, event)) {
      event.alias += fmt::format(".{}", written);
    } else {
      return invalid(
          fmt::format("the modifier '{}' is not supported (u and k are)", printable(written)));
    }
  }
  if (user || kernel) {
    event.count_user = user;
    event.count_kernel = kernel;
  }
  return {};
}

Result<void> apply_items(std::string_view items, Event& event) {
  bool first = true;
  for (const auto item : split(items, ',')) {
    const bool may_be_alias = std::exchange(first, false);
    if (item.starts_with("name=")) {
      auto name = item.substr(5);
      if (name.size() > 2 && name.front() == '\'' && name.back() == '\'') {
        name = name.substr(1, name.size() - 2);
      }
      if (name.empty()) return invalid("name= is empty");
      event.name = name;
    } else if (const auto code = raw_code(item)) {
      event.terms.push_back({"config", *code});
    } else if (may_be_alias && is_name(item)) {
      event.alias = item;
    } else {
      const auto term = parse_term(item);
      if (!term) return term.error();
      if (term->name != "period") event.terms.push_back(*term);
    }
  }
  return {};
}

Result<void> read_event(std::string_view text, Event& event) {
  const auto parts = split(text, '/');
  if (parts.size() == 3) {
    if (!is_name(parts[0])) return invalid("expected a PMU's name before the first '/'");
    if (parts[1].empty()) return invalid("there is nothing between the slashes");
    event.pmu = parts[0];
    if (auto done = apply_items(parts[1], event); !done || parts[2].empty()) return done;
    return apply_suffixes(parts[2].substr(parts[2].starts_with(':') ? 1 : 0), event);
  }
  if (parts.size() != 1) return invalid("expected two slashes, as in pmu/term=value/");

  if (const auto model = text.find("::"); model != std::string_view::npos) {
    // libpfm4 names the processor's model first, or else one instance of an uncore PMU.
    if (text.substr(0, model).find("_unc") != std::string_view::npos)
      return invalid("write an uncore PMU as perf does, such as uncore_cha_0/EVENT.UMASK/");
    text.remove_prefix(model + 2);
  }
  const auto colon = text.find(':');
  const auto name = text.substr(0, colon);
  if (const auto code = raw_code(name)) {
    event.pmu = "cpu";
    event.terms.push_back({"config", *code});
  } else if (is_name(name)) {
    event.alias = name;
  } else {
    return invalid("expected a name, a raw code such as r1a8, or pmu/term=value/");
  }
  if (colon == std::string_view::npos) return {};
  return apply_suffixes(text.substr(colon + 1), event);
}

}  // namespace

Result<Event> parse_event(std::string_view text) {
  text = trim(text);
  if (text.size() > kEventSizeLimit) {
    return invalid(fmt::format("event '{}...' is longer than {} bytes",
                               printable(text.substr(0, 40)), kEventSizeLimit));
  }
  Event event{.name = std::string{text}};
  if (const auto done = read_event(text, event); !done) {
    return in_context(fmt::format("event '{}'", printable(text)), done.error());
  }
  return event;
}

Result<std::vector<Term>> parse_terms(std::string_view text) {
  std::vector<Term> terms;
  for (const auto item : split(text, ',')) {
    auto term = parse_term(item);
    if (!term) return term.error();
    terms.push_back(std::move(*term));
  }
  return terms;
}

std::vector<std::string> split_event_list(std::string_view text) {
  std::vector<std::string> events;
  bool between_slashes = false;
  std::size_t start = 0;
  std::size_t first_of_group = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i < text.size() && text[i] == '/') between_slashes = !between_slashes;
    if (i < text.size() && (text[i] != ',' || between_slashes)) continue;
    auto event = trim(text.substr(start, i - start));
    start = i + 1;
    if (event.starts_with('{')) {
      event.remove_prefix(1);
      first_of_group = events.size();
    }
    const auto brace = event.ends_with('}') ? event.size() - 1 : event.find("}:");
    events.emplace_back(trim(event.substr(0, brace)));
    if (brace == std::string_view::npos) continue;
    const auto modifiers = event.substr(brace + 1, kEventSizeLimit);
    for (; first_of_group < events.size(); ++first_of_group) events[first_of_group] += modifiers;
  }
  return events;
}

}  // namespace pmu
