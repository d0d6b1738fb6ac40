#include "collectors/plan/driver_rules.h"

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

bool is_for_event(const TermRule& rule, const Encoding& encoding) {
  return !rule.events || std::ranges::count(*rule.events, encoding.event_code()) > 0;
}

bool is_unset(const BitField& field, const Encoding& encoding) {
  return (encoding.config.at(field.word) & field.mask) == 0;
}

bool takes_effect(const TermRule& rule, const Encoding& encoding, const Pmu& pmu) {
  const auto needed = pmu.format->terms.find(rule.needs);
  if (needed != pmu.format->terms.end() && is_unset(needed->second, encoding)) return false;
  if (rule.direct_only && !pmu.is_direct()) return false;
  if (!rule.umasks.empty() && std::ranges::count(rule.umasks, encoding.umask()) == 0) return false;
  return is_for_event(rule, encoding) && (encoding.umask() & rule.umask_bits) == rule.umask_bits;
}

}  // namespace

Quirks quirks_of(const Pmu& pmu, const std::vector<QuirkRule>& rules) {
  Quirks all;
  for (const auto& [families, quirks] : rules) {
    if (!fits_pattern(families, pmu.family)) continue;
    all.clears_unknown_bits |= quirks.clears_unknown_bits;
    all.writes_lower_half |= quirks.writes_lower_half;
    all.reads_on_any_cpu |= quirks.reads_on_any_cpu;
    if (!quirks.offcore_events.empty()) all.offcore_events = quirks.offcore_events;
    if (!pmu.format) continue;
    for (const auto& [names, rule] : quirks.terms) {
      for (const auto& [term, field] : pmu.format->terms) {
        if (fits_pattern(names, term)) all.terms[term] = rule;
      }
    }
  }
  return all;
}

std::array<std::uint64_t, 4> dropped_bits(const Encoding& encoding, const Pmu& pmu) {
  if (!pmu.quirks.clears_unknown_bits || pmu.format->terms.empty()) return {};
  auto dropped = encoding.config;
  for (const auto& [term, field] : pmu.format->terms) {
    const auto rule = pmu.quirks.terms.find(term);
    if (rule == pmu.quirks.terms.end() || takes_effect(rule->second, encoding, pmu)) {
      dropped.at(field.word) &= ~field.mask;
    }
  }
  for (const auto& [term, rule] : pmu.quirks.terms)
    dropped[0] |= encoding.config[0] & rule.absent_bits;
  return dropped;
}

bool loses_upper_half(const Encoding& encoding, const Pmu& pmu) {
  return pmu.is_perf() && pmu.quirks.writes_lower_half && encoding.config[0] >> 32 != 0;
}

bool selects_no_state(const Encoding& encoding, const Pmu& pmu) {
  return std::ranges::any_of(pmu.quirks.terms, [&](const auto& entry) {
    const auto& [term, rule] = entry;
    return rule.selects_states && is_for_event(rule, encoding) &&
           is_unset(pmu.format->terms.at(term), encoding);
  });
}

void open_unset_filters(const Pmu& pmu, Encoding& encoding) {
  for (const auto& [term, rule] : pmu.quirks.terms) {
    const BitField& field = pmu.format->terms.at(term);
    if (rule.zero_means_all && is_unset(field, encoding))
      encoding.config.at(field.word) |= field.mask;
  }
}

}  // namespace pmu
