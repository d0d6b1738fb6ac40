#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/metrics/collector.h"
#include "collectors/sources/sources.h"
#include "collectors/survey/survey.h"
#include "tests/rig/fake_host.h"
#include "tests/rig/servers.h"

namespace pmu::test {

/// One series on the page.
struct Sample {
  std::string name;
  Labels labels;
  std::vector<double> values;  ///< See Family.
};

void PrintTo(const Sample& sample, std::ostream* out);

/// The real surveyor and collectors above a fake host, on one thread. It starts at once, and throws
/// if the settings are refused.
class Rig {
 public:
  /// `prepare` sets the host up before anything looks at it.
  explicit Rig(FakeMachine machine, Settings first_settings = {},
               const std::function<void(FakeHost&)>& prepare = {});
  explicit Rig(std::string_view platform, Settings first_settings = {},
               const std::function<void(FakeHost&)>& prepare = {})
      : Rig(server(platform), std::move(first_settings), prepare) {}

  /// Lets time pass with no scrape: only the collectors' timers run.
  void idle(Duration time);
  /// Lets time pass, scrapes, and plans again if the machine has changed.
  void tick(Duration time = std::chrono::seconds{1});
  /// Surveys and plans with `settings` as they are now.
  void reload();

  /// The series that are on the page and have these labels, among others. No name is any name.
  std::vector<Sample> samples(std::string_view name = "", const Labels& labels = {});
  /// The value of the one such series, or nothing. Throws if there are several.
  std::optional<double> sample(std::string_view name, const Labels& labels = {});
  /// Their sum, or nothing if there is none.
  std::optional<double> sum(std::string_view name, const Labels& labels = {});
  /// The whole labels of each.
  std::vector<Labels> labels(std::string_view name, const Labels& labels = {});

  Collector& collector(const std::string& name) { return collectors_.at(name); }
  const Health& health(const std::string& name) { return collector(name).health(); }
  /// As in pmu_collector_status_info.
  std::string_view reason(const std::string& name) { return to_string(health(name).status.reason); }
  const Survey& survey() const { return planned_machine_.survey; }
  const Plan& plan() const { return planned_machine_.plan; }

  FakeHost host;
  Settings settings;

 private:
  Sources sources_{host, nullptr};
  Surveyor surveyor_{host};
  PlannedMachine planned_machine_;
  Fingerprint fingerprint_;
  std::map<std::string, Collector> collectors_;
};

/// Settings that enable one collector and no other.
Settings only(const std::string& collector, CollectorSettings own = {});

}  // namespace pmu::test
