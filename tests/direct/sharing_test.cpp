#include <gmock/gmock.h>
#include <unistd.h>

#include <list>

#include "collectors/base/file.h"
#include "collectors/direct/direct_backend.h"
#include "collectors/host/topology.h"
#include "collectors/metrics/feed.h"
#include "tests/direct/bench.h"

namespace pmu::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t kTheirs = kEnable | 0x77;
constexpr const char* kSlice = "uncore_cha.0.0";

Register control(int counter) { return msr(0, 0xe01 + counter); }

testing::Matcher<double> between(double least, double most) {
  return testing::AllOf(testing::Ge(least - 1e-6), testing::Le(most + 1e-6));
}

TEST(DirectSharing, OnlyTheControlsOfFreeCountersAreWritten) {
  Bench bench{"icelake-sp"};
  bench.registers.set(control(3), kTheirs);
  bench.registers.set(control(2), 0x55);  // perf leaves its event code behind.
  const auto group = bench.open(events_on(kSlice, {1, 2}));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000, 2000));
  bench.stop();
  EXPECT_THAT(bench.registers.written,
              ElementsAre(FakeRegisters::key_of(control(1)), FakeRegisters::key_of(control(2))));
  EXPECT_EQ(bench.registers.get(control(2)), 0x55);
  EXPECT_EQ(bench.registers.get(msr(0, 0xe0b)), 0x77 * 1000);
}

TEST(DirectSharing, TooFewFreeCountersIsBusy) {
  Bench bench{"icelake-sp"};
  bench.registers.set(control(0), kTheirs);
  EXPECT_EQ(bench.engine().open(events_on(kSlice, {1, 0x36})).error().reason, Reason::kBusy);
  EXPECT_THAT(bench.registers.written, IsEmpty());
}

TEST(DirectSharing, WithNoEnableBitAnyControlThatIsNotZeroIsInUse) {
  Bench bench{"sapphirerapids"};
  bench.registers.set(msr(0, 0x2002), 0x55);
  EXPECT_EQ(bench.engine().open(events_on(kSlice, {0x36})).error().reason, Reason::kBusy);
}

TEST(DirectSharing, AStolenIntervalIsDroppedAndCountingMovesToAFreeCounter) {
  Bench bench{"icelake-sp"};
  const auto group = bench.open(events_on(kSlice, {1}));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000));
  bench.registers.set(control(3), kTheirs);
  bench.pass(5s);
  EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("another tool took"));
  bench.pass(2s);
  const auto reading = bench.engine().read(group);
  EXPECT_EQ(reading->values.at(0).count, 3000);
  EXPECT_EQ(reading->running, 3s);
  EXPECT_EQ(reading->enabled, 8s);
  bench.stop();
  EXPECT_EQ(bench.registers.get(control(3)), kTheirs);
  EXPECT_EQ(bench.registers.running(), 1);
}

