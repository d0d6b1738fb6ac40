#include "tests/rig/fake_accounts.h"

#include <cmath>
#include <utility>

namespace pmu::test {

class FakeAccounts::Program final : public CgroupAccounts {
 public:
  explicit Program(FakeAccounts& owner) : owner_(owner) {
    const std::scoped_lock lock{owner_.mutex_};
    owner_.programs_.push_back(this);
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() override {
    const std::scoped_lock lock{owner_.mutex_};
    std::erase(owner_.programs_, this);
  }

  Result<void> watch(CpuId cpu, std::uint32_t first_counter,
                     const std::vector<int>& events) override {
    const std::scoped_lock lock{owner_.mutex_};
    cpus_[cpu.value] = {first_counter, events};
    return {};
  }

  Result<Bookings> drain(const std::vector<CpuId>& /*cpus*/) override {
    const std::scoped_lock lock{owner_.mutex_};
    return std::exchange(bookings_, {});
  }

  Result<Notice> notice() override {
    const std::scoped_lock lock{owner_.mutex_};
    return Notice{.cgroup_changes = owner_.changes_};
  }

  void book(const std::vector<std::uint64_t>& lineage, const Run& run) {
    if (!cpus_.contains(run.cpu)) return;
    const auto& [first_counter, events] = cpus_.at(run.cpu);
    CgroupUsage usage{lineage, first_counter, static_cast<std::uint64_t>(run.seconds * 1e9)};
    for (const int event : events) {
      const auto given = run.events.find(event);
      const double whole = event == kClock             ? run.seconds * 1e9
                           : given == run.events.end() ? 0
                                                       : given->second;
      usage.counts.push_back(std::llround(whole * run.share));
    }
    bookings_.usage.push_back(std::move(usage));
  }

  void overflow() { ++bookings_.refused; }

 private:
  FakeAccounts& owner_;
  std::map<int, std::pair<std::uint32_t, std::vector<int>>> cpus_;
  Bookings bookings_;
};

std::unique_ptr<CgroupAccounts> FakeAccounts::open() { return std::make_unique<Program>(*this); }

void FakeAccounts::book(const std::vector<std::uint64_t>& lineage, const Run& run) {
  const std::scoped_lock lock{mutex_};
  for (Program* program : programs_) program->book(lineage, run);
}

void FakeAccounts::note_change() {
  const std::scoped_lock lock{mutex_};
  ++changes_;
}

void FakeAccounts::overflow() {
  const std::scoped_lock lock{mutex_};
  for (Program* program : programs_) program->overflow();
}

std::size_t FakeAccounts::programs() const {
  const std::scoped_lock lock{mutex_};
  return programs_.size();
}

}  // namespace pmu::test
