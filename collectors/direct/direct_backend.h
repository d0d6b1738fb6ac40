#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collectors/direct/counter_service.h"
#include "collectors/direct/freeze_witness.h"
#include "collectors/model/machine.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Direct access as the planner and the collectors see it: PMUs like the kernel's, and sources.
class DirectBackend : public SourceOpener {
 public:
  /// Several threads may call the service at once.
  explicit DirectBackend(std::shared_ptr<direct::CounterService> service)
      : service_(std::move(service)) {}
  /// A backend in which every family has this fault.
  explicit DirectBackend(Error refusal) : refusal_(std::move(refusal)) {}

  /// The boxes of the register map `registers`, as found now. A family that cannot be reached is
  /// one PMU with a fault; one that this machine lacks is left out, as are all if there is no such
  /// map.
  std::vector<Pmu> pmus(const Machine& machine, const std::string& registers);

  Result<std::unique_ptr<Source>> open(const SourceSpec& spec) override;

 private:
  std::shared_ptr<direct::FreezeWitness> witness_for(const std::string& address);

  std::shared_ptr<direct::CounterService> service_;
  Error refusal_;
  std::mutex mutex_;
  std::map<std::string, std::string> clock_of_;                            ///< Box addresses, both.
  std::map<std::string, std::weak_ptr<direct::FreezeWitness>> witnesses_;  ///< By clock.
};

}  // namespace pmu
