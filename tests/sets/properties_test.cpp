#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "collectors/formats/catalog_files.h"
#include "collectors/formats/event_syntax.h"
#include "collectors/formats/formula_syntax.h"
#include "collectors/formats/likwid_group.h"
#include "collectors/formats/mapfile.h"
#include "collectors/model/program.h"
#include "collectors/plan/encoder.h"
#include "collectors/sets/shape.h"

namespace pmu {
namespace {

std::uint64_t below(std::uint64_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::uint64_t>(0, limit));
}

std::string spelt(std::uint64_t number) {
  return below(2) == 0 ? std::to_string(number) : fmt::format("0x{:X}", number);
}

/// Its umask is split over two ranges.
Pmu cache_slice() {
  const PmuFormat format{.terms = {{"event", *parse_bit_field("config:0-7")},
                                   {"umask", *parse_bit_field("config:8-15,32-57")},
                                   {"thresh", *parse_bit_field("config:24-31")}}};
  return {.family = "uncore_cha", .format = std::make_shared<PmuFormat>(format)};
}

RC_GTEST_PROP(Encodings, EveryWayToWriteAnEventGivesItsRegistersBitsOrNone, ()) {
  const std::uint64_t code = below(256);
  const std::uint64_t umask = below(256);
  const std::uint64_t extension = below(std::uint64_t{1} << 27);
  const std::uint64_t threshold = below(300);
  const std::uint64_t merged = extension << 8 | umask;

  std::vector events{*parse_event(fmt::format("cha/thresh={},umask={},event={}/", spelt(threshold),
                                              spelt(merged), spelt(code)))};
  for (const auto& [mask, more] : {std::pair{umask, extension}, {merged, extension}, {merged, 0}}) {
    Catalog catalog;
    RC_ASSERT(!!read_catalog_json(
        fmt::format(R"([{{"EventName": "E", "Unit": "CHA", "EventCode": "{}", "UMask": "{}",
                          "UMaskExt": "{}", "CounterMask": "{}"}}])",
                    spelt(code), spelt(mask), spelt(more), spelt(threshold)),
        "file", catalog));
    events.push_back(catalog.events().at(0).event);
  }
  for (const Event& event : events) {
    const auto encoding = encode(event, cache_slice());
    RC_ASSERT(!!encoding == (extension >> 26 == 0 && threshold < 256));
    if (!encoding) continue;
    RC_ASSERT(encoding->config[0] == (extension << 32 | threshold << 24 | umask << 8 | code));
  }
}

/// A formula with no more parentheses than it needs, and its value when a, b and the time are 3, 5
/// and 2.
struct Written {
  std::string text;
  double value;
  int binding = 2;
};

Written any_formula(int depth) {
  if (depth == 0 || below(4) == 0) {
    const std::vector<Written> leaves{{"a", 3},        {"b", 5},   {"duration_time", 2},
                                      {"1.E-01", 0.1}, {"64", 64}, {"-4", -4}};
    return leaves[below(leaves.size())];
  }
  const char sign = "+-*/"[below(4)];
  const int binding = sign == '+' || sign == '-' ? 0 : 1;
  const auto operand = [&](int least) {
    Written written = any_formula(depth - 1);
    if (written.binding < least) written.text = "(" + written.text + ")";
    return written;
  };
  const Written left = operand(binding);
  const Written right = operand(binding + 1);
  const double value = sign == '+'        ? left.value + right.value
                       : sign == '-'      ? left.value - right.value
                       : sign == '*'      ? left.value * right.value
                       : right.value == 0 ? std::nan("")
                                          : left.value / right.value;
  const std::string gap(below(2), ' ');
  return {left.text + gap + sign + gap + right.text, value, binding};
}

double value_of(const Formula& formula, double a, double b, double seconds) {
  const Program program{formula};
  std::vector<double> inputs;
  for (const auto& name : program.inputs()) inputs.push_back(name == "a" ? a : b);
  return program.run(inputs, seconds);
}

RC_GTEST_PROP(Formulas, MeanWhatArithmeticSays, ()) {
  const Written written = any_formula(5);
  RC_LOG() << written.text;
  const double value = value_of(simplify(*parse_formula(written.text)), 3, 5, 2);
  RC_ASSERT(value == written.value || (std::isnan(value) && std::isnan(written.value)));
}

RC_GTEST_PROP(Formulas, ThatBecomeCountersAddUpAlikeHoweverOftenTheyAreRead, ()) {
  Formula formula;
  for (int tries = 0; tries < 200 && shape_of(formula) == Shape::kOther; ++tries) {
    formula = simplify(*parse_formula(any_formula(3).text));
    if (formula.operands.empty()) formula = {};
  }
  const Shape shape = shape_of(formula);
  RC_PRE(shape != Shape::kOther);
  const auto gain = [&](double a, double b, double seconds) {
    return value_of(formula, a, b, seconds) * (shape == Shape::kRate ? seconds : 1);
  };
  const double whole = gain(10, 20, 4);
  RC_PRE(!std::isnan(whole));
  RC_ASSERT(gain(3, 0, 1) >= 0.0);
  RC_ASSERT(std::abs(gain(3, 0, 1) + gain(7, 20, 3) - whole) <= 1e-9 * whole);
}

RC_GTEST_PROP(Groups, AreReadAlikeWhateverTheBlanksAndTheOrderOfOptions, ()) {
  const auto gap = [](std::uint64_t least) {
    return std::string(least + below(3), below(2) == 0 ? ' ' : '\t');
  };
  const std::uint64_t threshold = below(256);
  const std::string option =
      fmt::format("{}{:x}", below(2) ? "THRESHOLD=" : "threshold=0x", threshold);
  const std::string counter = below(2) ? "PMC0:INVERT:" + option : "pmc0:" + option + ":invert";
  std::string text;
  for (const std::string& line :
       {std::string{"EVENTSET"}, counter + gap(1) + "E", std::string{"METRICS"},
        "A" + gap(1) + "b [s]" + gap(1) + "PMC0"}) {
    text += gap(0) + line + gap(0);
    for (auto ends = below(3) + 1; ends > 0; --ends) text += below(2) ? "\n" : "\r\n";
  }
  const LikwidGroup group = *parse_likwid_group(text, "file");
  RC_ASSERT(group.events.size() == 1U && group.metrics.size() == 1U);
  RC_ASSERT(
      !!(group.events[0].counter == LikwidCounter{"PMC0", {{"invert"}, {"threshold", threshold}}}));
  RC_ASSERT(group.metrics[0].title == "A b [s]");
}

RC_GTEST_PROP(Mapfiles, MatchAWholeModelAndASteppingOnlyIfTheyNameOne, ()) {
  const auto number = [](std::uint64_t limit) { return static_cast<int>(below(limit)); };
  const std::vector models{0x5, 0x55, 0x5a, 0xa5};
  const Processor listed{"GenuineIntel", 6, models[below(4)], number(2)};
  const Processor ours{"GenuineIntel", 6, models[below(4)], number(2)};
  const auto model = fmt::format("GenuineIntel-6-{:X}", listed.model);
  RC_ASSERT(*matches_processor(model, ours) == (listed.model == ours.model));
  RC_ASSERT(*matches_processor(fmt::format("{}-[{}F]", model, listed.stepping), ours) ==
            (listed.model == ours.model && listed.stepping == ours.stepping));
}

}  // namespace
}  // namespace pmu
