#include "collectors/base/duration_text.h"

#include <gtest/gtest.h>

namespace pmu {
namespace {

using namespace std::chrono_literals;

TEST(DurationText, IsReadAsPrometheusWritesIt) {
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("1m30s"), 90s);
  EXPECT_EQ(parse_duration("1m5ms"), 60'005ms);
  EXPECT_EQ(parse_duration("1w2d3h"), 219h);
  EXPECT_EQ(parse_duration("1y"), 8760h);
  EXPECT_EQ(parse_duration(" 1.5 S "), 1500ms);
  EXPECT_EQ(parse_duration("1h 30m"), 90min);
}

TEST(DurationText, IsRefusedUnlessItIsWholeAndInRange) {
  for (const char* text :
       {"", "90", "s", "1m30", "30s1m", "1s1s", "-1s", "1m-5s", "nans", "infs", "1e300s", "5min"}) {
    EXPECT_EQ(parse_duration(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace pmu