TEST(DirectSharing, CountingResumesWhenTheOnlyCounterIsFreeAgain) {
  Bench bench{"icelake-sp"};
  const auto group = bench.open(events_on(kSlice, {0x11}));
  bench.registers.set(control(0), kTheirs);
  for (int i = 0; i < 2; ++i) {
    bench.pass(1s);
    EXPECT_EQ(bench.engine().read(group).error().reason, Reason::kBusy);
  }
  bench.registers.set(control(0), 0x77);
  EXPECT_EQ(bench.engine().read(group).error().reason, Reason::kBusy);
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(17'000));
}

TEST(DirectSharing, ATotalBridgesAShortTheftAndSkipsALongOne) {
  for (const int stolen : {10, 400}) {
    Bench bench{"icelake-sp"};
    DirectBackend backend{std::shared_ptr<direct::CounterService>{&bench.engine(), [](auto*) {}}};
    const SourceSpec spec = source_of(events_on(kSlice, {0x11}));
    Feed feed{spec};
    feed.set_open([&] { return backend.open(spec); });
    const auto total_after = [&](int seconds) {
      for (int i = 0; i < seconds; ++i) {
        feed.open_if_due(bench.host.now());
        bench.pass(1s);
        feed.read(bench.host.now());
      }
      return feed.tally().measured(0) ? std::optional{feed.tally().total(0)} : std::nullopt;
    };
    EXPECT_EQ(total_after(5), 5 * 17'000);
    bench.registers.set(control(0), kTheirs);
    EXPECT_EQ(total_after(stolen), std::nullopt);
    bench.registers.set(control(0), 0);
    EXPECT_THAT(total_after(100).value() / 17'000,
                stolen == 10 ? between(115, 115) : between(45, 105));
  }
}

TEST(DirectSharing, AGroupThatMissesAWholeIntervalForItsTurnLosesNothing) {
  Bench bench{"icelake-sp"};
  DirectBackend backend{std::shared_ptr<direct::CounterService>{&bench.engine(), [](auto*) {}}};
  std::list<Feed> feeds;
  for (int group = 0; group < 3; ++group) {
    const std::uint64_t first = 1 + 3 * group;
    const SourceSpec spec = source_of(events_on(kSlice, {first, first + 1, first + 2}));
    feeds.emplace_back(spec).set_open([&backend, spec] { return backend.open(spec); });
    feeds.back().open_if_due(bench.host.now());
  }
  // Two servers scrape every 15 s, 1.5 s apart.
  for (int scrape = 0; scrape < 19; ++scrape) {
    bench.pass(scrape % 2 == 0 ? 13500ms : 1500ms);
    for (Feed& feed : feeds) feed.read(bench.host.now());
  }
  for (int first = 1; const Feed& feed : feeds) {
    EXPECT_NEAR(feed.tally().total(0) / (1000 * first), 148.5, 0.5);
    first += 3;
  }
}

TEST(DirectSharing, TheClockThatShowsAFreezeRunsBesideAnyProgrammedCounter) {
  Bench bench{"icelake-sp"};
  DirectBackend backend{std::shared_ptr<direct::CounterService>{&bench.engine(), [](auto*) {}}};
  backend.pmus(*discover_topology(bench.host, false), "icelake-sp");
  auto source = *backend.open(source_of(events_on(kSlice, {1})));
  EXPECT_EQ(bench.registers.get(msr(0, 0x703)), kEnable);
  EXPECT_EQ(bench.registers.get(msr(1, 0x703)), 0);
  source.reset();
  EXPECT_EQ(bench.registers.get(msr(0, 0x703)), 0);
}

TEST(DirectSharing, ACounterThatWasResetGivesNoHugeCount) {
  Bench bench{"icelake-sp"};
  const auto group = bench.open(events_on(kSlice, {1}));
  bench.pass(5s);
  EXPECT_THAT(bench.counts(group), ElementsAre(5000));
  bench.registers.set(msr(0, 0xe0b), 0);
  bench.pass(1s);
  EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("reset a counter"));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(6000));
}

TEST(DirectSharing, AFrozenBoxIsThawedOnlyIfNobodyUsesIt) {
  Bench bench{"icelake-sp"};
  bench.registers.set(msr(0, 0xe00), 0x10100);
  bench.registers.set(control(0), kTheirs);
  EXPECT_THAT(bench.engine().open(events_on(kSlice, {1})).error().message, HasSubstr("frozen"));
  EXPECT_THAT(bench.registers.written, IsEmpty());

  bench.registers.set(control(0), 0);
  const auto group = bench.open(events_on(kSlice, {1}));
  EXPECT_EQ(bench.registers.get(msr(0, 0xe00)), 0x10000);
  bench.registers.set(msr(0, 0xe00), 0x10100);
  EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("froze"));
}

TEST(DirectSharing, AFreezeOfTheBoxSpoilsTheIntervalOfEveryGroupOnIt) {
  Bench bench{"icelake-sp"};
  const auto groups = {bench.open(events_on(kSlice, {1})), bench.open(events_on(kSlice, {2}))};
  bench.pass(1s);
  bench.registers.set(msr(0, 0xe00), 0x100);
  for (const auto group : groups) {
    EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("froze"));
  }
}

