// bpf_maps CPUS loads the cgroups' BPF program as for that many CPUs, and prints the bytes that the
// kernel says its maps and programs take.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "collectors/opener/bpf/bpf_accounts.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const auto cpus = static_cast<std::uint32_t>(std::stoul(argv[1]));
  const auto accounts = pmu::open_bpf_accounts({.columns = 4, .cpus = cpus});
  if (!accounts) return 1;
  // The kernel sizes two small maps by the CPUs that really exist.
  constexpr std::uint64_t kMoreForEachCpu = 1024;
  std::uint64_t bytes = cpus * kMoreForEachCpu;
  for (const auto& descriptor : std::filesystem::directory_iterator{"/proc/self/fdinfo"}) {
    std::ifstream info{descriptor.path()};
    for (std::string word; info >> word;) {
      if (word == "memlock:" && info >> word) bytes += std::stoull(word);
    }
  }
  std::cout << bytes << '\n';
  return 0;
}
