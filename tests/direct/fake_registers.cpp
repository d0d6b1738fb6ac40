#include "tests/direct/fake_registers.h"

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "collectors/opener/engine/pci_address.h"

namespace pmu::test {
namespace {

using direct::Space;

constexpr int kCpusInSocket = 4;

Register high_half(Register target) {
  target.address += 4;
  return target;
}

}  // namespace

Register msr(int socket, std::uint64_t address) {
  return {Space::kMsr, static_cast<std::uint64_t>(socket * kCpusInSocket), address};
}

Register pci(const std::string& function, std::uint64_t offset) {
  return {Space::kPci, direct::PciAddress::parse("0000:" + function).value().packed(), offset, 4};
}

Register mmio(std::uint64_t address) { return {Space::kMmio, 0, address}; }

FakeRegisters::Key FakeRegisters::key_of(const Register& target) {
  return {target.space, target.device / (target.space == Space::kMsr ? kCpusInSocket : 1),
          target.address};
}

Result<void> FakeRegisters::reach(const Register& target) {
  if (refused.contains(target.space)) return refused.at(target.space);
  if (target.space == Space::kMsr && offline_cpus.contains(target.device)) {
    return system_error(ENXIO, "reach a CPU");
  }
  if (target.space == Space::kMsr) interrupted_cpus.insert(target.device);
  return {};
}

Result<std::uint64_t> FakeRegisters::read(const Register& target) {
  if (auto reached = reach(target); !reached) return reached.error();
  ++reads;
  const std::uint64_t value = get(target);
  if (after_read) after_read(target);
  return value;
}

Result<void> FakeRegisters::write(const Register& target, std::uint64_t value) {
  if (auto reached = reach(target); !reached) return reached;
  if (read_only) return system_error(EPERM, "write");
  written.insert(key_of(target));
  set(target, value);
  if (after_write) after_write(target);
  return {};
}

void FakeRegisters::set_wide(const Register& target, std::uint64_t value) {
  if (target.space != Space::kPci) return set(target, value);
  set(target, value & 0xffffffff);
  set(high_half(target), value >> 32);
}

void FakeRegisters::add_counter(const Register& control, const Register& count,
                                std::uint64_t enable) {
  counters_.push_back({.count = count, .control = control, .enable = enable});
}

void FakeRegisters::add_free_running(const Register& count, int width, double per_second) {
  counters_.push_back({count, width, per_second});
}

void FakeRegisters::advance(Duration time) {
  for (const Counter& counter : counters_) {
    double rate = counter.per_second;
    if (counter.control && !frozen && (get(*counter.control) & counter.enable) != 0) {
      rate = 1000.0 * static_cast<double>(get(*counter.control) & 0xffff);
    }
    std::uint64_t count = get(counter.count);
    if (counter.count.space == Space::kPci) count |= get(high_half(counter.count)) << 32;
    count += std::llround(rate * to_seconds(time));
    set_wide(counter.count, count & ~std::uint64_t{0} >> (64 - counter.width));
  }
}

std::size_t FakeRegisters::running() {
  return std::ranges::count_if(counters_, [&](const Counter& counter) {
    return counter.control && (get(*counter.control) & counter.enable) != 0;
  });
}

}  // namespace pmu::test
