// bare_reads CPU,CPU... GROUPSxSIZE... opens that many groups of software events on each CPU. For
// each line of its input it reads them all, does nothing with the counts, and answers with a line.

#include <linux/perf_event.h>

#include <array>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "collectors/base/text.h"
#include "collectors/host/descriptor_opener.h"

int main(int argc, char** argv) {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  const auto cpus = pmu::split(arguments.at(0), ',');
  std::vector<std::vector<pmu::UniqueFd>> groups;
  for (const std::string& shape : std::span{arguments}.subspan(1)) {
    const std::vector<pmu::CounterSpec> counters(std::stoul(shape.substr(shape.find('x') + 1)));
    for (int group = 0; group < std::stoi(shape); ++group) {
      for (const auto cpu : cpus) {
        auto opened =
            pmu::LocalOpener{}.open_perf_group({.perf_type = PERF_TYPE_SOFTWARE,
                                                .cpu = pmu::CpuId{std::stoi(std::string{cpu})},
                                                .counters = counters});
        if (!opened) return 1;
        groups.push_back(*std::move(opened));
      }
    }
  }

  std::array<std::uint64_t, 64> record{};
  for (std::string line; std::getline(std::cin, line);) {
    for (const auto& group : groups) {
      if (::read(group[0].get(), record.data(), sizeof record) <= 0) return 1;
    }
    std::cout << '\n' << std::flush;
  }
  return 0;
}
