#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "collectors/base/time.h"
#include "collectors/opener/engine/register_space.h"

namespace pmu::test {

using direct::Register;

/// An MSR of a socket, which each of its four CPUs reaches.
Register msr(int socket, std::uint64_t address);
Register pci(const std::string& function, std::uint64_t offset);
Register mmio(std::uint64_t address);

/// Registers in memory. One that was never set reads as 0.
class FakeRegisters final : public direct::RegisterSpaces {
 public:
  using Key = std::tuple<direct::Space, std::uint64_t, std::uint64_t>;
  static Key key_of(const Register& target);

  Result<std::uint64_t> read(const Register& target) override;
  Result<void> write(const Register& target, std::uint64_t value) override;

  /// As the hardware, or another tool, would. `set_wide` fills two dwords of PCI space.
  void set(const Register& target, std::uint64_t value) { values_[key_of(target)] = value; }
  void set_wide(const Register& target, std::uint64_t value);
  std::uint64_t get(const Register& target) { return values_[key_of(target)]; }

  /// While `control` has any of the `enable` bits, `count` rises each second by 1000 times the
  /// control's low 16 bits.
  void add_counter(const Register& control, const Register& count, std::uint64_t enable);
  void add_free_running(const Register& count, int width, double per_second);
  void advance(Duration time);
  /// The controls that are counting.
  std::size_t running();

  std::set<Key> written;
  std::size_t reads = 0;
  std::set<std::uint64_t> interrupted_cpus;  ///< Those that an MSR was reached on.
  std::set<std::uint64_t> offline_cpus;
  std::map<direct::Space, Error> refused;  ///< Every access to the space gives this.
  bool read_only = false;
  bool frozen = false;  ///< Programmable counters stand still.
  std::function<void(const Register&)> after_read;
  std::function<void(const Register&)> after_write;

 private:
  struct Counter {
    Register count;
    int width = 48;
    double per_second = 0;
    std::optional<Register> control;
    std::uint64_t enable = 0;
  };
  Result<void> reach(const Register& target);

  std::map<Key, std::uint64_t> values_;
  std::vector<Counter> counters_;
};

}  // namespace pmu::test
