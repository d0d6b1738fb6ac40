#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "collectors/base/text.h"
#include "tests/sets/set_test.h"

namespace pmu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string replaced(std::string_view text, char letter, std::string_view with) {
  std::string changed;
  for (const char each : text) each == letter ? changed += with : changed += each;
  return changed;
}

std::string repeated(std::string_view text, std::size_t times) {
  return replaced(std::string(times, '.'), '.', text);
}

/// The same file as editors and people save it.
std::vector<std::string> as_saved(const std::string& text) {
  return {"\xef\xbb\xbf" + text,
          replaced(text, '\n', "\r\n"),
          replaced(text, '\n', "\r"),
          replaced(text, ' ', "\t"),
          replaced(text, '\n', " \t\n  "),
          "\n\n" + replaced(text, '\n', "\n\n"),
          to_lower(text),
          std::string{trim(text)}};
}

class BadInput : public SetTest {
 protected:
  /// Every series after a second of counting, in lower case.
  static std::string page(const Settings& settings) {
    Rig rig{server("icelake-sp", {.cores = 1}), settings};
    rig.host.set_rate({"cpu", 0x40151}, 1000);
    rig.host.set_rate({"uncore_imc", 0xf04}, 50);
    rig.tick();
    std::string text = omissions(rig);
    for (auto& sample : rig.samples("", {{"socket", "0"}})) {
      text += fmt::format("{} {} {:g}\n", sample.name, sample.labels["event"], sample.values[0]);
    }
    return to_lower(text);
  }
};

TEST_F(BadInput, AGroupGivesTheSameHoweverItIsSaved) {
  const std::string clean =
      "SHORT Mine\nEVENTSET\nPMC0:EDGEDETECT L1D_REPLACEMENT\n# A note\nMBOX0C0 CAS_COUNT_RD\n"
      "METRICS\nLong lines [MBytes/s] 1.E-06*64*(PMC0:EDGEDETECT+MBOX0C0)/time\n";
  const std::string wanted =
      "pmu_events_total l1d_replacement:edgedetect 2000\npmu_events_total cas_count_rd 50\n"
      "pmu_mine_long_lines_bytes_total  131200\n";
  EXPECT_EQ(page(with_group(clean)), wanted);
  for (const auto& text : as_saved(clean)) EXPECT_EQ(page(with_group(text)), wanted) << text;
}

TEST_F(BadInput, ACatalogAndItsMapfileGiveTheSameHoweverTheyAreSaved) {
  const std::string mapfile = "Family-model,Version,Filename\nGenuineIntel-6-6A, v1, mine\n";
  const std::string events = R"([
    {"EventName": "A.B", "EventCode": "0x51", "UMask": "0x1", "EdgeDetect": "1"},
    {"MetricName": "M", "MetricExpr": "A.B/duration_time", "ScaleUnit": "64Bytes"}]
)";
  Settings settings = with({.metrics = {"M"}});
  settings.catalogs = {folder.path()};
  for (std::size_t i = 0; i < as_saved(events).size(); ++i) {
    folder.write("mapfile.csv", as_saved(mapfile)[i]);
    folder.write("mine/events.json", as_saved(events)[i]);
    EXPECT_EQ(page(settings), "pmu_events_total a.b 2000\npmu_mine_m_bytes_total  128000\n") << i;
  }
}

