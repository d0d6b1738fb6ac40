#include "daemon/commands/stat_table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "collectors/base/text.h"
#include "collectors/formats/catalog_files.h"

namespace pmu::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

StatRow on(int socket, const std::string& name, double value) {
  return {name, "", {{"socket", std::to_string(socket)}}, value};
}

TEST(StatTable, HasATotalOnlyWhereOneIsTrue) {
  const RowStyle count{.is_count = true, .adds_up = true};
  StatTable table{RowStyles{{"instructions", count}, {"cycles", count}, {"lost", count}}};
  const std::string text =
      table.format("now",
                   {on(0, "instructions", 300.4), on(1, "instructions", 100), on(0, "cycles", 100),
                    on(1, "cycles", 400), on(0, "ratio", 0.5), on(1, "ratio", 0.25),
                    on(0, "lost", 1), on(1, "lost", std::nan(""))},
                   80);
  EXPECT_EQ(text,
            "now                     socket 0  socket 1  total\n"
            "instructions                 300       100    400\n"
            "cycles                       100       400    500\n"
            "instructions per cycle      3.00      0.25  0.801\n"
            "ratio                        0.5      0.25\n"
            "lost                           1         -      -\n\n");
}

TEST(StatTable, DropsARowOnlyWhileItHasNeverHadAValue) {
  StatTable table{RowStyles{}};
  const double none = std::nan("");
  EXPECT_THAT(table.format("", {on(0, "once", 1), on(0, "never", none)}, 0),
              Not(HasSubstr("never")));
  EXPECT_THAT(table.format("", {on(0, "once", none), on(0, "never", none)}, 0),
              ContainsRegex("once +-\n"));
}

TEST(StatTable, GivesEachCpuAColumnAndStaysWithinTheTerminal) {
  const std::string name =
      "a metric whose name goes on for far longer than the terminal has room for";
  std::vector<StatRow> rows;
  rows.reserve(30);
  for (int cpu = 0; cpu < 30; ++cpu)
    rows.push_back({name, "", {{"socket", "0"}, {"cpu", std::to_string(cpu)}}, 2.0 * cpu});
  StatTable table{RowStyles{{name, {.is_count = true, .adds_up = true}}}};
  const std::string text = table.format("now", rows, 60);
  for (const auto line : split(text, '\n')) EXPECT_LE(line.size(), 60) << line;
  EXPECT_THAT(text, HasSubstr("CPU 29"));
  EXPECT_THAT(table.format("now", rows, 0),
              ContainsRegex("sum +least +most +mean\n.* 870 +0 +58 +29\n"));
}

std::string tree_of(const char* json, const std::vector<StatRow>& rows) {
  Catalog catalog;
  EXPECT_TRUE(read_catalog_json(json, "file", catalog));
  SetContents contents;
  for (const auto& metric : catalog.metrics())
    contents.entries.push_back({.title = metric.name, .scale = metric.scale, .metric = &metric});
  RowStyles styles;
  add_styles(contents, catalog, styles);
  return StatTable{styles}.format("", rows, 0);
}

TEST(StatTable, PrintsTopDownAsATreeFromLinuxsFilesAndIntels) {
  constexpr const char* kLinux = R"([
    {"MetricName": "Mem", "MetricExpr": "1", "MetricGroup": "TopdownL2;Back_group", "ScaleUnit": "100%",
     "MetricThreshold": "Mem > 0.2 & Back > 0.2"},
    {"MetricName": "Back", "MetricExpr": "1", "ScaleUnit": "100%", "MetricThreshold": "Back > 0.2"}])";
  constexpr const char* kIntel = R"json({"Metrics": [
    {"MetricName": "Mem", "Formula": "1", "ParentCategory": "Back", "Threshold": {"Formula": "( a > 20 ) & ( b > 20 )",
     "ThresholdMetrics": [{"Alias": "a", "Value": "metric_TMA_..Mem(%)"}, {"Alias": "b", "Value": "metric_TMA_Back(%)"}]}},
    {"MetricName": "Back", "Formula": "1", "Threshold": {"Formula": "a > 20",
     "ThresholdMetrics": [{"Alias": "a", "Value": "metric_TMA_Back(%)"}]}}]})json";
  for (const char* json : {kLinux, kIntel}) {
    EXPECT_THAT(
        tree_of(json, {on(0, "Mem", 25), on(1, "Mem", 25), on(0, "Back", 40), on(1, "Back", 15)}),
        ContainsRegex("\nBack +40.00 <== +15.00\n  Mem +25.00 <== +25.00\n"));
  }
}

}  // namespace
}  // namespace pmu::test
