// filled_history FOLDER writes 48 hours of the defaults of a two-socket Ice Lake, under a load that
// changes each second. It ends at the present.

#include <random>

#include "daemon/history/history.h"

int main(int argc, char** argv) {
  using namespace pmu;
  using namespace std::chrono_literals;
  if (argc != 2) return 2;
  History history{[offset = time_of_day() - 48h] { return offset; }};
  history.configure({.path = argv[1]});

  struct Part {
    const char* collector;
    std::size_t series;
    double per_second;
    Snapshot snapshot;
  };
  std::vector<Part> parts{{"memory", 10, 1e11}, {"power", 6, 300}, {"throttling", 7, 1}};
  for (Part& part : parts) {
    Family family{.name = std::string{"pmu_"} + part.collector + "_total"};
    for (std::size_t i = 0; i < part.series; ++i) {
      family.series.push_back({{"socket", std::to_string(i % 2)},
                               {"numa_node", std::to_string(i % 2)},
                               {"kind", std::to_string(i / 2)}});
    }
    part.snapshot = {std::make_shared<const Layout>(Layout{family}),
                     std::vector<double>(part.series)};
  }

  std::mt19937 random{1};
  for (Duration now = 1s; now <= 48h; now += 1s) {
    for (Part& part : parts) {
      for (double& total : part.snapshot.values)
        total += std::uniform_real_distribution{0.0, part.per_second}(random);
      part.snapshot.read_at = now;
      history.add(part.collector, 1s, part.snapshot);
    }
    if (now % 1min != 0s) continue;
    history.archive()->save();
    history.archive()->for_each_block({}, {}, [](const Block& /*block*/) {});
  }
}
