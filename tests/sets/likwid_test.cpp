#include <fmt/core.h>

#include "tests/sets/set_test.h"

namespace pmu::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Likwid = SetTest;

const Labels kFirstSocket{{"socket", "0"}};
const Select kReads{"uncore_imc", 0xf04};

constexpr std::string_view kMemory = R"(SHORT Memory
EVENTSET
FIXC0 INSTR_RETIRED_ANY
FIXC1 CPU_CLK_UNHALTED_CORE
FIXC2 CPU_CLK_UNHALTED_REF
MBOX0C0 CAS_COUNT_RD
MBOX7C0 CAS_COUNT_RD
MBOX8C0 CAS_COUNT_RD
PWR0 PWR_PKG_ENERGY
TMP0 TEMP_CORE

METRICS
Runtime (RDTSC) [s] time
Clock [MHz] 1.E-06*(FIXC1/FIXC2)/inverseClock
CPI FIXC1/FIXC0
Read bandwidth [MBytes/s] 1.0E-06*(MBOX0C0+MBOX7C0+MBOX8C0)*64.0/time
Read volume [GBytes] 1.0E-09*(MBOX0C0+MBOX7C0+MBOX8C0)*64.0
Imbalance [MBytes/s] 1.0E-06*(MBOX7C0-MBOX0C0)*64.0/time
Power [W] PWR0/time
Temperature [C] TMP0
)";

TEST_F(Likwid, AFormulasShapeSetsItsTypeAndItsUnitBecomesABaseUnit) {
  Rig rig{"icelake-sp", with_group(kMemory)};
  rig.host.set_rate(kReads.box(0), 1000);
  rig.host.set_rate(kReads.box(10), 3000);  // LIKWID's box 7 is the kernel's 10, and it has no 8.
  rig.host.set_rate({"cpu", 0xc0}, 1e9);
  rig.host.set_rate({"cpu", 0x3c}, 3e9);
  rig.host.set_rate({"cpu", 0x300}, 2e9);
  rig.host.set_rate({"msr", 0}, 2.4e9);
  rig.host.set_rate({"power", 2}, 100 * 0x1p32);
  rig.tick();
  rig.tick(std::chrono::seconds{2});

  EXPECT_THAT(omissions(rig), IsEmpty());
  const auto value = [&](const char* name) { return rig.sample(name, kFirstSocket); };
  EXPECT_THAT(value("pmu_mine_runtime_rdtsc_seconds_total"), near(3));
  EXPECT_THAT(value("pmu_mine_read_bandwidth_bytes_total"), near(3 * 4000 * 64));
  EXPECT_THAT(value("pmu_mine_read_volume_bytes_total"), near(3 * 4000 * 64));
  EXPECT_THAT(value("pmu_mine_power_joules_total"), near(300));
  EXPECT_THAT(value("pmu_mine_imbalance_bytes_per_second"), near(2000 * 64));
  EXPECT_THAT(value("pmu_mine_clock_hertz"), near(3.6e9));
  EXPECT_THAT(value("pmu_mine_cpi"), near(3));
  EXPECT_THAT(value("pmu_mine_temperature_celsius"), near(50));
  EXPECT_THAT(
      rig.sample(
          "pmu_events_total",
          {{"counter", "MBOX7C0"}, {"event", "CAS_COUNT_RD"}, {"set", "mine"}, {"socket", "1"}}),
      near(9000));
  EXPECT_THAT(rig.collector("mine").plan().warnings,
              Contains(HasSubstr("leaves out units that this machine has: uncore_imc_1,")));
}

TEST_F(Likwid, WhatWouldBeReadAsAnotherFormulaIsRefused) {
  const std::string head = "EVENTSET\nMBOX0C0 CAS_COUNT_RD\nMETRICS\n";
  EXPECT_THAT(refusal(with_group(head + "Volume MBOX0C0*64 # a line is 64")), HasSubstr("comment"));
  EXPECT_THAT(refusal(with_group(head + "Volume\u00a0MBOX0C0")), HasSubstr("no-break space"));
  EXPECT_EQ(refusal(with_group(head + "Avg # of reads MBOX0C0")), "");
  Rig rig{"icelake-sp", with_group(head + "Volume [MiB] MBOX0C0*64/2^20")};
  EXPECT_THAT(omissions(rig), HasSubstr("'^' is not supported"));
}

