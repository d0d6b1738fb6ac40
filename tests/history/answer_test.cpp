#include <rapidcheck.h>

#include <bit>

#include "daemon/commands/history.h"
#include "daemon/http/http_client.h"
#include "tests/history/fake_clock_history.h"

namespace pmu::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::SizeIs;

std::vector<float> peaks_of(const std::vector<Point>& points) {
  std::vector<float> peaks;
  peaks.reserve(points.size());
  for (const Point& point : points) peaks.push_back(std::isnan(point.peak) ? -1 : point.peak);
  return peaks;
}

TEST(History, ACoarseStepKeepsTheBurstAsItsPeak) {
  FedHistory fed;
  fed.grow(10, 130);
  fed.grow(90, 3);
  fed.grow(10, 107);
  const auto points = fed.points(60s);
  EXPECT_THAT(peaks_of(points), ElementsAre(10, 10, 90, 10));
  EXPECT_EQ(points[2].time, kStart + 180s);
  EXPECT_EQ(points[2].value, 177 * 10 + 3 * 90);
  EXPECT_NEAR(points[2].mean, 14, 1e-3);
}

TEST(History, NoRateSpansAGapOrAStall) {
  FedHistory fed;
  fed.grow(10, 2);
  fed.grow(NAN);
  fed.grow(500);
  fed.grow(10);
  fed.stall(30s);
  fed.grow(300);
  fed.grow(10);
  EXPECT_THAT(peaks_of(fed.points()), ElementsAre(-1, 10, -1, 10, -1, 10));
}

TEST(History, HasEveryRateAcrossItsBlocksAndKeepsAnHour) {
  FedHistory fed;
  fed.grow(7, 7200);
  const auto points = fed.points();
  EXPECT_THAT(points, SizeIs(testing::AllOf(testing::Ge(3600), testing::Le(3670))));
  EXPECT_THAT(points, Each(Field(&Point::peak, 7)));
}

TEST(History, AClockThatIsSteppedLosesNothingAndMakesNoSpike) {
  for (const Duration step : {Duration{-100s}, Duration{72h}}) {
    FedHistory fed;
    fed.grow(10, 200);
    fed.step_clock(step);
    fed.grow(10, 200);
    const auto points = fed.points();
    ASSERT_THAT(points, SizeIs(400));
    EXPECT_EQ(points[200].time, kStart + 201s + step);
    EXPECT_EQ(std::ranges::max(peaks_of(points)), 10);
  }
}

TEST(History, TooManyPointsAreRefusedWithAStepThatFits) {
  History history{[] { return Duration{kStart}; }};
  history.configure({});
  Family family{.name = "bytes_total"};
  for (int cpu = 0; cpu < 2000; ++cpu) family.series.push_back({{"cpu", std::to_string(cpu)}});
  const auto layout = std::make_shared<const Layout>(Layout{family});
  for (int second = 1; second <= 600; ++second)
    history.add("core", 1s, {layout, std::vector<double>(2000, second), second * 1s});
  Query query{.from = kStart, .to = kStart + 48h};
  EXPECT_THAT(history.answer(query).error().message, HasSubstr("step=2s"));
  query.step = 2s;
  EXPECT_EQ(history.answer(query)->points, 600'000);
}

TEST(History, EachFormatKeepsAUsersTextAsText) {
  History history{[] { return Duration{kStart}; }};
  history.configure({});
  const auto layout = std::make_shared<const Layout>(
      Layout{{.name = "a_total", .series = {{{"cgroup", "/x\",y\n"}}}}});
  history.add("cgroup", 1s, {layout, {1}, 1s});
  history.add("cgroup", 1s, {layout, {3.5}, 2s});
  const auto text = [&](HistoryFormat format) {
    return text_of(*history.answer({kStart, kStart + 2s, 2s, {}, {}, format}));
  };
  EXPECT_EQ(
      text(HistoryFormat::kJson),
      R"({"time": 1800000002, "name": "a_total", "labels": {"cgroup": "/x\",y "}, "value": 3.5, "peak": 2.5})"
      "\n");
  EXPECT_EQ(text(HistoryFormat::kCsv),
            "time,name,labels,value,peak\n1800000002,a_total,\"cgroup=/x\"\",y \",3.5,2.5\n");
  EXPECT_EQ(text(HistoryFormat::kOpenMetrics),
            "# TYPE a counter\na_total{cgroup=\"/x\\\",y \"} 3.5 1800000002\n# EOF\n");
}

