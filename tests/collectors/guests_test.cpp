#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kMediated = "/sys/module/kvm_intel/parameters/enable_mediated_pmu";

bool is_a_core_group(const PerfGroupSpec& spec) { return spec.pmu == "cpu"; }

TEST(Guests, AreLeftOutOfTheCoresCountsOnlyUnderAMediatedPmu) {
  Rig rig{"icelake-sp"};
  for (const bool mediated : {false, true, false}) {
    rig.host.set_file(kMediated, mediated ? "Y" : "N");
    rig.tick();
    for (const PerfGroupSpec& spec : rig.host.open_groups()) {
      EXPECT_EQ(spec.excludes_guests, mediated && is_a_core_group(spec)) << spec.pmu;
    }
    for (const char* name : {"core", "topdown"}) {
      EXPECT_TRUE(rig.health(name).up);
      EXPECT_EQ(rig.reason(name), mediated ? "not_supported" : "ok");
      EXPECT_EQ(rig.health(name).status.message.starts_with("guests are left out"), mediated);
    }
    EXPECT_EQ(rig.reason("software"), "ok");
  }
}

TEST(Guests, TimeInsideThemIsNeitherAStoppedCpuNorEstimated) {
  Rig rig{"icelake-sp", only("core"), [](FakeHost& host) { host.set_file(kMediated, "Y"); }};
  rig.host.set_time_in_guests(0.75);
  rig.host.set_rate(kInstructions, 1000);
  rig.tick(10s);
  EXPECT_THAT(rig.sum(kInstructionsTotal), is_about(8 * 2500));
  EXPECT_EQ(rig.health("core").errors, 0);
  EXPECT_DOUBLE_EQ(rig.health("core").running_seconds, 10);
}

TEST(Guests, APmuThatCouldNotBeTestedIsNotBelieved) {
  FakeMachine machine = server("vm");
  machine.pmus.push_back(server("icelake-sp").pmu("cpu"));
  for (const int code : {EACCES, ENOENT, EMFILE}) {
    const Error refusal = system_error(code, "count this thread's instructions");
    Rig rig{machine, only("core"), [&](FakeHost& host) { host.set_known_loop_share(refusal); }};
    EXPECT_THAT(rig.samples(), IsEmpty());
    EXPECT_EQ(rig.health("core").status.reason, refusal.reason);

    rig.host.set_known_loop_share(1.0);
    rig.reload();
    EXPECT_THAT(rig.samples(kInstructionsTotal), SizeIs(2));
  }
}

}  // namespace
}  // namespace pmu::test
