#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "collectors/host/host.h"

namespace pmu {

/// Tells cheaply whether the machine has changed in a way that matters to a plan.
class HardwareWatch {
 public:
  explicit HardwareWatch(Host& host) : host_(host) {}

  /// Text that changes with the CPUs, the devices, and the kernel's settings for counting.
  std::string look(bool with_direct_access);

 private:
  /// It stays open, since opening costs several times what reading does.
  struct WatchedNumber {
    const char* path;
    std::shared_ptr<NumberFile> file;

    std::optional<std::int64_t> read(Host& host);
  };

  Host& host_;
  WatchedNumber uevents_{"/sys/kernel/uevent_seqnum"};
  WatchedNumber paranoia_{"/proc/sys/kernel/perf_event_paranoid"};
  WatchedNumber watchdog_{"/proc/sys/kernel/nmi_watchdog"};
  std::optional<std::int64_t> listed_at_;  // The count of uevents when `devices_` was taken.
  std::string devices_;
};

}  // namespace pmu
