#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

const Select kIssued = Select{"cpu", 0x010e}.on_cpu(0);
const Select kRetired = Select{"cpu", 0x02c2}.on_cpu(0);

std::optional<double> bad_speculation(Rig& rig) {
  return rig.sample("pmu_topdown_slots_total", {{"cpu", "0"}, {"category", "bad_speculation"}});
}

TEST(Deficit, ADifferenceAddsUpTheSameHoweverOftenItIsRead) {
  for (const bool reads_between : {false, true}) {
    Rig rig{server("skylake-sp", {.threads = 1}), only("topdown", {.granularity = "cpu"})};
    for (int turn = 0; turn < 10; ++turn) {
      rig.host.count(kRetired, 1000);
      if (reads_between) rig.tick();
      if (reads_between && turn == 5) rig.reload();
      rig.host.count(kIssued, 1100);
      rig.tick();
    }
    EXPECT_EQ(bad_speculation(rig), 1000);
  }
}

TEST(Deficit, OneThatHasLastedForHoursDoesNotHideWhatFollows) {
  Rig rig{server("skylake-sp", {.threads = 1}), only("topdown", {.granularity = "cpu"})};
  rig.host.set_rate(kRetired, 10);
  rig.tick(10h);
  rig.host.set_rate(kIssued, 110);
  rig.tick(60s);
  EXPECT_EQ(bad_speculation(rig), 6000);
}

}  // namespace
}  // namespace pmu::test
