#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/host/host.h"
#include "collectors/model/plan.h"
#include "collectors/model/platform.h"
#include "collectors/model/settings.h"
#include "collectors/survey/hardware_watch.h"
#include "collectors/survey/workload_watch.h"

namespace pmu {

/// A machine, and the platform file that describes it.
struct Survey {
  Machine machine;
  Platform platform;
};

/// A machine, and what is to be measured on it.
struct PlannedMachine {
  Survey survey;
  Plan plan;
  bool only_workloads = false;  ///< The collectors that the plan lacks stay as they are.
};

/// Changes when a new plan would differ from the last.
struct Fingerprint {
  std::string hardware;
  std::uint64_t workloads = 0;
  std::uint64_t retests = 0;  ///< Rises at each look while a self-test waits for its counters.

  bool operator==(const Fingerprint&) const = default;
};

/// Gives the PMUs that direct access reaches, from the named file in config/registers/.
using DirectPmus = std::function<std::vector<Pmu>(const Machine&, const std::string& registers)>;

/// Goes from a host and the settings to a plan. One thread uses it at a time. A copy is cheap, so
/// work that may fail or block can be done on one.
class Surveyor {
 public:
  /// `direct_pmus` is empty where there is no direct access.
  explicit Surveyor(Host& host, DirectPmus direct_pmus = {});

  /// Looks at the machine, and opens no counter.
  Result<Survey> survey(const Settings& settings);

  /// The built-in collectors, bound to the platform, and then the user's sets.
  static Result<std::vector<CollectorDefinition>> define(const Survey& survey,
                                                         const Settings& settings);

  /// Plans the collectors. Where a PMU that they use may count wrongly, it is tested first, and the
  /// survey gets its fault.
  Plan plan(Survey& survey, const std::vector<CollectorDefinition>& definitions,
            const Settings& settings, const Usage& beside = {});

  /// The three steps above, in turn.
  Result<PlannedMachine> plan_machine(const Settings& settings);
  /// Plans again with the settings of the last good plan. A set's names resolve to the PMUs
  /// that there are, so for new hardware it `reads_files` again. If they have been broken since,
  /// what they said before stands.
  Result<PlannedMachine> follow(const Settings& settings, bool reads_files);
  /// The same when only workloads have come or gone. It plans their collectors alone, and does not
  /// look at the hardware.
  PlannedMachine follow_workloads(const Settings& settings);

  /// It is cheap to get.
  Fingerprint fingerprint(const Settings& settings);

 private:
  /// All that a new plan for workloads needs of the last whole one.
  struct WorkloadBasis {
    Survey survey;
    std::vector<CollectorDefinition> definitions;
    Usage others;
  };

  PlannedMachine plan_whole(Survey survey, const std::vector<CollectorDefinition>& definitions,
                            const Settings& settings);
  Result<Survey> survey_of(Machine machine, Platform platform, const Settings& settings);
  std::optional<Error> fault_of(const Survey& survey, const std::string& family);

  Host& host_;
  DirectPmus direct_pmus_;
  HardwareWatch hardware_{host_};
  WorkloadWatch workloads_{host_};
  std::map<std::string, std::optional<Error>> verdicts_;  // By family, once tested.
  bool awaits_a_verdict_ = false;
  std::uint64_t retests_ = 0;
  std::shared_ptr<const WorkloadBasis> workload_basis_;
  // These are kept only if the user's files had a part in them.
  std::shared_ptr<const Platform> platform_;
  std::shared_ptr<const std::vector<CollectorDefinition>> definitions_;
};

/// Whether any collector is to use direct access.
bool wants_direct_access(const Settings& settings);
/// Whether any collector is to count cgroups with BPF, if that can be had.
bool wants_bpf(const Settings& settings);

}  // namespace pmu
