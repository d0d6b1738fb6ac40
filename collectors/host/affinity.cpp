#include "collectors/host/affinity.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>

namespace pmu {
namespace {

// A real-time task can keep a CPU from us for most of a second, and an interrupt never waits.
constexpr auto kLongestMove = std::chrono::milliseconds{250};
constexpr auto kRestAfterALongMove = std::chrono::minutes{10};

class CpuMask {
 public:
  /// It is empty if the kernel does not tell.
  static CpuMask of_thread(pid_t thread) {
    CpuMask mask;
    ::sched_getaffinity(thread, sizeof mask.sets_, mask.sets_.data());
    return mask;
  }

  CpuMask limited_to(std::span<const CpuId> cpus) const {
    CpuMask both;
    for (const CpuId cpu : cpus) {
      if (has(cpu.value)) both.add(cpu.value);
    }
    return both;
  }

  void add(int cpu) { CPU_SET_S(cpu, sizeof sets_, sets_.data()); }
  void remove(int cpu) { CPU_CLR_S(cpu, sizeof sets_, sets_.data()); }
  bool has(int cpu) const { return CPU_ISSET_S(cpu, sizeof sets_, sets_.data()); }
  int count() const { return CPU_COUNT_S(sizeof sets_, sets_.data()); }

  /// Returns once the calling thread runs on one of these CPUs. The kernel refuses an empty mask.
  bool confine_this_thread() const {
    return ::sched_setaffinity(0, sizeof sets_, sets_.data()) == 0;
  }

 private:
  // This is the highest NR_CPUS that Linux can be built with.
  static constexpr std::size_t kMostCpus = 8192;

  std::array<cpu_set_t, kMostCpus / CPU_SETSIZE> sets_{};
};

}  // namespace

void keep_off_cpus(const std::set<int>& cpus) {
  CpuMask allowed = CpuMask::of_thread(0);
  const int before = allowed.count();
  for (const int cpu : cpus) allowed.remove(cpu);
  // Setting it unchanged would keep us off the CPUs that come online later.
  if (allowed.count() < before) allowed.confine_this_thread();
}

void run_on_cpus(std::span<const CpuId> cpus, const std::function<void()>& work) {
  using std::chrono::steady_clock;
  thread_local const pid_t main_thread = ::getpid();
  thread_local const bool may_move = ::gettid() != main_thread;
  // It is shared, because the thread that waits in a move is soon replaced by another.
  static std::atomic<steady_clock::time_point> stay_until{};

  const auto started = steady_clock::now();
  const bool is_there = std::ranges::count(cpus, CpuId{::sched_getcpu()}) > 0;
  if (is_there || !may_move || started < stay_until.load()) return work();

  const CpuMask allowed = CpuMask::of_thread(main_thread);
  // Moves are off until this one ends, so that no other thread follows it to a hogged CPU.
  stay_until = started + kRestAfterALongMove;
  allowed.limited_to(cpus).confine_this_thread();
  if (steady_clock::now() - started < kLongestMove) stay_until = started;
  work();
  allowed.confine_this_thread();
}

bool run_only_on_cpus(std::span<const CpuId> cpus, const std::function<void()>& work) {
  const CpuMask before = CpuMask::of_thread(0);
  // To be on one of them is not enough, as the scheduler can move the thread at any moment.
  if (!CpuMask::of_thread(::getpid()).limited_to(cpus).confine_this_thread()) return false;
  work();
  before.confine_this_thread();
  return true;
}

}  // namespace pmu
