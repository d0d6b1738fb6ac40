#include "collectors/opener/guarded_opener.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/opener_client/channel.h"
#include "collectors/opener_client/lent_files.h"

namespace pmu {
namespace {

/// Their descriptors place probes in running code, or give a trace of it.
constexpr std::array kTracers = {"kprobe",    "uprobe", "intel_pt",
                                 "intel_bts", "cs_etm", "arm_spe_0"};

Error refusal(std::string_view what) {
  return {Reason::kNotSupported, printable(fmt::format("the opener does not open {}", what))};
}

}  // namespace

GuardedOpener::GuardedOpener(DescriptorOpener& opener, std::string sysfs)
    : opener_(opener), sysfs_(std::move(sysfs)) {}

Result<UniqueFd> GuardedOpener::open_file(const std::string& path, bool for_writing) {
  if (for_writing || !is_lent_file(sysfs_, path)) return refusal(path);
  return opener_.open_file(path, false);
}

// A driver that is loaded later gets a new type, so they are looked up each time.
bool GuardedOpener::only_counts(std::uint32_t perf_type) const {
  if (perf_type < PERF_TYPE_MAX) {
    return perf_type != PERF_TYPE_TRACEPOINT && perf_type != PERF_TYPE_BREAKPOINT;
  }
  return std::ranges::none_of(kTracers, [&](const char* name) {
    const auto type =
        read_bytes(fmt::format("{}/bus/event_source/devices/{}/type", sysfs_, name), 64);
    return type && parse_unsigned(*type) == perf_type;
  });
}

Result<std::vector<UniqueFd>> GuardedOpener::open_perf_group(const PerfGroupSpec& spec) {
  if (spec.counters.size() > Channel::kMostDescriptors) {
    return refusal(fmt::format("a group of more than {} events", Channel::kMostDescriptors));
  }
  if (!only_counts(spec.perf_type)) return refusal(spec.pmu + ", which does more than count");
  for (const CounterSpec& counter : spec.counters) {
    if (!only_counts(counter.perf_type))
      return refusal(counter.event + ", which does more than count");
  }
  if (spec.cgroup.empty()) return opener_.open_perf_group(spec);
  // Opening a device can have effects. With the slash, only a folder opens.
  if (spec.cgroup.find('\0') != std::string::npos) return refusal(spec.cgroup);
  PerfGroupSpec in_folder = spec;
  in_folder.cgroup += '/';
  return opener_.open_perf_group(in_folder);
}

}  // namespace pmu
