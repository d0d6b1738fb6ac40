#include "collectors/host/known_loop.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdint>

#include "collectors/base/unique_fd.h"

namespace pmu {

Result<double> count_known_loop_here() {
  perf_event_attr attributes{};
  attributes.size = sizeof(attributes);
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.config = PERF_COUNT_HW_INSTRUCTIONS;
  attributes.exclude_kernel = 1;
  attributes.exclude_guest = 1;  // Beside a guest with a mediated PMU, nothing else opens.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  const UniqueFd event{static_cast<int>(
      ::syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC))};
  if (!event) return system_error(errno, "count this thread's instructions");

  // Each turn is at least an increment and a branch.
  constexpr int kTurns = 1'000'000;
  for (int turn = 0; turn < kTurns; ++turn) asm volatile("" : "+r"(turn));

  struct {
    std::uint64_t count, enabled, running;
  } record{};
  if (::read(event.get(), &record, sizeof(record)) != sizeof(record)) {
    return system_error(errno, "read this thread's instructions");
  }
  if (record.running != record.enabled) return Error{Reason::kBusy, "the counter was shared"};
  return static_cast<double>(record.count) / (2.0 * kTurns);
}

}  // namespace pmu
