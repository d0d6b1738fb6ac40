#include "collectors/direct/freeze_witness.h"

#include "collectors/direct/register_map.h"

namespace pmu::direct {
namespace {

constexpr std::chrono::seconds kRenewEvery{5};

}  // namespace

FreezeWitness::FreezeWitness(std::shared_ptr<CounterService> service, const std::string& clock_box)
    : service_(std::move(service)),
      clock_{.address = clock_box,
             .counters = {{.event = "the uncore clock", .encoding = {{kFixedConfig}}}}} {
  renew();
}

FreezeWitness::~FreezeWitness() {
  if (group_) service_->close(*group_);
}

void FreezeWitness::renew() {
  const std::scoped_lock lock{mutex_};
  const auto now = std::chrono::steady_clock::now();
  if (now < renew_at_) return;
  renew_at_ = now + kRenewEvery;
  // A failure means that another tool has the clock enabled, which serves as well.
  if (group_) {
    (void)service_->read(*group_);
  } else if (const auto opened = service_->open(clock_)) {
    group_ = *opened;
  }
}

}  // namespace pmu::direct
