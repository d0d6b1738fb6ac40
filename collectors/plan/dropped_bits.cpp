#include "collectors/plan/dropped_bits.h"

#include <algorithm>
#include <string_view>

// The rules are those of the *_hw_config and *_enable_event functions in Linux's
// arch/x86/events/intel/uncore_snbep.c. They go by the terms' names, which only the generations
// that have such a filter use.

namespace pmu {
namespace {

constexpr std::uint64_t kCacheLookup = 0x34;

bool is_among(const auto& value, const auto& values) {
  return std::ranges::find(values, value) != values.end();
}

bool is_request_filter(std::string_view term) {
  constexpr std::array<std::string_view, 9> kTerms = {
      "filter_opc0", "filter_opc1",   "filter_rem",  "filter_loc",   "filter_nm",
      "filter_nc",   "filter_not_nm", "filter_isoc", "filter_all_op"};
  return is_among(term, kTerms);
}

bool uses_state_filter(std::uint64_t config) {
  constexpr std::array<std::uint64_t, 8> kUmasks = {0x03, 0x05, 0x09, 0x11, 0x21, 0x31, 0x41, 0x91};
  return (config & 0xff) == kCacheLookup && is_among(config >> 8 & 0xff, kUmasks);
}

bool takes_effect(std::string_view term, std::uint64_t config, const Pmu& pmu) {
  const std::uint64_t code = config & 0xff;
  const std::uint64_t umask = config >> 8 & 0xff;
  const bool request_table = code == 0x35 || code == 0x36;
  if (term == "filter_tid") {
    const auto& formats = pmu.format->terms;
    const auto enable = formats.find("tid_en");
    return enable == formats.end() || (config & enable->second.mask) != 0;
  }
  // The kernel gives this one bit a range that covers half the register.
  if (term == "occ_edge") return false;
  if (term == "filter_state") return uses_state_filter(config);
  if (term == "filter_nid") return (umask & 0x40) != 0;
  if (term == "filter_opc" || term == "filter_c6") return request_table && (umask & 1) != 0;
  if (is_request_filter(term)) return request_table;
  if (term.starts_with("filter_band") && term.size() == 12) {
    // The driver's mask is right only for the first band.
    const auto band = static_cast<std::uint64_t>(term.back() - '0');
    return code == 0x0b + band && (band == 0 || pmu.access == Access::kDirect);
  }
  if (term.starts_with("match") || term.starts_with("mask")) return code == 0x38;
  return true;
}

/// The generations before the discovery table, which alone have the thread filter's switch there.
bool is_an_early_mesh_slice(const Pmu& pmu) {
  const auto enable = pmu.format->terms.find("tid_en");
  return pmu.family == "uncore_cha" && enable != pmu.format->terms.end() &&
         enable->second.mask == 1 << 19;
}

}  // namespace

bool loses_upper_half(const Encoding& encoding, const Pmu& pmu, const Machine& machine) {
  constexpr std::array<std::string_view, 5> kInMemorySpace = {
      "uncore_imc", "uncore_hbm", "uncore_cxlcm", "uncore_cxldp", "uncore_b2cxl"};
  if (pmu.access != Access::kPerf || encoding.config[0] >> 32 == 0) return false;
  if (is_among(pmu.family, kInMemorySpace)) return true;
  return (pmu.family == "uncore_m2m" || pmu.family == "uncore_upi") &&
         std::ranges::any_of(machine.pmus, is_an_early_mesh_slice);
}

std::array<std::uint64_t, 4> dropped_bits(const Encoding& encoding, const Pmu& pmu) {
  const auto& formats = pmu.format->terms;
  // Other drivers take their words whole, or refuse what they do not know.
  const bool uncore = pmu.family.starts_with("uncore_");
  const bool masks = uncore || pmu.family == "cpu" || pmu.family.starts_with("amd_");
  if (!masks || formats.empty()) return {};

  auto dropped = encoding.config;
  for (const auto& [term, field] : formats) {
    if (!uncore || takes_effect(term, encoding.config[0], pmu)) {
      dropped.at(field.word) &= ~field.mask;
    }
  }
  // The power unit's sysfs formats claim a whole umask and threshold. It has two bits and five.
  constexpr std::uint64_t kNotInPowerUnit = 0x20003f00;
  if (formats.contains("occ_invert")) dropped[0] |= encoding.config[0] & kNotInPowerUnit;
  return dropped;
}

bool selects_no_state(const Encoding& encoding, const Pmu& pmu) {
  const auto state = pmu.format->terms.find("filter_state");
  return state != pmu.format->terms.end() && (encoding.config[0] & 0xff) == kCacheLookup &&
         (encoding.config.at(state->second.word) & state->second.mask) == 0;
}

}  // namespace pmu
