#include "daemon/commands/check_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "collectors/base/text.h"
#include "collectors/metrics/collector_set.h"

namespace pmu {
namespace {

/// Long enough for a gauge's first window, and a histogram's first sample at its default interval.
constexpr Duration kTrialLength = std::chrono::seconds{1};

std::string counted(std::size_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

void add_row(std::string& text, std::string_view heading, std::string_view content) {
  text += report_row(heading, content);
}

/// Writes each cause and each long fix once, and after that says where it stands.
class Causes {
 public:
  /// `where` names the part of the report that is being written.
  void add(std::string& text, const Error& error, const std::string& where) {
    constexpr std::size_t kShortFix = 30;
    const auto [cause, is_new_cause] = said_.try_emplace(describe(error), where);
    if (!is_new_cause) return add_row(text, "  cause", "see " + cause->second);
    add_row(text, "  cause", error.message);
    if (error.fix.empty()) return;
    const auto [fix, is_new_fix] = said_.try_emplace(error.fix, where);
    add_row(text, "  fix",
            is_new_fix || error.fix.size() < kShortFix ? error.fix : "see " + fix->second);
  }

 private:
  std::map<std::string, std::string> said_;
};

void add_machine(std::string& text, const Survey& survey) {
  const auto& [machine, platform] = survey;
  const Processor& processor = machine.processor;
  add_row(text, "Processor",
          trim(fmt::format("{} ({}, family {}, model {}){}", processor.name, processor.vendor,
                           processor.family, processor.model,
                           processor.hypervisor ? ", under a hypervisor" : "")));
  add_row(text, "Platform",
          fmt::format("{} ({}){}, checked {}", platform.name, platform.title,
                      platform.file.empty() ? "" : " from " + platform.file,
                      describe(platform.checked)));
  std::set<std::optional<int>> nodes;
  for (const Cpu& cpu : machine.cpus) nodes.insert(cpu.node);
  add_row(text, "CPUs",
          fmt::format("{} online, in {} and {}", machine.cpus.size(),
                      counted(sockets_of(machine).size(), "socket", "sockets"),
                      counted(nodes.size(), "NUMA node", "NUMA nodes")));
}

/// Gives the number of series that are present.
std::size_t add_families(std::string& text, const Snapshot& snapshot, bool up) {
  std::size_t all = 0;
  std::vector<std::string> waiting;
  const double* value = snapshot.values.data();
  for (const Family& family : *snapshot.layout) {
    std::size_t present = 0;
    for (std::size_t i = 0; i < family.series.size(); ++i, value += family.values_per_series()) {
      present += std::isnan(*value) ? 0 : family.values_per_series();
    }
    if (present > 0) {
      add_row(text, all == 0 ? "  measures" : "",
              fmt::format("{} ({} series)", family.name, present));
    } else {
      waiting.push_back(family.name);
    }
    all += present;
  }
  if (up && !waiting.empty()) add_row(text, "  no value yet", join(waiting, ", "));
  return all;
}

void add_cost(std::string& text, const CollectorPlan& plan) {
  add_row(text, "  takes",
          fmt::format("{}; read for each scrape, and at least every {:g} s",
                      counted(descriptors_of(plan), "descriptor", "descriptors"),
                      to_seconds(plan.interval)));
  for (const UnitUse& use : plan.units) {
    if (use.counters == 0) continue;
    const std::string share = use.available > 0
                                  ? fmt::format("{} of {}", use.counters, use.available)
                                  : std::to_string(use.counters);
    add_row(text, "",
            fmt::format("{} general counters on {} of {}", share,
                        counted(use.boxes, "instance", "instances"), use.family));
  }
}

/// Series that many machines lack are named only if the user can do something about them.
void add_omissions(std::string& text, const CollectorPlan& plan, Causes& causes) {
  std::vector<std::pair<Error, std::vector<std::string>>> by_cause;
  for (const Omission& omission : plan.omissions) {
    const bool is_lacking =
        omission.error.reason == Reason::kNotPresent || omission.error.fix.empty();
    if (omission.optional && is_lacking && !omission.needs_a_reason()) continue;
    auto group =
        std::ranges::find(by_cause, omission.error, [](auto& entry) { return entry.first; });
    if (group == by_cause.end()) group = by_cause.insert(group, {omission.error, {}});
    group->second.push_back(omission.metric + braced(omission.labels));
  }
  for (const auto& [error, series] : by_cause) {
    for (const auto& name : series)
      add_row(text, &name == series.data() ? "  leaves out" : "", name);
    causes.add(text, error, plan.name);
  }
}

bool is_multiplexed(const Health& health) { return health.up && health.is_multiplexed(); }

CollectorFinding finding_of(Collector& collector, const std::map<std::string, Error>& hopeless) {
  const Health& health = collector.health();
  CollectorFinding finding{.name = collector.plan().name, .status = health.status};
  std::string unused;
  finding.series = add_families(unused, *collector.snapshot(), health.up);
  finding.state = !collector.plan().enabled             ? "off"
                  : health.status.reason == Reason::kOk ? "ok"
                  : health.up || finding.series > 0     ? "partly measured"
                                                        : "not measured";
  if (const auto cause = hopeless.find(finding.name); cause != hopeless.end()) {
    finding.status.message = cause->second.message;
    finding.status.fix = cause->second.fix;
  }
  return finding;
}

std::string summary_of(const std::vector<CollectorFinding>& findings, Causes& causes) {
  std::string text;
  for (const std::string state : {"ok", "partly measured", "not measured", "off"}) {
    std::vector<std::string> names;
    for (const CollectorFinding& finding : findings) {
      if (finding.state == state) names.push_back(finding.name);
    }
    if (!names.empty())
      add_row(text, text.empty() ? "Summary" : "", state + ": " + join(names, ", "));
  }
  for (const CollectorFinding& finding : findings) {
    std::vector<std::string> names;
    for (const CollectorFinding& other : findings) {
      if (other.state != "ok" && other.state != "off" &&
          describe(other.status) == describe(finding.status))
        names.push_back(other.name);
    }
    if (names.size() < 2 || names.front() != finding.name) continue;
    add_row(text, "Shared by", join(names, ", "));
    causes.add(text, finding.status, "the summary");
  }
  return text;
}

void add_collector(std::string& text, Collector& collector, const CollectorFinding& finding,
                   Causes& causes) {
  const CollectorPlan& plan = collector.plan();
  const Health& health = collector.health();
  const Reason reason = health.status.reason;
  const bool is_plain = finding.state == "ok" || finding.state == "off";
  text += fmt::format("\n{}: {}{}\n", printable(plan.name), finding.state,
                      is_plain ? "" : fmt::format(" ({})", to_string(reason)));

  const bool is_an_omission =
      !plan.problem && std::ranges::count(plan.omissions, health.status, &Omission::error) > 0;
  if (reason != Reason::kOk && !is_an_omission) causes.add(text, finding.status, plan.name);
  if (add_families(text, *collector.snapshot(), health.up) > 0) add_cost(text, plan);
  // What it would leave out is no news while it has no privilege to count anything.
  const bool is_denied = reason == Reason::kPermissionDenied && finding.series == 0;
  if (!plan.problem && (!is_denied || is_an_omission)) add_omissions(text, plan, causes);
  if (is_multiplexed(health)) {
    add_row(text, "  coverage",
            fmt::format("{:.0f}%: its events {}, so its counts are estimates",
                        100 * health.running_seconds / health.enabled_seconds,
                        plan.coverage < 1 ? "are multiplexed by design on this processor"
                                          : "are multiplexed with others"));
  }
  for (const auto& warning : plan.warnings) add_row(text, "  note", warning);
}

void add_full_units(std::string& text, CollectorSet& collector_set) {
  struct Demand {
    int counters = 0;
    int available = 0;
    std::vector<std::string> switches;
  };
  std::map<std::string, Demand> demands;
  for (const Collector& collector : collector_set.collectors()) {
    if (collector.health().units_active == 0) continue;
    for (const UnitUse& use : collector.plan().units) {
      if (use.counters == 0 || use.available == 0) continue;
      Demand& demand = demands[use.family];
      demand.counters += use.counters;
      demand.available = use.available;
      demand.switches.push_back("--no-collector." + collector.plan().name);
    }
  }
  for (const auto& [family, demand] : demands) {
    if (demand.counters < demand.available) continue;
    add_row(
        text, "Full unit",
        fmt::format("{} has {} general counters, and {} events want one, so {}; free it with {}",
                    family, demand.available, demand.counters,
                    demand.counters > demand.available
                        ? "its events are multiplexed"
                        : "another tool's events would be multiplexed with ours",
                    join(demand.switches, " or ")));
  }
}

/// Fixed counters and filters are competed for too, which no count of general counters shows.
void add_competitors(std::string& text, CollectorSet& collector_set) {
  std::vector<std::string> names;
  for (const Collector& collector : collector_set.collectors()) {
    if (is_multiplexed(collector.health()) && collector.plan().coverage == 1)
      names.push_back(collector.plan().name);
  }
  if (names.empty()) return;
  add_row(text, "Multiplexed",
          join(names, ", ") + ": turn some off, unless a running daemon or another tool is why");
}

}  // namespace

std::string report_row(std::string_view heading, std::string_view content) {
  return fmt::format("{:<15}{}\n", heading, printable(content));
}

CheckReport check_report(Host& host, SourceOpener& sources, PlannedMachine planned_machine,
                         const std::map<std::string, Error>& hopeless) {
  std::string text;
  add_machine(text, planned_machine.survey);
  const auto warnings = planned_machine.plan.warnings;
  CollectorSet collector_set{host, sources, std::move(planned_machine.plan)};
  collector_set.run_until(host.now() + kTrialLength);
  collector_set.read();

  std::vector<CollectorFinding> findings;
  for (Collector& collector : collector_set.collectors())
    findings.push_back(finding_of(collector, hopeless));
  Causes causes;
  std::string summary = summary_of(findings, causes);

  std::size_t series = 0;
  std::size_t descriptors = 0;
  auto finding = findings.begin();
  for (Collector& collector : collector_set.collectors()) {
    add_collector(text, collector, *finding, causes);
    series += finding++->series;
    descriptors += descriptors_of(collector.plan());
  }
  text += "\n";
  add_row(text, "In all",
          fmt::format("{} series from up to {}", series,
                      counted(descriptors, "descriptor", "descriptors")));
  add_full_units(text, collector_set);
  add_competitors(text, collector_set);
  for (const auto& warning : warnings) add_row(text, "Note", warning);
  return {std::move(findings), std::move(summary), std::move(text)};
}

}  // namespace pmu
