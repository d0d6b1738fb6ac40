#include "daemon/exposition/process_metrics.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>

namespace pmu {
namespace {

double value(const ProcessMetrics& process, std::string_view name) {
  const auto snapshot = process.read();
  for (std::size_t i = 0; i < snapshot->layout->size(); ++i) {
    if ((*snapshot->layout)[i].name == name) return snapshot->values.at(i);
  }
  ADD_FAILURE() << "no " << name;
  return 0;
}

TEST(ProcessMetrics, CountsDescriptors) {
  const ProcessMetrics process;
  const double before = value(process, "process_open_fds");
  const UniqueFd one_more{::open("/dev/null", O_RDONLY)};
  EXPECT_EQ(value(process, "process_open_fds"), before + 1);

  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  EXPECT_EQ(value(process, "process_max_fds"), limit.rlim_cur);
}

TEST(ProcessMetrics, GivesMemoryInBytes) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer keeps several bytes of its own for each one that is touched";
#endif
  constexpr std::size_t kSize = 64 << 20;
  const ProcessMetrics process;
  const double resident = value(process, "process_resident_memory_bytes");
  const double mapped = value(process, "process_virtual_memory_bytes");
  void* block = ::mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::fill_n(static_cast<char*>(block), kSize, 1);
  EXPECT_NEAR(value(process, "process_resident_memory_bytes") - resident, kSize, kSize / 4.0);
  EXPECT_NEAR(value(process, "process_virtual_memory_bytes") - mapped, kSize, kSize / 4.0);
  ::munmap(block, kSize);
}

TEST(ProcessMetrics, GivesTimesInSeconds) {
  const ProcessMetrics process;
  const auto now = static_cast<double>(std::time(nullptr));
  EXPECT_LT(value(process, "process_start_time_seconds"), now + 2);
  EXPECT_GT(value(process, "process_start_time_seconds"), now - 600);
  EXPECT_NEAR(value(process, "process_cpu_seconds_total"),
              static_cast<double>(std::clock()) / CLOCKS_PER_SEC, 0.1);
}

TEST(ProcessMetrics, KeepsItsLayout) {
  const ProcessMetrics process;
  EXPECT_EQ(process.read()->layout, process.read()->layout);
}

}  // namespace
}  // namespace pmu
