#include "daemon/commands/stat_meter.h"

#include <gmock/gmock.h>

#include "collectors/sources/sources.h"
#include "tests/rig/fake_host.h"
#include "tests/rig/servers.h"

namespace pmu::test {
namespace {

using namespace std::chrono_literals;

class Stat : public testing::Test {
 protected:
  StatMeter open(const std::string& event) {
    const StatOptions options{.events = {event}};
    RowStyles styles;
    return *StatMeter::open(host, sources_, *StatMeter::plan(surveyor_, {}, options, styles),
                            options);
  }

  void wait(StatMeter& meter, int seconds) {
    meter.collectors().run_until(host.now() + std::chrono::seconds{seconds});
  }

  FakeHost host{server("icelake-sp", {.sockets = 1, .cores = 1, .threads = 1})};

 private:
  Sources sources_{host, nullptr};
  Surveyor surveyor_{host};
};

TEST_F(Stat, ATimeWithoutACounterInALongIntervalIsEstimated) {
  StatMeter meter = open("cpu/event=0x2e,umask=0x41/");
  host.set_rate({"cpu"}, 1000);
  host.set_share({"cpu"}, 0);
  wait(meter, 50);
  host.set_share({"cpu"}, 1);
  wait(meter, 10);
  host.advance(1s);
  EXPECT_DOUBLE_EQ(meter.read().at(0).value, 61'000);
}

TEST_F(Stat, AQueueMayHoldManyRequestsInEachCycle) {
  StatMeter meter = open("uncore_imc_0/event=0x80/");
  host.set_rate({"uncore_imc"}, 40 * 1.6e9);
  host.advance(1s);
  EXPECT_DOUBLE_EQ(meter.read().at(0).value, 64e9);
}

}  // namespace
}  // namespace pmu::test