TEST(History, ThePeakOfASumIsNotTheSumOfThePeaks) {
  History history{[] { return Duration{kStart}; }};
  history.configure({});
  const auto layout = std::make_shared<const Layout>(
      Layout{{.name = "a_total", .series = {{{"channel", "0"}}, {{"channel", "1"}}}}});
  history.add("memory", 1s, {layout, {0, 0}, 1s});
  history.add("memory", 1s, {layout, {9, 1}, 2s});
  history.add("memory", 1s, {layout, {10, 10}, 3s});
  const auto answer = history.answer({kStart, kStart + 3s, 60s, {}, {"socket"}});
  EXPECT_THAT(peaks_of(answer->series.begin()->second.points), ElementsAre(10));
}

TEST(Block, GivesBackEveryBit) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint64_t>& words) {
    Column column{0};
    for (const std::uint64_t word : words) column.push_back(std::bit_cast<double>(word));
    const std::vector<SeriesName> names{{"a", true, {{"empty", ""}, {"key", "value"}}}};
    const Block block = pack_block({.rows = std::ssize(column)}, names, {column});
    RC_ASSERT(unpack_names(block) == names);
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    RC_ASSERT(std::ranges::equal(unpack_columns(block, 1).value().at(0), column, {}, bits, bits));
  }));
}

TEST(Query, TakesTimesAsPeopleWriteThem) {
  for (const char* text :
       {"1772334720", "1772334720.000", "2026-03-01T03:12:00Z", "2026-03-01t03:12:00.000000000z",
        "2026-03-01 04:12:00+01:00", "2026-03-01T04:12:00 01:00", "2026-02-28T22:12:00-05:00"}) {
    EXPECT_EQ(parse_time(text), 1'772'334'720s) << text;
  }
  for (const char* text :
       {"", "-5", "1772334720000", "2026-02-30T00:00:00Z", "2026-03-01T03:12:00", "nan", "03:12",
        "2026-03-01T03:12:00Z and more", "2026-03-01T25:12:00Z"}) {
    EXPECT_EQ(parse_time(text), std::nullopt) << text;
  }
}

TEST(Query, AtATerminalATimeOfDayIsTheLatestOne) {
  ::setenv("TZ", "CET-1", 1);
  ::tzset();
  const Milliseconds now = 1'772'334'720s;  // 04:12 there.
  EXPECT_EQ(parse_typed_time("03:12", now, now), now - 1h);
  EXPECT_EQ(parse_typed_time("05:12:30", now, now), now - 23h + 30s);
  EXPECT_EQ(parse_typed_time("2026-03-01 04:00", now, now), now - 12min);
  EXPECT_EQ(parse_typed_time("-15m", now, now), now - 15min);
  EXPECT_EQ(parse_typed_time("25:00", now, now), std::nullopt);
}

TEST(DaemonUrl, TakesWhatPeoplePaste) {
  for (const auto& [given, meant] : {std::pair{"node1", "http://node1:10768"},
                                     {":9000", "http://localhost:9000"},
                                     {"http://node1:10768/metrics", "http://node1:10768"},
                                     {"HTTPS://ada:p%40ss@[::1]:1/?from=1&to=2", "https://[::1]:1"},
                                     {"https://proxy/nodes/n1/", "https://proxy:443/nodes/n1"}}) {
    EXPECT_EQ(parse_daemon_url(given)->text(), meant);
  }
  EXPECT_EQ(parse_daemon_url("ada:p%40ss@node1")->credentials, "ada:p@ss");
  EXPECT_FALSE(parse_daemon_url("ftp://node1"));
  EXPECT_FALSE(parse_daemon_url("node1/a\r\nHeader: x"));
}

}  // namespace
}  // namespace pmu::test
