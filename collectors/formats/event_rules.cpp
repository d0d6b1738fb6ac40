#include "collectors/formats/event_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "collectors/base/text.h"
#include "collectors/formats/embedded.h"

namespace pmu {
namespace {

TermRule read_term_rule(const Yaml& yaml) {
  yaml.allow_keys({"names", "events", "umasks", "umask_bits", "needs", "direct_only",
                   "selects_states", "zero_means_all", "absent_bits"});
  TermRule rule{.umasks = read_numbers(yaml["umasks"]),
                .umask_bits = yaml["umask_bits"].small_integer(),
                .needs = yaml["needs"].text(),
                .direct_only = yaml["direct_only"].flag(),
                .selects_states = yaml["selects_states"].flag(),
                .zero_means_all = yaml["zero_means_all"].flag(),
                .absent_bits = yaml["absent_bits"].integer()};
  if (yaml["events"]) rule.events = read_numbers(yaml["events"]);
  return rule;
}

}  // namespace

std::vector<int> read_numbers(const Yaml& yaml) {
  constexpr std::uint64_t kLargest = 0xfff;
  std::vector<int> numbers;
  for (const auto& item : yaml.items()) {
    const std::string text = item.text();
    const auto ends = split(text, '-');
    const auto first = parse_unsigned(ends.front());
    const auto last = parse_unsigned(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last || *last > kLargest) {
      item.fail(
          fmt::format("'{}' is not a number, or a range such as 0x10-0x1f, up to 0xfff", text));
      continue;
    }
    for (auto number = *first; number <= *last; ++number)
      numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

std::map<std::uint64_t, std::uint32_t> read_restricted(const Yaml& yaml) {
  std::map<std::uint64_t, std::uint32_t> restricted;
  for (const auto& rule : yaml.items()) {
    rule.allow_keys({"events", "counters"});
    std::uint32_t mask = 0;
    for (const int counter : read_numbers(rule.required("counters"))) {
      if (counter < kMostCounters) {
        mask |= 1U << counter;
      } else {
        rule.fail("counters are numbered from 0 to 31");
      }
    }
    for (const int code : read_numbers(rule.required("events"))) restricted[code] = mask;
  }
  return restricted;
}

void read_quirks(const Yaml& yaml, std::vector<QuirkRule>& rules) {
  for (const Yaml& rule : yaml.items()) {
    rule.allow_keys({"families", "clears_unknown_bits", "writes_lower_half", "reads_on_any_cpu",
                     "offcore_events", "terms"});
    Quirks quirks{.clears_unknown_bits = rule["clears_unknown_bits"].flag(),
                  .writes_lower_half = rule["writes_lower_half"].flag(),
                  .reads_on_any_cpu = rule["reads_on_any_cpu"].flag(),
                  .offcore_events = read_numbers(rule["offcore_events"])};
    for (const Yaml& term : rule["terms"].items()) {
      const TermRule term_rule = read_term_rule(term);
      for (const auto& name : term.required("names").texts()) quirks.terms[name] = term_rule;
    }
    for (const auto& family : rule.required("families").texts()) rules.push_back({family, quirks});
  }
}

const std::vector<QuirkRule>& builtin_quirks() {
  static const std::vector<QuirkRule> rules = [] {
    const auto file = std::ranges::find(embedded_files(), "quirks/linux.yaml", &EmbeddedFile::path);
    const Yaml yaml = *Yaml::parse(file->text, std::string{file->path});
    std::vector<QuirkRule> read;
    read_quirks(yaml, read);
    if (!yaml.status()) throw std::logic_error{yaml.status().error().message};
    return read;
  }();
  return rules;
}

}  // namespace pmu
