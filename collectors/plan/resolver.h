#pragma once

#include <map>
#include <string>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/model/definition.h"
#include "collectors/plan/sites.h"

namespace pmu {

/// What a name in a resolved formula stands for.
struct Input {
  enum class Kind { kEvent, kProbe, kBoxCount };
  Kind kind = Kind::kEvent;
  std::vector<Site> sites;     ///< Of a probe, those of its clock, or else of its activity.
  std::vector<Site> activity;  ///< Of a probe with both events, site for site.
  std::vector<const IsolatedBox*> isolated;
  const Probe* probe = nullptr;
  bool one_per_series = false;
  bool zero_if_absent = false;
};

/// A role's formula, with no role or constant left in it.
struct Resolved {
  Formula formula;
  Labels labels;
};

struct ResolverOptions {
  Backend backend = Backend::kPerf;
  bool multiplex = false;
  bool may_probe = true;
  bool users_events = false;  ///< Then an event counts as it would in perf, even if that is little.
  std::map<std::string, double> constants;  ///< Before the machine's.
  std::vector<std::string> wanted_labels;   ///< A binding whose boxes have these is preferred.
  std::string collector;                    ///< For messages.
};

/// Decides, for one collector on one machine, how each role is computed.
class Resolver {
 public:
  static constexpr int kDepthLimit = 400;            ///< Of a formula with its roles written out.
  static constexpr std::size_t kSizeLimit = 50'000;  ///< Likewise, in operators and names.

  Resolver(const Bindings& bindings, const Machine& machine, ResolverOptions options);

  const Result<Resolved>& role(const std::string& name) { return role(name, 0); }
  /// For a name in a formula that role() gave.
  const Input& input(const std::string& name) const { return *inputs_.at(name); }

 private:
  const Result<Resolved>& role(const std::string& name, int depth);
  Result<Resolved> choose(const std::vector<Binding>& bindings, int depth);
  Result<Resolved> bind(const Binding& binding, int depth);
  Result<Formula> expand(const Formula& formula, int depth);
  Result<Formula> expand_name(const std::string& name, int depth);
  Result<Formula> expand_constant(const std::string& name) const;
  Result<Formula> expand_box_count(const std::string& event);
  const Result<Input>& find_input(const std::string& name);
  Result<Input> event_input(const std::string& name) const;
  Result<Input> probe_input(const Probe& probe) const;
  bool has_wanted_labels(const Formula& formula) const;
  bool can_be_replayed(const Formula& formula) const;

  const Bindings& bindings_;
  const Machine& machine_;
  ResolverOptions options_;
  std::map<std::string, Result<Resolved>> roles_;
  std::map<std::string, Result<Input>> inputs_;
};

}  // namespace pmu
