#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "collectors/model/formula.h"

namespace pmu {

/// A formula whose names have become positions, so that it is quick to work out again and again.
class Program {
 public:
  /// The formula may hold only numbers, operators and names.
  explicit Program(const Formula& formula);

  /// The names that run() wants values for, in order. kDurationName is not among them.
  const std::vector<std::string>& inputs() const { return inputs_; }
  bool linear() const { return linear_; }

  double run(std::span<const double> inputs, double seconds) const;

  bool operator==(const Program&) const = default;

 private:
  struct Step {
    Formula::Op op;
    double number;
    int input;  // Of a name; -1 for the duration.
    std::size_t operands;

    /// A formula's NaN equals itself.
    bool operator==(const Step& other) const {
      return std::tuple{op, std::bit_cast<std::uint64_t>(number), input, operands} ==
             std::tuple{other.op, std::bit_cast<std::uint64_t>(other.number), other.input,
                        other.operands};
    }
  };

  void append(const Formula& formula);
  double run_from(std::size_t& position, std::span<const double> inputs, double seconds) const;

  std::vector<std::string> inputs_;
  std::vector<Step> steps_;  // Each operator, then its operands.
  bool linear_;
};

}  // namespace pmu
