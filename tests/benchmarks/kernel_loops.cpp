// kernel_loops switches|faults [CGROUP CGROUP] answers each line of its input with the seconds that
// a batch of context switches or page faults takes on one CPU: the least of several batches, since
// noise only ever adds. One process gives all the answers, as its layout in memory affects them.
// Given two cgroups' folders, it runs in the first, and switches to a process in the second.

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>

namespace {

constexpr int kBatches = 20;
constexpr std::size_t kBatchSize = 1000;

void require(bool succeeded) {
  if (!succeeded) std::_Exit(1);
}

void join(const std::string& cgroup) {
  if (!cgroup.empty()) require((std::ofstream{cgroup + "/cgroup.procs"} << 0 << std::flush).good());
}

template <typename Batch>
void time_on_request(const Batch& batch) {
  for (std::string line; std::getline(std::cin, line);) {
    std::chrono::duration<double> least = std::chrono::hours{1};
    for (int i = 0; i < kBatches; ++i) {
      const auto start = std::chrono::steady_clock::now();
      batch();
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    std::cout << least.count() << '\n' << std::flush;
  }
}

void time_switches(const std::string& other_cgroup) {
  std::array<int, 2> there{};
  std::array<int, 2> back{};
  require(::pipe(there.data()) == 0 && ::pipe(back.data()) == 0);
  char byte = 0;
  if (::fork() == 0) {
    join(other_cgroup);
    ::close(there[1]);
    while (::read(there[0], &byte, 1) == 1) require(::write(back[1], &byte, 1) == 1);
    std::_Exit(0);
  }
  ::close(back[1]);
  time_on_request([&] {
    for (std::size_t i = 0; i < kBatchSize; ++i) {
      require(::write(there[1], &byte, 1) == 1 && ::read(back[0], &byte, 1) == 1);
    }
  });
  ::close(there[1]);
  ::wait(nullptr);
}

void time_faults() {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const std::size_t size = kBatchSize * page;
  void* memory = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED);
  ::madvise(memory, size, MADV_NOHUGEPAGE);
  time_on_request([&] {
    for (std::size_t i = 0; i < size; i += page) static_cast<volatile char*>(memory)[i] = 1;
    require(::madvise(memory, size, MADV_DONTNEED) == 0);
  });
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2 || argc == 4);
  if (argc == 4) join(argv[2]);
  cpu_set_t here{};
  CPU_SET(::sched_getcpu(), &here);
  require(::sched_setaffinity(0, sizeof here, &here) == 0);
  if (std::string_view{argv[1]} == "switches") {
    time_switches(argc == 4 ? argv[3] : "");
  } else {
    time_faults();
  }
  return 0;
}
