#include "daemon/top/screen.h"

#include <gmock/gmock.h>

#include <cmath>

#include "daemon/figures/figure_text.h"
#include "daemon/figures/figures_json.h"

namespace pmu::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Overview machine_with(int sockets) {
  Overview overview{.processor = "Xeon"};
  for (int i = 0; i <= sockets; ++i) {
    const std::string name = std::to_string(i);
    overview.places.push_back(
        {i < sockets ? "socket" : "machine",
         name,
         i < sockets ? "Socket " + name : "Machine",
         "",
         {{"ipc", "", "", 1.25, "core", 0.5},
          {"memory", "", "B/s", 38.2e9},
          {"share", "", "share", 0.5},
          {"latency", "", "s", std::nan(""), "cache", 1, "no such counter", "buy one"}}});
  }
  for (int i = 0; i < 40; ++i) {
    overview.places.push_back({"workload",
                               "",
                               "ジョブ-" + std::string(i, 'x') + "-" + std::to_string(i),
                               "",
                               {{"cpus", "", "", 40.0 - i}, {"ipc", "", "", 1.0 * i}}});
  }
  return overview;
}

std::string shown(Screen& screen) { return plain_text(screen.draw(80, 24, "03:12:00")); }

TEST(Screen, FillsAnyTerminalAndNoMore) {
  for (const int sockets : {1, 2, 8}) {
    Screen screen{"node", true};
    screen.update(machine_with(sockets));
    for (std::size_t view = 0; view < kViews.size(); ++view) {
      screen.choose_view(view);
      for (const auto& [width, height] : {std::pair{1, 1}, {20, 5}, {80, 24}, {200, 60}}) {
        const Lines lines = screen.draw(width, height, "03:12:00");
        EXPECT_EQ(lines.size(), height);
        for (const Line& line : lines) EXPECT_LE(width_of(plain_text({line})), width + 1);
      }
    }
  }
}

TEST(Screen, MarksEstimatesAndSaysWhyAFigureIsMissing) {
  Screen screen{"node", true};
  screen.update(machine_with(2));
  EXPECT_THAT(shown(screen), ContainsRegex("Socket 1 +~1.25"));
  EXPECT_THAT(shown(screen), ContainsRegex("Machine +38.2 GB/s +50% .* -\n"));
  EXPECT_THAT(shown(screen), HasSubstr("Latency: no such counter; buy one"));
}

TEST(Screen, SortsAndScrollsTheWorkloadsBelowTheSockets) {
  Screen screen{"node", true};
  screen.update(machine_with(2));
  EXPECT_THAT(shown(screen), ContainsRegex("Workload\n +40.00 +0.00"));
  screen.sort_by_next_column();
  EXPECT_THAT(shown(screen), ContainsRegex("v IPC.*Workload\n +1.00 +39.00"));
  screen.scroll(1000);
  EXPECT_THAT(shown(screen), ContainsRegex("Socket 0.*40.00 +0.00[^\n]*\n1 Workloads"));
}

TEST(Screen, ShowsNoOldFigureAfterAFailureAndLeavesAGap) {
  Screen screen{"node", false};
  screen.update(machine_with(1));
  screen.update(invalid("it is gone"));
  EXPECT_THAT(shown(screen), AllOf(HasSubstr("No figures: it is gone"), Not(HasSubstr("GB/s"))));
  screen.update(machine_with(1));
  EXPECT_THAT(shown(screen), HasSubstr(" # # "));
}

TEST(Overview, SurvivesItsJsonAndCannotDriveATerminal) {
  const std::string json = to_json(machine_with(2));
  EXPECT_EQ(to_json(*parse_overview(json)), json);
  EXPECT_EQ(parse_overview(R"({"places": [{"title": "a\u001b[2Jb"}]})")->places.at(0).title,
            "a [2Jb");
  EXPECT_FALSE(parse_overview(R"({"status": "ok"})"));
}

TEST(FigureText, NeverRoundsUpToAThousand) {
  EXPECT_EQ(format_figure(999.96e6, "B/s"), "1.00 GB/s");
  EXPECT_EQ(format_figure(999.9e6, "B/s"), "999.9 MB/s");
}

}  // namespace
}  // namespace pmu::test
