#include "collectors/host/descriptor_opener.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>

#include "collectors/host/known_loop.h"

namespace pmu {
namespace {

// Headers before Linux 6.3 lack config3, which follows the fields that they have.
struct AttributesWithConfig3 {
  union {
    perf_event_attr fields;
    std::array<std::uint64_t, PERF_ATTR_SIZE_VER7 / sizeof(std::uint64_t) + 1> words{};
  };
};

AttributesWithConfig3 attributes_of(std::uint32_t type, const Encoding& encoding, bool leader) {
  AttributesWithConfig3 attributes;
  attributes.words.back() = encoding.config[3];
  perf_event_attr& fields = attributes.fields;
  fields.size = sizeof(attributes.words);
  fields.type = type;
  fields.config = encoding.config[0];
  fields.config1 = encoding.config[1];
  fields.config2 = encoding.config[2];
  fields.exclude_user = encoding.exclude_user;
  fields.exclude_kernel = encoding.exclude_kernel;
  fields.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  // Adding to a running group reschedules the whole PMU each time.
  fields.disabled = leader;
  return attributes;
}

}  // namespace

Result<UniqueFd> LocalOpener::open_file(const std::string& path, bool for_writing) {
  UniqueFd file{::open(path.c_str(), (for_writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC)};
  if (file) return file;
  const int code = errno;
  return system_error(code, "open " + path);
}

Result<std::vector<UniqueFd>> LocalOpener::open_perf_group(const PerfGroupSpec& spec) {
  UniqueFd cgroup;
  if (!spec.cgroup.empty()) {
    auto folder = open_file(spec.cgroup, false);
    if (!folder) return folder.error();
    cgroup = *std::move(folder);
  }
  const unsigned long flags = PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0);

  std::vector<UniqueFd> group;
  for (const auto& counter : spec.counters) {
    auto attributes =
        counter.cpu_clock
            ? attributes_of(PERF_TYPE_SOFTWARE, {{PERF_COUNT_SW_CPU_CLOCK}}, group.empty())
            : attributes_of(spec.perf_type, counter.encoding, group.empty());
    if (counter.perf_type != 0) attributes.fields.type = counter.perf_type;
    if (counter.encoding.generic_cache >= 0) {
      attributes.fields.type = PERF_TYPE_HW_CACHE;
      // With several kinds of core, the upper half of config says which one's PMU is meant.
      const std::uint64_t kind_of_core = spec.pmu.starts_with("cpu_") ? spec.perf_type : 0;
      attributes.fields.config = kind_of_core << 32 | counter.encoding.generic_cache;
    }
    attributes.fields.exclude_guest = spec.excludes_guests;
    const long fd = ::syscall(SYS_perf_event_open, &attributes, cgroup.get(), spec.cpu.value,
                              group.empty() ? -1 : group.front().get(), flags);
    if (const int code = errno; fd < 0) {
      return system_error(
          code, fmt::format("open {} on {}, CPU {}", counter.event, spec.pmu, spec.cpu.value));
    }
    group.emplace_back(static_cast<int>(fd));
  }
  if (group.empty()) return invalid("a group of no events");
  if (::ioctl(group.front().get(), PERF_EVENT_IOC_ENABLE, 0) != 0) {
    const int code = errno;
    return system_error(code, "enable the events of " + spec.pmu);
  }
  return group;
}

Result<double> LocalOpener::count_known_loop() { return count_known_loop_here(); }

Privileges LocalOpener::privileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  ::syscall(SYS_capget, &header, sets.data());
  const auto has = [&](int capability) {
    return (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability)) != 0;
  };
  return {.perfmon = has(CAP_PERFMON), .sys_admin = has(CAP_SYS_ADMIN)};
}

}  // namespace pmu
