#include "collectors/opener/engine/readout_group.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "collectors/opener/engine/wide_counts.h"

namespace pmu::direct {
namespace {

constexpr int kEnergyFractionBits = 32;

/// A readout, with the constants that its box gives it.
struct Input {
  const Readout* readout = nullptr;
  std::uint64_t address = 0;
  int shift = 0;
  double limit = 0;  ///< See Readout::below.
};

Result<Input> prepare(const Readout& readout, int box, BoxRegisters& registers) {
  Input input{&readout, readout.address(box)};
  if (readout.energy_unit) input.shift = kEnergyFractionBits - *readout.energy_unit;
  if (const auto& constant = readout.below ? readout.below : readout.energy_from) {
    const auto value = registers.read(*constant);
    if (!value) return value.error();
    if (*value == 0) {
      return Error{Reason::kNotSupported,
                   fmt::format("register {:#x} gives {} no scale", constant->at, readout.name)};
    }
    if (readout.below) {
      input.limit = static_cast<double>(*value);
    } else {
      input.shift = kEnergyFractionBits - static_cast<int>(*value);
    }
  }
  return input;
}

std::vector<int> widths_of(const std::vector<Input>& inputs) {
  std::vector<int> widths;
  for (const auto& input : inputs) {
    widths.push_back(input.readout->level ? 64 : std::popcount(input.readout->mask));
  }
  return widths;
}

class ReadoutGroup : public Group {
 public:
  ReadoutGroup(const Unit& unit, std::vector<Input> inputs, BoxRegisters registers, Host& host)
      : unit_(unit),
        inputs_(std::move(inputs)),
        registers_(std::move(registers)),
        host_(host),
        counts_(widths_of(inputs_), unit.max_rate),
        words_(inputs_.size()) {}

  Result<Reading> read() override {
    if (auto sampled = sample(); !sampled) return sampled.error();
    if (spoilt_) return *std::exchange(spoilt_, std::nullopt);
    Reading reading = counts_.reading();
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      reading.values[i].count <<= inputs_[i].shift;
      if (inputs_[i].readout->level) reading.values[i] = level(inputs_[i], words_[i]);
    }
    return reading;
  }

  Duration due() const override { return due_; }

  // A read that fails here loses nothing yet, and the counts notice if too many do.
  void tend() override {
    if (host_.now() >= due_) (void)sample();
  }

 private:
  Value level(const Input& input, std::uint64_t word) const {
    const Readout& readout = *input.readout;
    const auto value = static_cast<double>(extract_bits(word, readout.mask));
    return {.level = readout.below ? input.limit - value : value,
            .present =
                (word & readout.valid) == readout.valid && (value != 0 || !unit_.absent_if_zero)};
  }

  Result<void> sample() {
    due_ = host_.now() + counts_.sample_every();
    std::vector<std::uint64_t> counts;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const auto word = registers_.read_counter(inputs_[i].address);
      if (!word) return word.error();
      words_[i] = *word;
      const Readout& readout = *inputs_[i].readout;
      counts.push_back(readout.level ? 0 : extract_bits(*word, readout.mask));
    }
    if (auto added = counts_.sample(counts, host_.now()); !added) spoilt_ = added.error();
    return {};
  }

  const Unit& unit_;
  std::vector<Input> inputs_;
  BoxRegisters registers_;
  Host& host_;
  WideCounts counts_;
  std::vector<std::uint64_t> words_;
  std::optional<Error> spoilt_;
  Duration due_{};
};

}  // namespace

Result<std::unique_ptr<Group>> open_readouts(const Unit& unit, const LocatedBox& site,
                                             const std::vector<CounterSpec>& counters,
                                             RegisterSpaces& spaces, Host& host) {
  BoxRegisters registers{spaces, site.place};
  std::vector<Input> inputs;
  for (const auto& counter : counters) {
    const auto readout =
        std::ranges::find(unit.readouts, counter.encoding.config[0], &Readout::config);
    if (readout == unit.readouts.end()) {
      return Error{Reason::kNotSupported, "there is no counter for " + counter.event};
    }
    const auto input = prepare(*readout, site.box.number, registers);
    if (!input) return input.error();
    inputs.push_back(*input);
  }
  auto group = std::make_unique<ReadoutGroup>(unit, std::move(inputs), registers, host);
  if (const auto first = group->read(); !first) return first.error();
  return std::unique_ptr<Group>{std::move(group)};
}

}  // namespace pmu::direct