TEST_F(BadInput, AFaultInAGroupIsGivenWithFileLineAndCause) {
  const std::string start = "EVENTSET\nPMC0 A\n";
  const Cases cases = {
      {"", "group.txt: there is no EVENTSET section"},
      {"EVENTS\n", "group.txt:1: expected SHORT, EVENTSET, METRICS or LONG"},
      {start + "PMC1\n", "group.txt:3: expected a counter and an event"},
      {start + "pmc0 B\n", "group.txt:3: pmc0 is already in use at "},
      {start + "PMC1:THRESHOLD=ten B\n", "group.txt:3: the value of 'THRESHOLD=ten' is not"},
      {start + "METRICS\nCPI PMC0 / FIXC0\n", "group.txt:4: the formula is the last word"},
      {start + "METRICS\nCPI PMC0 -FIXC0\n", "group.txt:4: the formula is the last word"},
      {start + "METRICS\nCPI PMC0 *FIXC0\n", "group.txt:4: expected a value at '*FIXC0'"},
      {start + "METRICS\nCPI 1,5*PMC0\n", "group.txt:4: expected an operator at ',5*PMC0'"},
      {start + "METRICS\nX " + repeated("(", 9999), "group.txt:4: the formula is nested more"},
      {start + "LUA\nfunction f()\n", "group.txt:4: Lua functions are not supported"},
      {start + "METRICS\n" + repeated("X 1\n", 1025), "a group has at most 1024 metrics"},
      {start + repeated(std::string(1023, '#') + "\n", 1024), "larger than the limit of 1024 KiB"},
      {"\xff\xfe" + start, "group.txt: saved as UTF-16"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(with_group(text)), HasSubstr(cause));
  EXPECT_THAT(refusal(with({.likwid_group = "NO_SUCH_GROUP"})),
              HasSubstr("config.yaml:2: set mine: 'NO_SUCH_GROUP' is no file, and no group in "));
}

TEST_F(BadInput, AMistypedGroupGetsTheInstalledOnesName) {
  folder.write(".likwid/groups/ICX/MY_GROUP.txt", "");
  ::setenv("HOME", folder.path().c_str(), 1);
  for (const char* typed : {"my_group", "MY_GROUP.txt", "MY_GRUOP"}) {
    EXPECT_THAT(refusal(with({.likwid_group = typed})), HasSubstr("did you mean 'MY_GROUP'?"));
  }
}

TEST_F(BadInput, AFaultInACatalogIsGivenWithFileLineAndCause) {
  const Cases cases = {
      {"\n", "catalog.json: the file is empty"},
      {"[\n{\"EventName\": \"A\"},\n]", "catalog.json:3: JSON allows no comma before ']'"},
      {"[\n{\"EventName\": \"A}\n]", "catalog.json:2: a string is not closed"},
      {"[\n{\"EventName\": \"A\"}\n", "catalog.json:3: the file ends too soon"},
      {"[\n{\"EventName\": \"\xe9\"}]", "catalog.json:2: the text is not UTF-8"},
      {"[\n{'EventName': 1}]", "catalog.json:2: not valid JSON at ''EventName"},
      {repeated("[", 9999) + repeated("]", 9999), "catalog.json: nested more than 32 deep"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(refusal(with({.events = {"A"}}, text)), HasSubstr(cause));
  }

  Settings settings = with({.events = {"A"}}, "[]");
  std::filesystem::resize_file(settings.catalogs[0], std::size_t{1} << 30);
  EXPECT_THAT(refusal(settings), HasSubstr("larger than the limit of 32768 KiB"));
  settings.catalogs = {folder.write("mapfile.csv", "A,v1,a\nGenuineIntel-6-6A;v1;b\n")};
  EXPECT_THAT(refusal(settings), HasSubstr("mapfile.csv:2: expected a pattern, a version and"));
  settings.catalogs = {folder.write("mapfile.csv", "((.{99}){99}){99},v1,a\n")};
  EXPECT_THAT(refusal(settings), HasSubstr("mapfile.csv:1: '((.{99}){99}){99}' is not a simple"));
  EXPECT_THAT(refusal(with({.events = {"cpu/event=1,name=a/,cpu/event=2,name=a/"}})),
              HasSubstr("two events are named 'a'"));
}

TEST_F(BadInput, OneBadRecordCostsOnlyItself) {
  Rig rig{"icelake-sp",
          with({.events = {"HEX,WIDE,FILTER,GOOD.EVENT,GOOD.EVNT"}, .metrics = {"torn", "tornn"}},
               R"([
    {"EventName": "HEX", "EventCode": "3C"}, 7, null,
    {"EventName": "WIDE", "EventCode": "0x3c", "CounterMask": "256"},
    {"EventName": "FILTER", "Unit": "CHA", "Filter": "filter_xyz=1"},
    {"MetricName": "torn", "MetricExpr": "(GOOD.EVENT"},
    {"EventName": "GOOD.EVENT", "EventCode": "0x11", "SomethingNew": {"a": []}}])")};
  EXPECT_THAT(opened(rig), ElementsAre(Encoding{{0x11}}));
  for (const char* cause :
       {"catalog.json: entry 1, HEX: EventCode '3C' is not a decimal or 0x number",
        "cmask=0x100 does not fit", "has no term 'filter_xyz'", "did you mean 'GOOD.EVENT'?",
        "catalog.json: metric torn: expected ')'",
        "unknown metric 'tornn'; did you mean 'torn'?"}) {
    EXPECT_THAT(omissions(rig), HasSubstr(cause));
  }
}

TEST_F(BadInput, MetricsThatNeverEndAreRefusedAtStatedLimits) {
  std::string catalog = R"([{"MetricName": "a", "MetricExpr": "b"},
                            {"MetricName": "b", "MetricExpr": "1 + a"})";
  const auto chain = [&](const char* name, int length, const std::string& formula) {
    for (int i = 0; i < length; ++i) {
      const std::string next = i + 1 == length ? "cycles" : fmt::format("{}{}", name, i + 1);
      catalog += fmt::format(R"(, {{"MetricName": "{}{}", "MetricExpr": "{}"}})", name, i,
                             replaced(formula, '$', next));
    }
  };
  chain("long", 40, "$");
  chain("wide", 30, "$ + $ + $");
  chain("deep", 10, repeated("-", 90) + "$");
  Rig rig{"icelake-sp", with({.metrics = {"a,long0,wide0,deep0"}}, catalog + "]")};
  EXPECT_THAT(opened(rig), IsEmpty());
  for (const char* cause : {"in a cycle: a -> b -> a", "use one another more than 32 deep",
                            "over the limit of 50000 terms", "nested more than 300 deep"}) {
    EXPECT_THAT(omissions(rig), HasSubstr(cause));
  }
}

TEST_F(BadInput, TitlesThatComeToOneNameKeepTheirOwnSeries) {
  Settings settings = with_group(
      "EVENTSET\nFIXC0 INSTR_RETIRED_ANY\nMETRICS\n"
      "A+B FIXC0\nA-B 2*FIXC0\nA-B 3*FIXC0\n\xc2\xb5 4*FIXC0\nUp count FIXC0/FIXC0\nUp "
      "FIXC0/FIXC0");
  settings.sets[0].name = "collector";
  settings.collectors["collector"].enabled = true;
  Rig rig{"icelake-sp", settings};
  rig.host.count({"cpu"}, 1);
  rig.tick();
  std::vector<std::pair<std::string, double>> series;
  for (const auto& each : rig.samples("", {{"socket", "0"}})) {
    series.emplace_back(each.name, each.values[0]);
  }
  using testing::Pair;
  EXPECT_THAT(
      series,
      ElementsAre(Pair("pmu_events_total", 4), Pair("pmu_set_collector_a_b_total", 4),
                  Pair("pmu_set_collector_a_b_2_total", 8),
                  Pair("pmu_set_collector_a_b_3_total", 12),
                  Pair("pmu_set_collector_metric_total", 16),
                  Pair("pmu_set_collector_up_count_value", 1), Pair("pmu_set_collector_up", 1)));
}

}  // namespace
}  // namespace pmu::test