TEST_F(Likwid, BitsMicrosecondsAndABoxThatIsLackingKeepTheirMeaning) {
  Rig rig{"icelake-sp", with_group("EVENTSET\nMBOX0C0 CAS_COUNT_RD\nMBOX8C0 CAS_COUNT_RD\nMETRICS\n"
                                   "Bits [Gb/s] 1E-9*512*MBOX0C0/time\n"
                                   "Wait [\u03bcs] 5*MBOX0C0\n"
                                   "Both [B/s] 64*MBOX0C0/time+64*MBOX8C0/time\n")};
  rig.host.set_rate(kReads, 1000);
  rig.tick();
  EXPECT_THAT(rig.sample("pmu_mine_bits_bytes_total", kFirstSocket), near(64'000));
  EXPECT_THAT(rig.sample("pmu_mine_wait_seconds_total", kFirstSocket), near(5e-3));
  EXPECT_THAT(rig.sample("pmu_mine_both_bytes_total", kFirstSocket), near(64'000));
}

TEST_F(Likwid, ABoxThatIsNotReadWithholdsItsSumAndSoDoesAMissingDriver) {
  Rig denied{"icelake-sp", with_group(kMemory),
             [](FakeHost& host) { host.deny(kReads.box(10).on_socket(0), EBUSY); }};
  denied.tick();
  EXPECT_EQ(denied.sample("pmu_mine_read_volume_bytes_total", kFirstSocket), std::nullopt);
  EXPECT_EQ(denied.sample("pmu_mine_read_volume_bytes_total", {{"socket", "1"}}), 0);

  FakeMachine machine = server("icelake-sp");
  machine.remove("uncore_imc");
  Rig bare{machine, with_group(kMemory)};
  bare.tick();
  EXPECT_THAT(bare.samples("pmu_mine_read_volume_bytes_total"), IsEmpty());
  EXPECT_THAT(bare.sample("pmu_mine_power_joules_total", kFirstSocket), testing::Optional(0));
  EXPECT_THAT(omissions(bare), HasSubstr("the kernel shows no 'uncore_imc' counters"));
}

TEST_F(Likwid, TopDownCountersAreSharesOfTheSlotsThatLeadThem) {
  Rig rig{"icelake-sp", with_group("EVENTSET\nTMA0 RETIRING\nMETRICS\nRetiring [%] TMA0*100")};
  rig.host.set_rate({"cpu", 0x400}, 1000);
  rig.host.set_rate({"cpu", 0x8000}, 250);
  rig.tick();
  EXPECT_THAT(rig.sample("pmu_mine_retiring_ratio", kFirstSocket), near(0.25));
  EXPECT_EQ(rig.host.open_groups({"cpu"}).front().counters.front().encoding.config[0], 0x400);
}

TEST_F(Likwid, AnUncoreNameThatOnlyResemblesTheVendorsIsRefused) {
  constexpr std::string_view kCatalog =
      R"([{"EventName": "SOME.EVENT", "EventCode": "0x11", "UMask": "0x22"},
          {"EventName": "UNC_M_SOME.EVENT", "EventCode": "0x11", "Unit": "iMC"}])";
  Rig alike{"icelake-sp",
            with_group("EVENTSET\nMBOX0C0 SOME_EVENT\nPMC1 L1D_REPLACMENT\nPMC2 L1D_REPLACEMENT\n"
                       "METRICS\nSum MBOX0C0+PMC2",
                       kCatalog)};
  alike.tick();
  EXPECT_THAT(omissions(alike),
              HasSubstr("group.txt:2: MBOX0C0: unknown event 'SOME_EVENT' on this "
                        "processor; if the catalog's UNC_M_SOME.EVENT is meant"));
  EXPECT_THAT(omissions(alike), HasSubstr("did you mean 'L1D_REPLACEMENT'?"));
  EXPECT_THAT(alike.samples("pmu_mine_sum_total"), IsEmpty());
  EXPECT_THAT(opened(alike), ElementsAre(Encoding{{0x151}, false, true}));

  Rig exact{"icelake-sp", with_group("EVENTSET\nPMC0 SOME.EVENT", kCatalog)};
  EXPECT_THAT(opened(exact), ElementsAre(Encoding{{0x2211}, false, true}));
}

TEST_F(Likwid, ASiblingHasOnlyTheNamesThatItInherits) {
  Rig rig{"skylake-sp", with_group("EVENTSET\nMBOX0C0 CAS_COUNT_RD\nMBOX0C1 PMM_CMD1_RD")};
  EXPECT_THAT(opened(rig), ElementsAre(Encoding{{0x304}}));
  EXPECT_THAT(omissions(rig), HasSubstr("unknown event 'PMM_CMD1_RD'"));

  for (const char* platform : {"broadwell-ep", "cooperlake", "emeraldrapids", "zen5"}) {
    Rig other{platform, with_group("EVENTSET\nPMC0:CONFIG=0x12 GENERIC_EVENT")};
    EXPECT_THAT(opened(other), ElementsAre(Encoding{{0x12}, false, true})) << platform;
  }
  Rig unknown{"neoverse", with({.likwid_group = "MEM"})};
  EXPECT_EQ(unknown.reason("mine"), "not_supported");
}

/// Ice Lake with every term that an option can need, or with only those that its driver has.
FakeMachine ice_lake(bool with_every_term) {
  FakeMachine machine = server("icelake-sp", {.cores = 1});
  FakePmu power_unit = uncore_pmu("uncore_pcu");
  power_unit.formats.insert({{"occ_invert", "config:30"}, {"occ_edge_det", "config:31"}});
  machine.pmus.push_back(power_unit);
  machine.pmu("cpu").formats["offcore_rsp"] = "config1:0-63";
  if (with_every_term) {
    machine.pmu("cpu").formats.insert(
        {{"any", "config:21"}, {"in_tx", "config:32"}, {"in_tx_cp", "config:33"}});
  }
  return machine;
}

TEST_F(Likwid, EachOptionSetsItsOwnBits) {
  const std::vector<std::pair<std::string, Encoding>> cases = {
      {"PMC0 L1D_REPLACEMENT", {{0x151}, false, true}},
      {"PMC7:KERNEL L1D_REPLACEMENT", {{0x151}}},
      {"FIXC0:kernel:anythread INSTR_RETIRED_ANY", {{0x2000c0}}},
      {"PMC0:KERNEL:EDGEDETECT:INVERT:THRESHOLD=10 L1D_REPLACEMENT", {{0x10840151}}},
      {"PMC0:KERNEL:THRESHOLD=0x2 CYCLE_ACTIVITY_STALLS_TOTAL", {{0x20004a3}}},
      {"PMC2:KERNEL:IN_TRANSACTION L1D_REPLACEMENT", {{0x100000151}}},
      {"PMC2:KERNEL:IN_TRANS_ABORTED L1D_REPLACEMENT", {{0x200000151}}},
      {"PMC0:KERNEL:MATCH0=0x8fff:MATCH1=0x3f OFFCORE_RESPONSE_0_OPTIONS", {{0x1b7, 0x3f8fff}}},
      {"CBOX3C3:STATE=0x40 LLC_LOOKUP_DATA_READ", {{0x1bc100004034}}},
      {"CBOX0C0:MATCH0=0xc817fe TOR_INSERTS_IA_SPECITOM", {{0xc817fe00000135}}},
      {"TCBOX2C0:MASK0=0xff:MASK1=7:THRESHOLD=0x80 IIO_CLOCKTICKS", {{0x70ff080000001}}},
      {"WBOX3:OCC_EDGEDETECT:OCC_INVERT:THRESHOLD=0x1f POWER_STATE_OCCUPANCY_CORES_C0",
       {{0xdf004080}}},
  };
  for (const auto& [line, encoding] : cases) {
    Rig rig{ice_lake(true), with_group("EVENTSET\n" + line)};
    EXPECT_THAT(opened(rig), ElementsAre(encoding)) << line << "\n" << omissions(rig);
  }
}

TEST_F(Likwid, WhatCannotBeSetIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"PMC0:ANYTHREAD L1D_REPLACEMENT", "the option 'anythread' cannot be set here"},
      {"PMC1:IN_TRANS L1D_REPLACEMENT", "the option 'in_transaction' cannot be set here"},
      {"PMC2:IN_TRANS_ABORTED L1D_REPLACEMENT", "'in_transaction_aborted' cannot be set here"},
      {"PMC3:THRESHOLD=0x100 L1D_REPLACEMENT", "threshold=0x100 does not fit the option's 8 bits"},
      {"PMC4:THRESHOLD L1D_REPLACEMENT", "the option 'threshold' needs a value"},
      {"PMC5:INVERT=2 L1D_REPLACEMENT", "invert=0x2 does not fit the option's 1 bits"},
      {"PMC6:EDGEDETCT L1D_REPLACEMENT", "did you mean 'edgedetect'?"},
      {"PMC8 L1D_REPLACEMENT", "this processor has no counter 'PMC8'"},
      {"WBOX0:THRESHOLD=0x20 POWER_STATE_OCCUPANCY_CORES_C0", "the option's 5 bits"},
      {"CBOX0C0:STATE=0x100 LLC_LOOKUP_DATA_READ", "state=0x100 does not fit"},
      {"CBOX0C1:MATCH0=0x4000000 LLC_LOOKUP_DATA_READ", "the option's 26 bits"},
      {"TCBOX0C0:MASK0=0x1000 IIO_CLOCKTICKS", "the option's 12 bits"},
      {"MBOX0C0:KERNEL CAS_COUNT_RD", "it has no option 'kernel'"},
      {"FIXC0 CPU_CLK_UNHALTED_CORE", "it counts only INSTR_RETIRED_ANY"},
      {"VTG0 VOLTAGE_CORE", "only direct access reaches VOLTAGE_CORE"},
      {"WBOX0FIX CORES_IN_C3", "only direct access reaches CORES_IN_C3"},
  };
  std::string text = "EVENTSET\n";
  for (const auto& [line, cause] : cases) text += line + "\n";
  Rig rig{ice_lake(false), with_group(text)};
  EXPECT_THAT(opened(rig), IsEmpty());
  for (const auto& [line, cause] : cases) EXPECT_THAT(omissions(rig), HasSubstr(cause)) << line;
}

