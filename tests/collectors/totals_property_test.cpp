#include <rapidcheck.h>

#include <cmath>

#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

int draw(int first, int end) { return *rc::gen::resize(100, rc::gen::inRange(first, end)); }

template <typename T>
T one_of(const std::vector<T>& choices) {
  return choices[draw(0, static_cast<int>(choices.size()))];
}

/// Remembers each total, through any time for which it is absent.
class Watcher {
 public:
  void check(Rig& rig) {
    for (const auto& sample : rig.samples()) {
      if (!sample.name.ends_with("_total") && sample.values.size() == 1) continue;
      auto& before = seen_[{sample.name, sample.labels}];
      before.resize(sample.values.size());
      for (std::size_t i = 0; i < before.size(); ++i) {
        RC_ASSERT(std::isfinite(sample.values[i]));
        RC_ASSERT(sample.values[i] >= before[i]);
      }
      before = sample.values;
    }
  }

 private:
  std::map<std::pair<std::string, Labels>, std::vector<double>> seen_;
};

Duration some_time() { return one_of<Duration>({1ms, 100ms, 400ms, 1s, 3s, 15s}); }

Select some_counters() {
  const auto chosen = one_of<Select>({{},
                                      kInstructions,
                                      {"cpu", 0x100d},
                                      {"cpu", 0x8200},
                                      {"msr"},
                                      {"uncore_imc_free_running"},
                                      {"uncore_imc_1"},
                                      {"uncore_cha"},
                                      {"uncore_upi"},
                                      {"uncore_ubox"},
                                      kPackageEnergy});
  return draw(0, 2) == 0 ? chosen : chosen.on_cpu(draw(0, 4));
}

void disturb(Rig& rig) {
  constexpr const char* kEnergyFile = "/sys/class/powercap/intel-rapl:0/energy_uj";
  const Select counters = some_counters();
  one_of<std::function<void()>>({
      [&] { rig.host.set_rate(counters, one_of<double>({0, 1, 1e6, 2e9})); },
      // Large steps wrap the 64 bits, or look like a count that went backwards.
      [&] { rig.host.count(counters, std::uint64_t{1} << draw(0, 64)); },
      [&] { rig.host.count(counters, -static_cast<std::uint64_t>(draw(1, 1000))); },
      [&] { rig.host.set_share(counters, one_of<double>({0, 0.001, 0.3, 1})); },
      [&] { rig.host.fail_reads(counters, one_of<int>({0, 0, EIO, ENODEV})); },
      [&] { rig.host.deny(counters, one_of<int>({0, 0, EACCES, ENOENT, EMFILE})); },
      [&] { rig.host.set_online(draw(1, 4), draw(0, 2) == 1); },
      [&] {
        rig.host.set_file(kEnergyFile,
                          one_of<std::string>({"0", "-5", "262143328850", "999999999999", "x"}));
      },
      [&] { rig.collector(one_of<std::string>({"core", "memory"})).set_yielded(draw(0, 2) == 1); },
      [&] { rig.host.advance(some_time() * 10); },
  })();
}

/// Withholding every series would satisfy a bound, so each test ends by asking for them back.
void heal(Rig& rig) {
  for (int cpu = 1; cpu < 4; ++cpu) rig.host.set_online(cpu, true);
  rig.host.set_share({}, 1);
  rig.host.fail_reads({}, 0);
  rig.host.deny({}, 0);
  rig.host.set_rate({}, 1e9);
  rig.collector("core").set_yielded(false);
  for (const Duration time : {60s, 1s, 1s}) rig.tick(time);
}

constexpr Shape kSmall{.cores = 2, .threads = 1};

TEST(Totals, NeverFallWhateverTheHostDoes) {
  EXPECT_TRUE(rc::check([] {
    Rig rig{server(one_of<std::string>({"icelake-sp", "graniterapids"}), kSmall),
            {.collectors = {{"memory", {.numbers = {{"peak_bytes_per_second", 1e11}}}}}},
            [](FakeHost& host) { host.set_rate({}, 2e9); }};
    Watcher watcher;
    for (int steps = draw(1, 30); steps > 0; --steps) {
      disturb(rig);
      rig.tick(some_time());
      watcher.check(rig);
    }
    heal(rig);
    watcher.check(rig);
    RC_ASSERT(rig.sum(kInstructionsTotal) > 0);
  }));
}

TEST(Totals, AreExactAtASteadyRateHoweverTheCountersAreShared) {
  EXPECT_TRUE(rc::check([] {
    Rig rig{server("icelake-sp", kSmall), only("core")};
    const Duration start = rig.host.now();
    rig.host.set_rate(kInstructions, 1e9);
    for (int steps = draw(1, 30); steps > 0; --steps) {
      rig.host.set_share(kInstructions.on_cpu(draw(0, 4)), draw(1, 101) / 100.0);
      rig.tick(100ms + some_time());
    }
    const double truth = 4e9 * to_seconds(rig.host.now() - start);
    RC_ASSERT(std::abs(*rig.sum(kInstructionsTotal) / truth - 1) < 1e-5);
  }));
}

TEST(Totals, NeverRunAheadOfASteadyRateThroughStarvationFailuresAndHotplug) {
  EXPECT_TRUE(rc::check([] {
    Rig rig{server("icelake-sp", kSmall), only("core")};
    const Duration start = rig.host.now();
    rig.host.set_rate(kInstructions, 1e9);
    for (int steps = draw(1, 30); steps > 0; --steps) {
      rig.host.set_share(kInstructions.on_cpu(draw(0, 4)), one_of<double>({0, 0.5, 1}));
      rig.host.fail_reads(kInstructions.on_cpu(draw(0, 4)), one_of<int>({0, 0, EIO}));
      if (draw(0, 10) == 0) rig.host.set_online(draw(1, 4), draw(0, 2) == 1);
      rig.tick(some_time());
      const double most = 2e9 * to_seconds(rig.host.now() - start) * (1 + 1e-6);
      for (const auto& node : rig.samples(kInstructionsTotal)) RC_ASSERT(node.values[0] <= most);
    }
    heal(rig);
    RC_ASSERT(rig.sum(kInstructionsTotal) >= 4e9);
  }));
}

}  // namespace
}  // namespace pmu::test
