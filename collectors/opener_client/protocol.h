#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/direct/counter_service.h"
#include "collectors/host/cgroup_accounts.h"
#include "collectors/opener_client/wire.h"

// All that the opener can be asked. Each request but kDrain gets one reply.
namespace pmu::wire {

enum class Call : std::uint8_t {
  kOpenFile,        ///< `name` is a path. The reply has a descriptor.
  kOpenPerfGroup,   ///< Of `perf`. The reply has a descriptor for each event.
  kSurvey,          ///< `name` is a register map. The reply has `units`.
  kOpen,            ///< Of `registers`. The reply has `group`.
  kRead,            ///< Of `group`. The reply has the times and `values`.
  kClose,           ///< Of `group`.
  kCountKnownLoop,  ///< The reply's one value is a level: the share of instructions counted.
  kOpenAccounts,  ///< Of `accounts`. The reply's socket then takes the next three, until it closes.
  kWatch,         ///< Of `cpus[0]`. A descriptor comes for each true entry of `has_event`.
  kDrain,         ///< Of `cpus`. Replies with `bookings` come until one has no usage.
  kNotice,        ///< The reply has `notice`.
};

struct Request {
  Call call = Call::kRead;
  direct::GroupId group = 0;
  std::string name;
  PerfGroupSpec perf;
  direct::GroupSpec registers;
  AccountsShape accounts;
  std::vector<CpuId> cpus;
  std::uint32_t first_counter = 0;
  std::vector<std::uint8_t> has_event;
};

struct Reply {
  std::optional<Error> error;
  direct::GroupId group = 0;
  Duration::rep enabled = 0;
  Duration::rep running = 0;
  std::vector<Value> values;
  std::vector<direct::FoundUnit> units;
  Bookings bookings;
  Notice notice;
};

template <>
struct Fields<Request> {
  static auto of(auto& x) {
    return std::tie(x.call, x.group, x.name, x.perf, x.registers, x.accounts, x.cpus,
                    x.first_counter, x.has_event);
  }
};

template <>
struct Fields<Reply> {
  static auto of(auto& x) {
    return std::tie(x.error, x.group, x.enabled, x.running, x.values, x.units, x.bookings.usage,
                    x.bookings.refused, x.notice.cgroup_changes, x.notice.needs_reading);
  }
};

template <>
struct Fields<PerfGroupSpec> {
  static auto of(auto& x) {
    return std::tie(x.pmu, x.perf_type, x.cpu.value, x.cgroup, x.counters, x.excludes_guests);
  }
};

template <>
struct Fields<direct::GroupSpec> {
  static auto of(auto& x) { return std::tie(x.address, x.counters); }
};

template <>
struct Fields<AccountsShape> {
  static auto of(auto& x) { return std::tie(x.columns, x.cpus, x.some_cgroup); }
};

template <>
struct Fields<CpuId> {
  static auto of(auto& x) { return std::tie(x.value); }
};

template <>
struct Fields<CgroupUsage> {
  static auto of(auto& x) { return std::tie(x.lineage, x.first_counter, x.nanoseconds, x.counts); }
};

template <>
struct Fields<CounterSpec> {
  static auto of(auto& x) {
    return std::tie(x.event, x.encoding, x.counters, x.cpu_clock, x.perf_type);
  }
};

template <>
struct Fields<Encoding> {
  static auto of(auto& x) {
    return std::tie(x.config[0], x.config[1], x.config[2], x.config[3], x.exclude_user,
                    x.exclude_kernel, x.generic_cache);
  }
};

template <>
struct Fields<Error> {
  static auto of(auto& x) { return std::tie(x.reason, x.message, x.fix, x.code, x.cause); }
};

template <>
struct Fields<Value> {
  static auto of(auto& x) { return std::tie(x.count, x.level, x.present); }
};

template <>
struct Fields<direct::FoundUnit> {
  static auto of(auto& x) { return std::tie(x.family, x.boxes, x.absent_events, x.fault); }
};

template <>
struct Fields<direct::FoundBox> {
  static auto of(auto& x) {
    return std::tie(x.address, x.pmu, x.socket, x.number, x.cpu.value, x.per_core, x.counters,
                    x.labels, x.root_bus);
  }
};

}  // namespace pmu::wire
