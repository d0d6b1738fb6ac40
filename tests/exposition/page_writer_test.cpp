#include "daemon/exposition/page_writer.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <locale>
#include <set>

#include "collectors/base/text.h"

namespace pmu {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::shared_ptr<const Layout> shared(Layout layout) {
  return std::make_shared<const Layout>(std::move(layout));
}

std::shared_ptr<const Snapshot> snapshot(std::shared_ptr<const Layout> layout,
                                         std::vector<double> values) {
  return std::make_shared<const Snapshot>(Snapshot{std::move(layout), std::move(values)});
}

std::string page_of(PageWriter& writer, const Snapshots& snapshots) {
  std::string page = "left from before";
  writer.write(snapshots, page);
  return page;
}

std::string page_of(Layout layout, std::vector<double> values) {
  PageWriter writer;
  return page_of(writer, {snapshot(shared(std::move(layout)), std::move(values))});
}

Family counter(std::string name, const std::vector<std::string>& ids) {
  Family family{.name = std::move(name), .help = "Help."};
  for (const std::string& id : ids) family.series.push_back({{"id", id}});
  return family;
}

Family histogram() {
  return {"use", "Use.", MetricType::kHistogram, {0.1, 0.5}, {{{"id", "a"}}, {{"id", "b"}}}};
}

TEST(PageWriter, WritesCountersGaugesAndHistograms) {
  const Family gauge{.name = "heat", .help = "Heat.", .type = MetricType::kGauge, .series = {{}}};
  EXPECT_EQ(page_of({counter("n_total", {"0", "1"}), histogram(), gauge},
                    {7, 1.5, kAbsent, 0, 0, 0, 2, 5, 6, 1.75, -3}),
            R"(# HELP n_total Help.
# TYPE n_total counter
n_total{id="0"} 7
n_total{id="1"} 1.5
# HELP use Use.
# TYPE use histogram
use_count{id="b"} 6
use_sum{id="b"} 1.75
use_bucket{id="b",le="0.1"} 2
use_bucket{id="b",le="0.5"} 5
use_bucket{id="b",le="+Inf"} 6
# HELP heat Heat.
# TYPE heat gauge
heat -3
)");
}

TEST(PageWriter, WhatIsAbsentLeavesNoTrace) {
  EXPECT_EQ(page_of({counter("n_total", {"0"}), counter("none_total", {})}, {kAbsent}), "");
  PageWriter writer;
  EXPECT_EQ(page_of(writer, {}), "");
}

TEST(PageWriter, ASteadyScrapeReusesTheTemplateAndThePage) {
  const auto layout = shared({counter("n_total", {"0", "1"})});
  PageWriter writer;
  std::string page;
  writer.write({snapshot(layout, {1, 2})}, page);
  const char* memory = page.data();
  writer.write({snapshot(layout, {0.25, 9007199254740991})}, page);
  EXPECT_THAT(page, EndsWith("n_total{id=\"0\"} 0.25\nn_total{id=\"1\"} 9007199254740991\n"));
  EXPECT_EQ(writer.layouts_made(), 1);
  EXPECT_EQ(page.data(), memory);
}

TEST(PageWriter, ASeriesGoesAndReturns) {
  const auto layout = shared({counter("n_total", {"0", "1"})});
  PageWriter writer;
  EXPECT_THAT(page_of(writer, {snapshot(layout, {1, kAbsent})}),
              EndsWith("counter\nn_total{id=\"0\"} 1\n"));
  EXPECT_THAT(page_of(writer, {snapshot(layout, {kAbsent, 2})}),
              EndsWith("counter\nn_total{id=\"1\"} 2\n"));
}

TEST(PageWriter, ANewLayoutIsNeverTakenForAFreedOne) {
  PageWriter writer;
  for (int i = 0; i < 20; ++i) {
    const std::string id = std::to_string(i);
    EXPECT_THAT(page_of(writer, {snapshot(shared({counter("n_total", {id})}), {1})}),
                HasSubstr("id=\"" + id + "\""));
  }
}

TEST(PageWriter, ScrapersOfDifferentCollectorsEachKeepATemplate) {
  const auto core = snapshot(shared({counter("core_total", {"0"})}), {1});
  const auto memory = snapshot(shared({counter("memory_total", {"0"})}), {2});
  PageWriter writer;
  for (int round = 0; round < 3; ++round) {
    const std::string both = page_of(writer, {core}) + page_of(writer, {memory});
    EXPECT_EQ(page_of(writer, {core, memory}), both);
  }
  EXPECT_EQ(writer.layouts_made(), 3);
}

TEST(PageWriter, FamiliesOfOneNameMergeAndTheFirstOfADuplicateStays) {
  Family gauge = counter("n_total", {"g"});
  gauge.type = MetricType::kGauge;
  PageWriter writer;
  EXPECT_EQ(
      page_of(writer,
              {snapshot(shared({counter("n_total", {"a"}), counter("m_total", {"a"})}), {1, 2}),
               snapshot(shared({counter("n_total", {"a", "b"}), gauge}), {3, 4, 5})}),
      R"(# HELP n_total Help.
# TYPE n_total counter
n_total{id="a"} 1
n_total{id="b"} 4
# HELP m_total Help.
# TYPE m_total counter
m_total{id="a"} 2
)");
}

TEST(PageWriter, AnEmptyLabelIsTheSameSeriesAsNone) {
  const Family family{.name = "n_total", .series = {Labels{}, {{"id", ""}}}};
  EXPECT_THAT(page_of({family}, {1, 2}), EndsWith("counter\nn_total 1\n"));
}

TEST(PageWriter, AHistogramKeepsItsSuffixesToItself) {
  EXPECT_THAT(page_of({histogram(), counter("use_count", {"a"})}, {1, 1, 1, 1, 2, 2, 2, 2, 9}),
              EndsWith("use_bucket{id=\"b\",le=\"+Inf\"} 2\n"));
}

TEST(PageWriter, TextStaysText) {
  const Family family{.name = "1 odd-name",
                      .help = "One\nn_total 5 \\ \"two\"",
                      .series = {{{"a.b", "x\"} 3\n# \\"}}}};
  EXPECT_EQ(page_of({family}, {8}), R"(# HELP _1_odd_name One\nn_total 5 \\ "two"
# TYPE _1_odd_name counter
_1_odd_name{a_b="x\"} 3\n# \\"} 8
)");
}

TEST(PageWriter, NamesThatAreNotUtf8StayApart) {
  EXPECT_THAT(page_of({counter("n_total", {"caf\xe9", "caf\xe8", "café"})}, {1, 2, 3}),
              EndsWith("n_total{id=\"caf\uFFFDE9\"} 1\nn_total{id=\"caf\uFFFDE8\"} 2\n"
                       "n_total{id=\"café\"} 3\n"));
}

TEST(PageWriter, ALocaleWithADecimalCommaChangesNothing) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const std::vector<double> values = {1234.5, 1e6, 1, 2, 3, 0.5, 4, 5, 6, 1e21, 7, 8};
  const Layout layout = {counter("n_total", {"0", "1"}), histogram(), counter("m", {"0", "1"})};
  const std::string expected = page_of(layout, values);
  const std::locale before = std::locale::global({std::locale::classic(), new German});
  const std::string page = page_of(layout, values);
  std::locale::global(before);
  EXPECT_EQ(page, expected);
  EXPECT_THAT(page, HasSubstr("} 1234.5\n"));
}

