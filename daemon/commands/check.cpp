#include "daemon/commands/check.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "collectors/base/text.h"
#include "daemon/commands/check_report.h"
#include "daemon/http/http_server.h"
#include "daemon/process/signals.h"
#include "daemon/process/streams.h"

namespace pmu {
namespace {

constexpr int kUnmet = 2;

using CollectorDefinitions = std::vector<CollectorDefinition>;

/// What the sets name that is unknown, or cannot be encoded. Absent hardware is no fault.
std::vector<std::string> faults_in(const CollectorDefinitions& definitions) {
  std::vector<std::string> faults;
  std::set<std::string> seen;
  for (const CollectorDefinition& set : definitions) {
    if (!set.has_users_events) continue;
    for (const auto& [role, bindings] : set.bindings.roles) {
      const auto& refusal = bindings.front().refusal;
      if (!refusal ||
          (refusal->reason != Reason::kInvalid && refusal->reason != Reason::kNotSupported))
        continue;
      std::string fault = fmt::format("set {}: {}", set.name, describe(*refusal));
      if (seen.insert(fault).second) faults.push_back(std::move(fault));
    }
  }
  return faults;
}

/// Turning these on is no fix, so the report gives what would stop them.
std::map<std::string, Error> hopeless_among(const Plan& plan, Session& session, Survey survey,
                                            CollectorDefinitions definitions) {
  Settings settings = session.settings();
  std::erase_if(definitions, [&](const CollectorDefinition& each) {
    const auto own = std::ranges::find(plan.collectors, each.name, &CollectorPlan::name);
    return own == plan.collectors.end() || own->enabled || each.workloads != WorkloadKind::kNone ||
           !settings.collectors[each.name].enabled.value_or(true) || !settings.default_collectors;
  });
  for (const auto& each : definitions) settings.collectors[each.name].enabled = true;
  std::map<std::string, Error> hopeless;
  for (const CollectorPlan& trial :
       session.surveyor().plan(survey, definitions, settings).collectors) {
    if (trial.problem) hopeless.emplace(trial.name, *trial.problem);
  }
  return hopeless;
}

Result<void> check_required_names(const CheckOptions& options,
                                  const CollectorDefinitions& definitions) {
  std::vector<std::string> names;
  for (const auto& each : definitions) names.push_back(each.name);
  for (const std::string& name : options.required) {
    if (std::ranges::count(names, name) > 0) continue;
    return invalid(printable(
        fmt::format("--require: there is no collector '{}'{}", name, suggestion(name, names))));
  }
  return {};
}

std::string as_text(const Options& options, const std::vector<std::string>& faults,
                    const CheckReport& report) {
  const std::string& file = options.config.file;
  std::string text =
      report.summary +
      report_row("Configuration", file.empty() ? "no file"
                                  : faults.empty()
                                      ? file + " is valid"
                                      : file + " loads, but not all of it can be counted");
  // A trial gives them with their sets.
  for (const std::string& fault : faults)
    text += options.check.no_trial ? report_row("  fault", fault) : "";
  if (!options.replay.empty()) text += report_row("Replay", options.replay);
  return text + report.details;
}

std::string as_json(const Survey& survey, std::vector<std::string> faults,
                    const CheckReport& report) {
  std::vector<std::string> collectors;
  for (const auto& [name, state, status, series] : report.collectors) {
    collectors.push_back(
        fmt::format(R"({}: {{"state": {}, "reason": "{}", "cause": {}, "fix": {}, "series": {}}})",
                    json_string(name), json_string(state), to_string(status.reason),
                    json_string(status.message), json_string(status.fix), series));
  }
  for (std::string& fault : faults) fault = json_string(fault);
  return fmt::format(
      R"({{"processor": {}, "platform": {}, "valid": {}, "faults": [{}], "collectors": {{{}}}}})"
      "\n",
      json_string(survey.machine.processor.name), json_string(survey.platform.name), faults.empty(),
      join(faults, ", "), join(collectors, ", "));
}

int exit_status(const CheckOptions& options, const std::vector<std::string>& faults,
                const CheckReport& report) {
  int status = options.strict && !faults.empty() ? kUnmet : 0;
  for (const CollectorFinding& finding : report.collectors) {
    if (finding.state == "ok" || std::ranges::count(options.required, finding.name) == 0) continue;
    spdlog::error("{} is required, but is {}", printable(finding.name), finding.state);
    status = kUnmet;
  }
  return status;
}

}  // namespace

Result<int> check(Session& session, const Options& options) {
  const WebConfig& web = session.config().web;
  const auto valid = check_http_settings({.listen_addresses = web.listen_addresses,
                                          .telemetry_path = web.telemetry_path,
                                          .web_config_file = web.config_file});
  if (!valid) return valid.error();
  auto survey = session.surveyor().survey(session.settings());
  if (!survey) return survey.error();
  const auto definitions = Surveyor::define(*survey, session.settings());
  if (!definitions) return definitions.error();
  if (const auto known = check_required_names(options.check, *definitions); !known)
    return known.error();

  CheckReport report;
  if (!options.check.no_trial) {
    Plan plan = session.surveyor().plan(*survey, *definitions, session.settings());
    const auto hopeless = hopeless_among(plan, session, *survey, *definitions);
    const HeldSignals held;
    report = check_report(session.host(), session.sources(), {*survey, std::move(plan)}, hopeless);
  }
  const auto faults = faults_in(*definitions);
  const auto written =
      write_standard_output(options.check.format == "json" ? as_json(*survey, faults, report)
                                                           : as_text(options, faults, report));
  if (!written) return written.error();
  return exit_status(options.check, faults, report);
}

}  // namespace pmu
