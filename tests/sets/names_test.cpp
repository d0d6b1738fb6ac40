#include "collectors/formats/event_syntax.h"
#include "collectors/formats/mapfile.h"
#include "collectors/sets/generic_names.h"
#include "tests/sets/set_test.h"

namespace pmu::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kVendorsList = R"([
  {"EventName": "MY_LOADS.L3_MISS", "EventCode": "0xd1", "UMask": "0x20"},
  {"EventName": "MY_OFFCORE", "EventCode": "0xb7", "UMask": "0x01"},
  {"MetricName": "listed", "MetricExpr": "MY_OFFCORE", "MetricGroup": "Both"}])";

class KnownNames : public SetTest {
 protected:
  std::set<Encoding> encodings_of(const std::string& events) {
    FakeMachine machine = server("icelake-sp");
    machine.pmu("cpu").formats["offcore_rsp"] = "config1:0-63";
    Rig rig{machine, with({.events = {events}}, kVendorsList)};
    EXPECT_EQ(omissions(rig), "") << events;
    return opened(rig);
  }

  Settings with_installed(SetSettings set, std::string_view installed, std::string_view own = "") {
    Settings settings = with(std::move(set), own);
    settings.installed_catalog = folder.write("installed.json", installed);
    return settings;
  }

  static double only_value(Rig& rig, const std::string& name) {
    rig.tick();
    return rig.sample("pmu_mine_" + name, {{"socket", "0"}}).value_or(-1);
  }
};

TEST_F(KnownNames, OtherToolsSpellingsMeanWhatPerfsDo) {
  const std::vector<std::pair<const char*, const char*>> alike{
      {"r5301c7", "r1c7"},
      {"{r1c7,MY_LOADS.L3_MISS}:u,r2c7", "r1c7:u,MY_LOADS.L3_MISS:u,r2c7"},
      {"{cpu/event=1,umask=2/}:kW", "r201:k"},
      {"MY_OFFCORE:config1=0x10001k", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/k"},
      {"icx::MY_LOADS:L3_MISS:c=2:i=1:u=1:k=0", "cpu/event=0xd1,umask=0x20,cmask=2,inv/u"},
      {"L1D_REPLACEMENT", "r151"},
      {"uncore_imc/CAS_COUNT_RD/", "uncore_imc/event=4,umask=0xf/"}};
  for (const auto& [theirs, perfs] : alike)
    EXPECT_EQ(encodings_of(theirs), encodings_of(perfs)) << theirs;
}

TEST_F(KnownNames, WhatWouldBeAnotherEventIsRefused) {
  EXPECT_FALSE(parse_event("icx_unc_cha3::UNC_CHA_CLOCKTICKS"));
  EXPECT_FALSE(parse_event("cycles:GH"));
  Rig stray_bit{"icelake-sp", with({.events = {"r1001c7"}})};
  EXPECT_THAT(omissions(stray_bit), HasSubstr("silently drop bits 0x100000"));
}

TEST_F(KnownNames, EachGenericCacheEventIsAGroupOfItsOwn) {
  Rig rig{server("icelake-sp", {.sockets = 1, .cores = 1, .threads = 1}),
          with({.events = {"LLC-load-misses,dtlb-stores,instructions"}})};
  EXPECT_EQ(rig.host.open_groups().size(), 3);
  EXPECT_THAT(opened(rig), ElementsAre(Encoding{.generic_cache = 0x103},
                                       Encoding{.generic_cache = 0x10002}, Encoding{{0xc0}}));
  EXPECT_FALSE(generic_event("iTLB-stores", nullptr));
}

TEST_F(KnownNames, AMisspeltKeyDoesNotMakeAnotherEvent) {
  for (const auto& [key, meant] :
       {std::pair{"UMsk", "UMask"}, {"cmask", "CounterMask"}, {"Units", "Unit"}}) {
    const std::string record =
        std::string{R"([{"EventName": "A", "EventCode": "1", ")"} + key + R"(": "2"}])";
    Rig rig{"icelake-sp", with({.events = {"A"}}, record)};
    EXPECT_THAT(omissions(rig), HasSubstr(std::string{"did you mean '"} + meant + "'?"));
  }
  Rig rig{"icelake-sp",
          with({.events = {"A"}}, R"([{"EventName": "A", "EventCode": "1", "EventType": "7"}])")};
  EXPECT_EQ(omissions(rig), "");
}

TEST_F(KnownNames, IntelsThirdKindOfCoreHasLinuxsName) {
  const auto rows = read_mapfile("GenuineIntel-6-C5,V1,/a.json,hybridcore,0x20,0x2,LowPower_Atom",
                                 "file", {"GenuineIntel", 6, 0xc5});
  EXPECT_EQ(rows->at(0).core_pmu, "cpu_lowpower");
}

TEST_F(KnownNames, IntelsMetricsTakeEnergyInJoules) {
  Rig rig{"icelake-sp", with({.metrics = {"draw"}}, R"({"Metrics": [{"MetricName": "draw",
      "Events": [{"Name": "power/energy-pkg/", "Alias": "a"}], "Formula": "a"}]})")};
  rig.host.set_rate({"power"}, 122 * 0x1p32);
  EXPECT_NEAR(only_value(rig, "draw_total"), 122, 1e-6);
}