TEST(PageWriter, SpellsWhatIsNotANumberAsPrometheusDoes) {
  EXPECT_THAT(page_of({counter("n", {"0", "1"})}, {kInfinity, -kInfinity}),
              EndsWith("n{id=\"0\"} +Inf\nn{id=\"1\"} -Inf\n"));
  EXPECT_THAT(page_of({histogram()}, {1, 1, 1, kAbsent, kAbsent, 0, 0, 0}),
              HasSubstr("use_sum{id=\"a\"} NaN\n"));
}

RC_GTEST_PROP(PageWriter, EveryNumberReadsBackExactly, (std::uint64_t bits, bool whole)) {
  const double value = whole ? static_cast<double>(bits) : std::bit_cast<double>(bits);
  RC_PRE(std::isfinite(value));
  const std::string page = page_of({counter("n", {"0"})}, {value});
  RC_ASSERT(parse_double(page.substr(page.rfind(' '))).value() == value);
}

RC_GTEST_PROP(PageWriter, AnyNamesGiveOneValidLineEach, (const std::set<std::string>& ids)) {
  std::vector<double> values(ids.size(), 42);
  const std::string page = page_of({counter("n", {ids.begin(), ids.end()})}, values);
  RC_ASSERT(valid_utf8(page) == page);
  std::set<std::string_view> samples;
  for (const std::string_view line : split(page, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    RC_ASSERT(line.starts_with("n{id=\"") && line.ends_with("\"} 42"));
    RC_ASSERT(samples.insert(line).second);
  }
  RC_ASSERT(samples.size() == ids.size());
}

}  // namespace
}  // namespace pmu