TEST(DirectSharing, CountersThatStandStillAreZeroOnlyIfUnfreezingChangesNothing) {
  for (const bool was_frozen : {false, true}) {
    Bench bench{"icelake-sp"};
    const auto group = bench.open(events_on(kSlice, {1}));
    bench.registers.frozen = true;
    int unfreezes = 0;
    bench.registers.after_write = [&](const Register& target) {
      if (target.address != 0xe00) return;
      ++unfreezes;
      bench.registers.frozen = !was_frozen;
      bench.registers.advance(1ms);
    };
    bench.pass(1s);
    EXPECT_EQ(static_cast<bool>(bench.engine().read(group)), !was_frozen);
    bench.pass(1s);
    EXPECT_THAT(bench.counts(group), ElementsAre(was_frozen ? 1000 : 0));
    EXPECT_EQ(unfreezes, 1);
  }
}

TEST(DirectSharing, AFreezeOfTheSocketIsToldAndLiftedOnceNobodyElseCounts) {
  Bench bench{"sapphirerapids"};
  const Register global = msr(0, 0x2ff0);
  const Register theirs = msr(0, 0x3002);
  const auto group = bench.open(events_on(kSlice, {1}));
  const auto elsewhere = bench.open(events_on("uncore_cha.1.0", {1}));
  bench.registers.set(global, 1);
  for (const std::uint64_t control : {0x77, 0}) {
    bench.registers.set(theirs, control);
    bench.pass(1s);
    EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("froze the socket"));
    EXPECT_EQ(bench.registers.get(global), control == 0 ? 0 : 1);
  }
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000));
  EXPECT_THAT(bench.counts(elsewhere), ElementsAre(3000));
}

TEST(DirectSharing, AnUncoreClockThatStandsStillShowsAFreezeThatCannotBeReadBack) {
  for (const auto& [map, box, unfreeze] :
       {std::tuple{"icelake-sp", kSlice, 61}, std::tuple{"haswell-ep", "uncore_qpi.0.0", 29}}) {
    Bench bench{map};
    const Register clock = msr(0, 0x704);
    bench.registers.after_read = [&](const Register&) {
      if (!bench.registers.frozen) bench.registers.set(clock, bench.registers.get(clock) + 1);
    };
    bench.open(events_on("uncore_ubox.0.0", {0xff}));
    const auto group = bench.open(events_on(box, {1}));
    bench.pass(1s);
    EXPECT_THAT(bench.counts(group), ElementsAre(1000));
    bench.pass(1s);
    bench.registers.frozen = true;
    bench.pass(1s);
    EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("froze the socket"));
    EXPECT_EQ(bench.registers.get(msr(0, 0x700)), 1ULL << unfreeze);
  }
}

TEST(DirectSharing, AnUncoreClockThatWasTurnedOffIsTakenForAFreeze) {
  Bench bench{"icelake-sp"};
  const Register clock = msr(0, 0x704);
  bench.registers.after_read = [&](const Register&) {
    bench.registers.set(clock, bench.registers.get(clock) + 1);
  };
  bench.open(events_on("uncore_ubox.0.0", {0xff}));
  const auto group = bench.open(events_on(kSlice, {1}));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000));
  bench.registers.set(msr(0, 0x703), 0);
  bench.pass(1s);
  EXPECT_THAT(bench.engine().read(group).error().message, HasSubstr("froze the socket"));
  EXPECT_EQ(bench.registers.get(msr(0, 0x700)), 1ULL << 61);
}