TEST_F(Likwid, ARatioKeepsItsEventsTogetherWhenTheSetTakesTurns) {
  std::string text = "EVENTSET\n";
  for (int i = 0; i < 8; ++i) text += fmt::format("PMC{0}:CONFIG=0x1{0} GENERIC_EVENT\n", i);
  text += "METRICS\nFar PMC7/PMC0\nNear PMC4/PMC3\nSum PMC1+PMC6";
  Rig rig{"cascadelake-sp", with_group(text)};
  for (std::uint64_t i = 0; i < 8; ++i) {
    rig.host.set_rate({"cpu", 0x10 + i}, 1e6 * static_cast<double>(i + 1));
  }
  rig.tick();

  for (const auto& group : rig.host.open_groups({"cpu"})) {
    const auto has = [&](std::uint64_t code) {
      return std::ranges::any_of(group.counters,
                                 [&](const auto& each) { return each.encoding.config[0] == code; });
    };
    EXPECT_EQ(has(0x17), has(0x10));
    EXPECT_EQ(has(0x14), has(0x13));
  }
  EXPECT_THAT(rig.sample("pmu_mine_far", kFirstSocket), near(8));
  EXPECT_THAT(rig.sample("pmu_mine_sum_total", kFirstSocket), near(4 * 9e6));
  EXPECT_NEAR(rig.health("mine").running_seconds / rig.health("mine").enabled_seconds, 0.5, 0.01);
}

}  // namespace
}  // namespace pmu::test