TEST_F(KnownNames, AResidencyIsAShareWhereverItsFactorsStand) {
  for (const std::string formula :
       {"100 * a / b", "100 * (a / b)", "a * CORES_PER_SOCKET / b * 100"}) {
    Rig rig{"icelake-sp",
            with({.metrics = {"asleep"}}, R"({"Metrics": [{"MetricName": "asleep", "Events": [
      {"Name": "cstate_pkg/c6-residency/", "Alias": "a"}, {"Name": "TSC", "Alias": "b"}], "Formula": ")" +
                                              formula + R"("}]})")};
    rig.host.set_rate({"msr"}, 2e9);
    rig.host.set_rate({"cstate_pkg"}, 0.5e9);
    EXPECT_NEAR(only_value(rig, "asleep"), 25, 1e-6) << formula;
  }
}

TEST_F(KnownNames, TheInstalledCatalogIsReadOnlyForANameThatNeedsIt) {
  Rig known{"icelake-sp", with_installed({.events = {"cycles,L1D_REPLACEMENT"}}, "not JSON")};
  EXPECT_THAT(known.collector("mine").plan().warnings, testing::IsEmpty());
  Rig unknown{"icelake-sp", with_installed({.events = {"cycles,MY_OFFCORE"}}, "not JSON")};
  EXPECT_THAT(unknown.collector("mine").plan().warnings, ElementsAre(HasSubstr("installed.json")));
}

TEST_F(KnownNames, TheUsersCatalogComesBeforeTheInstalledOne) {
  Rig rig{"icelake-sp",
          with_installed({.events = {"MY_LOADS.L3_MISS"}, .metrics = {"Both"}}, kVendorsList,
                         R"([{"EventName": "MY_OFFCORE", "EventCode": "0x11"},
      {"MetricName": "own", "MetricExpr": "2 * MY_OFFCORE", "MetricGroup": "Both"}])")};
  EXPECT_THAT(opened(rig), ElementsAre(Encoding{{0x11}}, Encoding{{0x20d1}}));
  rig.tick();
  EXPECT_THAT(rig.samples("pmu_mine_listed_total"), testing::IsEmpty());
}

TEST_F(KnownNames, LikwidsSpellingOfAVendorsCoreEventIsTakenWithAWarning) {
  Rig rig{"icelake-sp", with_installed({.likwid_group = "MY_LOADS_L3_MISS:PMC0"}, kVendorsList)};
  EXPECT_THAT(opened(rig), ElementsAre(Encoding{.config = {0x20d1}, .exclude_kernel = true}));
  EXPECT_THAT(rig.collector("mine").plan().warnings,
              ElementsAre(HasSubstr("the vendor's MY_LOADS.L3_MISS")));
}

TEST_F(KnownNames, AMisspellingsFixIsTheSpelling) {
  Rig rig{"icelake-sp", with({.events = {"instuctions", "NOTHING.LIKE_IT"}})};
  EXPECT_THAT(omissions(rig),
              testing::AllOf(HasSubstr("did you mean 'instructions'?\n"),
                             HasSubstr("'NOTHING.LIKE_IT'; install pmu-exporter-events")));
}

}  // namespace
}  // namespace pmu::test