TEST(DirectSharing, AFilterThatAnotherToolCountsThroughIsSharedOrLeftAlone) {
  Bench bench{"skylake-sp"};
  const Register filter = msr(0, 0xe06);
  bench.registers.set(control(0), kEnable | 0x135);
  bench.registers.set(filter, 0x3b);
  EXPECT_EQ(bench.engine().open(events_on(kSlice, {0x235}, 0x33ULL << 32)).error().reason,
            Reason::kBusy);
  const auto group = bench.open(events_on(kSlice, {0x235}, 0x3bULL << 32));
  bench.registers.set(filter, 0x33);
  EXPECT_EQ(bench.engine().read(group).error().reason, Reason::kBusy);
  bench.stop();
  EXPECT_FALSE(bench.registers.written.contains(FakeRegisters::key_of(filter)));
}

TEST(DirectSharing, OurFilterStaysForAToolThatCameToUseIt) {
  for (const bool killed : {false, true}) {
    Bench bench{"skylake-sp"};
    const direct::GroupSpec spec = events_on(kSlice, {0x235}, 0x33ULL << 32);
    bench.open(spec);
    bench.registers.set(control(0), kEnable | 0x135);
    if (killed) {
      bench.kill();
      bench.open(spec);
    }
    bench.stop();
    EXPECT_EQ(bench.registers.get(msr(0, 0xe06)), 0x33);
    EXPECT_EQ(bench.registers.running(), 1);
  }
}

TEST(DirectSharing, TheNextStartClearsOurLeftoversAndNobodyElses) {
  Bench bench{"icelake-sp"};
  bench.open(events_on(kSlice, {1, 2, 3, 4}));
  bench.open(events_on("uncore_upi.1.0", {0x1c'0000'0f02}));
  bench.kill();
  EXPECT_EQ(bench.registers.running(), 5);
  bench.registers.set(control(0), kTheirs);

  bench.engine();
  EXPECT_EQ(bench.registers.running(), 1);
  EXPECT_EQ(bench.registers.get(control(0)), kTheirs);
}

TEST(DirectSharing, ASecondInstanceTakesWhatTheFirstLeaves) {
  Bench bench{"icelake-sp"};
  const auto first = bench.open(events_on(kSlice, {1, 2, 3}));
  auto other = bench.new_engine();
  EXPECT_EQ(other->open(events_on(kSlice, {1, 2})).error().reason, Reason::kBusy);
  const auto second = other->open(events_on(kSlice, {5}));
  bench.pass(1s);
  EXPECT_EQ(other->read(*second)->values.at(0).count, 5000);
  other.reset();
  bench.pass(1s);
  EXPECT_THAT(bench.counts(first), ElementsAre(2000, 4000, 6000));
}

TEST(DirectSharing, NothingIsWrittenThatCannotBeJournalled) {
  Bench bench{"icelake-sp"};
  const std::string other = bench.folder.write("run/other", "kept");
  ASSERT_EQ(::symlink(other.c_str(), (bench.folder.path() + "/run/claims").c_str()), 0);
  EXPECT_THAT(bench.engine().open(events_on(kSlice, {1})).error().message, HasSubstr("claims"));
  EXPECT_THAT(bench.registers.written, IsEmpty());
  EXPECT_EQ(*read_bytes(other, 100), "kept");
  EXPECT_TRUE(bench.engine().open(events_on("power.0.0", {2})));
}

TEST(DirectSharing, AJournalThatCannotBeMadeIsNotTakenForAbsentHardware) {
  Bench bench{"icelake-sp"};
  direct::Engine engine{bench.host, bench.registers, bench.folder.path() + "/no/run"};
  ASSERT_TRUE(engine.survey("icelake-sp"));
  const Error error = engine.open(events_on(kSlice, {1})).error();
  EXPECT_EQ(error.reason, Reason::kPermissionDenied);
  EXPECT_THAT(error.message, HasSubstr("/no/run"));
}

TEST(DirectSharing, AJournalOfRubbishDoesNoHarm) {
  Bench bench{"icelake-sp"};
  bench.folder.write("run/claims", std::string(1000, '\xff'));
  const auto group = bench.open(events_on(kSlice, {1}));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000));
  bench.kill();
  bench.engine();
  EXPECT_EQ(bench.registers.running(), 0);
}

}  // namespace
}  // namespace pmu::test
