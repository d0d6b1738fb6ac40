// borrowed_reads PID SECONDS SAMPLED SCRAPED makes a daemon's reads and nothing else. It borrows
// two lists of the daemon's descriptors, such as 7,9,12. It reads the first once a second, and the
// second every SECONDS.

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "collectors/base/text.h"

namespace {

struct Borrowed {
  int descriptor;
  bool is_a_file;  // A group of counters has no position to read from.
};

std::array<char, 256> block;

std::vector<Borrowed> borrow(long process, const std::string& list) {
  std::vector<Borrowed> found;
  for (const auto number : pmu::split(list, ',')) {
    const auto descriptor =
        static_cast<int>(::syscall(SYS_pidfd_getfd, process, std::stoi(std::string{number}), 0));
    found.push_back({descriptor, ::pread(descriptor, block.data(), block.size(), 0) > 0});
  }
  return found;
}

bool read_all(const std::vector<Borrowed>& list) {
  for (const auto [descriptor, is_a_file] : list) {
    const ssize_t size = is_a_file ? ::pread(descriptor, block.data(), block.size(), 0)
                                   : ::read(descriptor, block.data(), block.size());
    if (size <= 0) return false;
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  const long process = ::syscall(SYS_pidfd_open, std::stoi(arguments.at(0)), 0);
  const int scrape_every = std::stoi(arguments.at(1));
  const auto sampled = borrow(process, arguments.at(2));
  const auto scraped = borrow(process, arguments.at(3));

  const auto start = std::chrono::steady_clock::now();
  for (int second = 1;; ++second) {
    std::this_thread::sleep_until(start + std::chrono::seconds{second});
    if (!read_all(sampled) || (second % scrape_every == 0 && !read_all(scraped))) return 1;
  }
}
