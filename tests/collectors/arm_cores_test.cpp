#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kArmCore = "armv8_pmuv3_0";

void run_on_first_cpu(Rig& rig, const std::map<std::uint64_t, double>& rates) {
  for (const auto& [event, rate] : rates)
    rig.host.set_rate(Select{kArmCore, event}.on_cpu(0), rate);
  rig.tick();
}

/// Retiring, bad speculation, front end and back end.
std::vector<double> slots_of(Rig& rig) {
  std::vector<double> slots;
  for (const char* category : {"retiring", "bad_speculation", "frontend_bound", "backend_bound"}) {
    slots.push_back(rig.sum("pmu_topdown_slots_total", {{"category", category}}).value_or(-1));
  }
  return slots;
}

Rig topdown_of(FakeMachine machine) { return Rig{std::move(machine), only("topdown")}; }

// In 1,000 cycles, 1,500 slots stall in the front end and 2,000 in the back end. Three of four
// operations retire, 10 branches are mispredicted, and flushes stall 20 cycles.
const std::map<std::uint64_t, double> kNeoverseWork{{0x11, 1000}, {0x3f, 3500}, {0x3e, 1500},
                                                    {0x3d, 2000}, {0x3a, 600},  {0x3b, 800},
                                                    {0x10, 10},   {0x8162, 20}};

TEST(ArmTopDown, FollowsEachCoresOwnFormulas) {
  const std::map<std::string, std::vector<double>> expected{
      {"neoverse-v1", {3375, 1445, 1180, 2000}},
      {"neoverse-v2", {3375, 1445, 1420, 1760}},
      {"neoverse-n2", {1125, 575, 1450, 1850}},
      {"neoverse-n3", {1125, 475, 1400, 2000}},
      {"neoverse-v3", {4875, 1825, 1300, 2000}}};
  for (const auto& [platform, slots] : expected) {
    Rig rig{platform, only("topdown")};
    run_on_first_cpu(rig, kNeoverseWork);
    EXPECT_THAT(slots_of(rig), testing::Pointwise(testing::DoubleNear(6), slots)) << platform;
  }
}

TEST(ArmTopDown, TakesASlotOffEachCycleOnAnEarlyN2AndOnCobalt) {
  for (const Processor& processor : {Processor{"0x41", 8, 0xd49, 2}, Processor{"0x6d", 8, 0xd49}}) {
    FakeMachine machine = server("neoverse-n2");
    machine.processor = processor;
    Rig rig = topdown_of(machine);
    run_on_first_cpu(rig, kNeoverseWork);
    EXPECT_THAT(slots_of(rig), ElementsAre(1875, 825, 450, 1850)) << processor.vendor;
  }
}

TEST(ArmTopDown, HasFourSlotsOnAmpereOneAndKunpeng) {
  Rig ampere{"ampereone"};
  run_on_first_cpu(ampere, kNeoverseWork);
  EXPECT_THAT(slots_of(ampere), ElementsAre(600, 200, 1200, 2000));

  Rig kunpeng{"kunpeng920", only("topdown")};
  run_on_first_cpu(kunpeng, {{0x11, 1000}, {0x08, 1500}, {0x1b, 1700}, {0x2014, 300}});
  EXPECT_THAT(slots_of(kunpeng), ElementsAre(1500, 200, 300, 2000));
}

TEST(ArmTopDown, SaysThatAnN1HasNoEventsForIt) {
  Rig rig{"neoverse", only("topdown")};
  EXPECT_THAT(rig.health("topdown").status.message, HasSubstr("no events for pipeline slots"));
}

TEST(ArmFlops, WeighSveByTheWidthOfTheVector) {
  for (const auto& [platform, flops] : {std::pair{"neoverse-v1", 230}, {"grace", 130}}) {
    Rig rig{platform, only("flops")};
    run_on_first_cpu(rig, {{0x80c0, 100}, {0x80c1, 30}});
    EXPECT_EQ(rig.sum("pmu_cpu_floating_point_operations_total"), flops) << platform;
  }
}

TEST(ArmClock, HasTheSystemCounterInPlaceOfTheTimeStampCounter) {
  Rig rig{server("neoverse-v2", {.sockets = 1, .cores = 1, .threads = 1})};
  rig.host.set_rate({"software", 0}, 1e9);
  run_on_first_cpu(rig, {{0x11, 1.4e9}, {0x4004, 0.5e9}});
  EXPECT_THAT(rig.sample("pmu_cpu_reference_cycles_total"), is_about(0.5e9));
  EXPECT_THAT(rig.sample("pmu_cpu_tsc_cycles_total"), is_about(1e9));
}

TEST(ASmallArmInstance, CountsWhatFitsItsTwoCountersAndSaysHowToHaveTheRest) {
  FakeMachine machine = server("neoverse-v2", {.sockets = 1});
  machine.pmu(kArmCore).counters = 2;
  machine.remove("arm_cmn");
  machine.files.set("/sys/class/dmi/id/sys_vendor", "Amazon EC2");
  machine.files.set("/sys/class/dmi/id/product_name", "c8g.large");
  Rig rig{machine};
  run_on_first_cpu(rig, {{0x08, 700}, {0x11, 500}, {0x4004, 200}});
  EXPECT_EQ(rig.sum(kInstructionsTotal), 700.0);
  EXPECT_EQ(rig.sum("pmu_cpu_reference_cycles_total"), 200.0);
  EXPECT_EQ(rig.host.free_counters(kArmCore, 0), 0);
  EXPECT_THAT(rig.samples("pmu_cpu_llc_misses_total"), IsEmpty());
  EXPECT_EQ(rig.reason("core"), "ok");
  EXPECT_THAT(rig.health("memory").status.message, HasSubstr("virtual machine"));

  rig.settings = only("topdown");
  rig.reload();
  const std::map<std::uint64_t, double> work{{0x11, 1e9}, {0x3f, 3.5e9}, {0x3e, 1.5e9}, {0x3d, 2e9},
                                             {0x3a, 6e8}, {0x3b, 8e8},   {0x10, 1e7}};
  run_on_first_cpu(rig, work);
  EXPECT_THAT(slots_of(rig), testing::Pointwise(testing::DoubleNear(1e3),
                                                std::vector{3375e6, 1445e6, 1420e6, 1760e6}));
}

TEST(AMetalInstance, IsNoGuest) {
  FakeMachine machine = server("neoverse-v2");
  machine.files.set("/sys/class/dmi/id/sys_vendor", "Amazon EC2");
  machine.files.set("/sys/class/dmi/id/product_name", "c8g.metal-48xl");
  machine.remove("arm_cmn");
  Rig rig{machine};
  EXPECT_THAT(rig.health("memory").status.fix, HasSubstr("modprobe arm_cmn"));
}

TEST(ArmSockets, AreNumberedFromZeroWhateverTheFirmwareCallsThem) {
  FakeMachine machine = server("neoverse-v1");
  for (FakeCpu& cpu : machine.cpus) cpu.socket = cpu.socket == 0 ? 36 : 8442;
  Rig rig{machine};
  rig.host.count(Select{kArmCore, 0x08}.on_cpu(7), 5);
  rig.tick();
  EXPECT_EQ(rig.sample(kInstructionsTotal, of_socket(1)), 5.0);
}

}  // namespace
}  // namespace pmu::test
