#include "collectors/plan/packing.h"

#include <gtest/gtest.h>

#include <deque>

namespace pmu {
namespace {

using Codes = std::vector<std::uint64_t>;
using Groups = std::vector<Codes>;

/// Two boxes with two counters each.
class Packer : public testing::Test {
 protected:
  /// Adds a series that needs these events on one box.
  void want(const Codes& codes, std::size_t box = 0, std::uint32_t counters = 0) {
    auto& bundle = bundles_.emplace_back();
    for (const std::uint64_t code : codes) {
      const CounterSpec counter{.encoding = {.config = {code}}, .counters = counters};
      bundle.push_back(&sites_.emplace_back(Site{&pmu, &pmu.boxes[box], {}, counter}));
    }
  }

  /// It also checks that each site is told where its own event is.
  Groups groups() {
    packing = pack(bundles_, {});
    for (std::size_t i = 0; i < bundles_.size(); ++i) {
      for (const Site* site : bundles_[i]) {
        const Placement place = packing.placements[i].at(site);
        EXPECT_EQ(packing.sources.at(place.source).cpu, site->box->cpu);
        EXPECT_EQ(packing.sources.at(place.source).counters.at(place.counter), site->counter);
      }
    }
    Groups found;
    for (const SourceSpec& source : packing.sources) {
      auto& codes = found.emplace_back();
      for (const CounterSpec& counter : source.counters)
        codes.push_back(counter.encoding.config[0]);
    }
    return found;
  }

  Pmu pmu{.family = "uncore_imc", .limits = {.counters = 2}, .boxes = {{.cpu = {0}}, {.cpu = {4}}}};
  Packing packing;

 private:
  std::deque<Site> sites_;
  std::vector<std::vector<const Site*>> bundles_;
};

TEST_F(Packer, TheEventsOfARatioShareAGroupAndASumUsesThemThere) {
  want({3});
  want({1});
  want({1, 2});
  want({4});
  EXPECT_EQ(groups(), (Groups{{1, 2}, {3, 4}}));
  EXPECT_FALSE(packing.split_a_bundle);
  EXPECT_EQ(packing.units.at(0).counters, 4);
}

TEST_F(Packer, AnEventOfTwoRatiosIsCountedTwice) {
  want({1, 2});
  want({1, 3});
  EXPECT_EQ(groups(), (Groups{{1, 2}, {1, 3}}));
}

TEST_F(Packer, AFormulaThatIsTooLargeIsSplitAndSaysSo) {
  want({1, 2, 3});
  EXPECT_EQ(groups(), (Groups{{1, 2}, {3}}));
  EXPECT_TRUE(packing.split_a_bundle);
}

TEST_F(Packer, EventsThatNeedTheSameCounterStayApart) {
  want({1}, 0, 0b01);
  want({2}, 0, 0b01);
  want({3}, 0, 0b10);
  EXPECT_EQ(groups(), (Groups{{1, 3}, {2}}));
}

TEST_F(Packer, EachBoxHasGroupsOfItsOwnWhetherOrNotTheyAreAlike) {
  want({1, 2}, 0);
  want({1, 2}, 1);
  EXPECT_EQ(groups(), (Groups{{1, 2}, {1, 2}}));
  want({3}, 1);
  EXPECT_EQ(groups(), (Groups{{1, 2}, {1, 2}, {3}}));
}

TEST_F(Packer, AThousandEventsFillTheirGroupsAndAnEarlyOneIsFoundAgain) {
  for (std::uint64_t code = 1; code <= 1000; ++code) want({code});
  want({1});
  EXPECT_EQ(groups().size(), 500U);
}

}  // namespace
}  // namespace pmu
