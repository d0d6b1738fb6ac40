#include "collectors/survey/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/builtin_files.h"
#include "collectors/host/accelerators.h"
#include "collectors/host/arm_server.h"
#include "collectors/host/devices.h"
#include "collectors/host/drivers.h"
#include "collectors/host/hsmp.h"
#include "collectors/host/perf_pmus.h"
#include "collectors/host/power_meters.h"
#include "collectors/host/powercap.h"
#include "collectors/host/temperatures.h"
#include "collectors/host/thermal_throttle.h"
#include "collectors/host/topology.h"
#include "collectors/plan/planner.h"
#include "collectors/plan/units.h"
#include "collectors/sets/sets.h"
#include "collectors/sources/perf_source.h"
#include "collectors/survey/advice.h"
#include "collectors/survey/direct_advice.h"
#include "collectors/survey/self_test.h"

namespace pmu {
namespace {

using Definitions = std::vector<CollectorDefinition>;

void bind_to_platform(const Platform& platform, CollectorDefinition& collector) {
  Bindings bindings = platform.bindings;
  bindings.events.merge(collector.bindings.events);
  bindings.probes.merge(collector.bindings.probes);
  bindings.roles.merge(collector.bindings.roles);
  collector.bindings = std::move(bindings);
}

void leave_off(const OffByDefault& off, const Settings& settings, CollectorDefinition& collector) {
  const auto own = settings.collectors.find(collector.name);
  const bool is_asked_for = own != settings.collectors.end() && own->second.enabled == true;
  if (off.roles.empty() || is_asked_for) {
    collector.on_by_default = false;
    collector.why_off = off.reason;
    collector.on_if_it_fits = off.unless_it_fits;
    return;
  }
  const Error why{Reason::kDisabled, off.reason,
                  fmt::format("turn it on with --collector.{}", collector.name), 0,
                  Cause::kNeedsSwitch};
  for (const std::string& role : off.roles) collector.bindings.roles[role] = {{.refusal = why}};
}

/// That a machine lacks a kind of accelerator is not worth a report.
void excuse_absent_accelerators(const Machine& machine, CollectorDefinition& collector) {
  for (const AcceleratorKind* kind : kAcceleratorKinds) {
    if (has_accelerator(machine, *kind)) continue;
    for (auto& metric : collector.metrics) {
      for (auto& series : metric.series) {
        const auto label = series.labels.find("kind");
        series.optional |= label != series.labels.end() && label->second == kind->label;
      }
    }
  }
}

bool is_by_cgroup(const Settings& settings, const std::string& collector) {
  const auto own = settings.collectors.find(collector);
  return own != settings.collectors.end() && own->second.granularity == "cgroup";
}

/// A cloud's small instances have fewer counters than the core, and sysfs does not say so.
void try_core_counters(Host& host, const Platform& platform, Machine& machine) {
  const auto unit = platform.units.find("cpu");
  if (unit == platform.units.end() || !unit->second.counters_vary) return;
  int fewest = 0;
  for (Pmu& pmu : machine.pmus) {
    if (pmu.family != "cpu" || pmu.boxes.empty()) continue;
    pmu.limits.counters = count_core_counters(host, pmu).value_or(unit->second.limits.counters);
    if (fewest == 0 || pmu.limits.counters < fewest) fewest = pmu.limits.counters;
  }
  if (fewest == 0) fewest = unit->second.limits.counters;
  // The watchdog has the cycle counter, so our cycles take a general one.
  machine.constants["free_core_counters"] = fewest - (machine.nmi_watchdog ? 1 : 0);
}

/// The families whose kernel PMUs the plan would open.
std::vector<std::string> families_in(const Plan& plan, const Machine& machine) {
  std::map<std::string, std::string> family_of;
  for (const auto& pmu : machine.pmus) family_of[pmu.name] = pmu.family;
  std::vector<std::string> families;
  for (const auto& collector : plan.collectors) {
    for (const auto& source : collector.sources) {
      const std::string& family = family_of[source.pmu];
      const bool is_the_kernels = source.rules().holds_counters && !source.rules().writes_registers;
      if (is_the_kernels && std::ranges::count(families, family) == 0) {
        families.push_back(family);
      }
    }
  }
  return families;
}

}  // namespace

bool wants_direct_access(const Settings& settings) {
  return settings.backend == Backend::kDirect ||
         std::ranges::any_of(settings.collectors, [](const auto& entry) {
           return entry.second.backend == Backend::kDirect;
         });
}

bool wants_bpf(const Settings& settings) {
  const auto found = settings.collectors.find("cgroup");
  const CollectorSettings own =
      found == settings.collectors.end() ? CollectorSettings{} : found->second;
  if (own.lists.contains("method") && own.lists.at("method").front() == "perf") return false;
  return own.enabled.value_or(false) ||
         std::ranges::any_of(settings.collectors, [](const auto& entry) {
           return entry.second.enabled.value_or(false) && entry.second.granularity == "cgroup";
         });
}

Surveyor::Surveyor(Host& host, DirectPmus direct_pmus)
    : host_(host), direct_pmus_(std::move(direct_pmus)) {}

Result<Survey> Surveyor::survey(const Settings& settings) {
  auto machine = discover_topology(host_, settings.count_isolated_cpus);
  if (!machine) return machine.error();
  auto platform = load_platform(settings.platform_files, machine->processor);
  if (!platform) return platform.error();
  return survey_of(*std::move(machine), *std::move(platform), settings);
}

Result<Survey> Surveyor::survey_of(Machine machine, Platform platform, const Settings& settings) {
  discover_perf_pmus(host_, machine);
  discover_powercap(host_, machine);
  discover_temperatures(host_, machine);
  discover_power_meters(host_, machine);
  discover_thermal_throttle(host_, machine);
  discover_hsmp(host_, machine);
  if (wants_direct_access(settings) && direct_pmus_ && !platform.registers.empty()) {
    std::ranges::move(direct_pmus_(machine, platform.registers), std::back_inserter(machine.pmus));
  }
  discover_accelerators(host_, machine);
  if (knows_a_root_bus(machine)) machine.pci_devices = discover_pci_devices(host_);
  if (const auto speed = discover_dimm_speed(host_); speed && !machine.processor.hypervisor) {
    machine.constants["dimm_transfers_per_second"] = *speed;
  }
  for (const auto& [family, unit] : platform.units) {
    if (!unit.driver.empty() && is_driver_loaded(host_, unit.driver))
      machine.drivers.insert(unit.driver);
  }
  machine.recorded_counters = host_.recorded_counters();
  machine.controller_nodes = settings.controller_nodes;
  try_core_counters(host_, platform, machine);
  describe_units(platform, machine);
  if (const auto valid = check_node_map(settings, machine); !valid) return valid.error();
  return Survey{std::move(machine), std::move(platform)};
}

Result<std::vector<CollectorDefinition>> Surveyor::define(const Survey& survey,
                                                          const Settings& settings) {
  auto collectors = load_builtin_collectors();
  if (!collectors) return collectors;
  std::erase_if(*collectors, [&](const CollectorDefinition& collector) {
    return std::ranges::count(settings.sets, collector.name, &SetSettings::name) > 0;
  });
  for (auto& collector : *collectors) {
    bind_to_platform(survey.platform, collector);
    const auto off = survey.platform.off_by_default.find(collector.name);
    if (off != survey.platform.off_by_default.end()) leave_off(off->second, settings, collector);
  }
  auto sets = define_sets(settings, survey.machine, survey.platform, *collectors);
  if (!sets) return sets;
  std::ranges::move(*sets, std::back_inserter(*collectors));
  for (auto& collector : *collectors) {
    excuse_absent_accelerators(survey.machine, collector);
    if (!is_by_cgroup(settings, collector.name)) continue;
    collector.workloads = WorkloadKind::kCgroup;
    collector.on_every_socket = false;
  }
  return collectors;
}

std::optional<Error> Surveyor::fault_of(const Survey& survey, const std::string& family) {
  if (verdicts_.contains(family)) return verdicts_[family];
  const auto verdict = self_test(host_, survey, family);
  if (verdict) return verdicts_[family] = *verdict;

  // The collectors might open what the test could not, so an untested PMU is never counted on.
  const Error& error = verdict.error();
  if (error.reason == Reason::kNotRecorded) return std::nullopt;
  if (error.reason == Reason::kPermissionDenied) return explain_denial(host_, error);
  awaits_a_verdict_ |= error.reason != Reason::kNotPresent && error.reason != Reason::kNotSupported;
  if (error.reason != Reason::kBusy)
    return in_context(fmt::format("{} is untested", family), error);
  return Error{Reason::kBusy,
               fmt::format("another user holds the counters of {}, so it is untested", family),
               "it is tested, and counted, as soon as they are free"};
}

Plan Surveyor::plan(Survey& survey, const std::vector<CollectorDefinition>& definitions,
                    const Settings& settings, const Usage& beside) {
  const std::size_t limit = host_.raise_descriptor_limit();
  const Workloads workloads = workloads_.find(definitions, survey.machine, settings);
  Plan plan = make_plan(definitions, survey.machine, settings, limit, workloads, beside);

  bool found_a_fault = false;
  awaits_a_verdict_ = false;
  for (const auto& family : families_in(plan, survey.machine)) {
    const auto fault = fault_of(survey, family);
    if (!fault) continue;
    found_a_fault = true;
    for (auto& pmu : survey.machine.pmus) {
      if (pmu.family == family && pmu.is_perf()) pmu.fault = fault;
    }
  }
  if (found_a_fault) {
    plan = make_plan(definitions, survey.machine, settings, limit, workloads, beside);
  }
  add_advice(survey, settings, plan);
  add_direct_advice(plan);
  return plan;
}

PlannedMachine Surveyor::plan_whole(Survey survey,
                                    const std::vector<CollectorDefinition>& definitions,
                                    const Settings& settings) {
  Plan planned = plan(survey, definitions, settings);
  WorkloadBasis basis{.survey = survey, .others = planned.before_workloads};
  std::ranges::copy_if(definitions, std::back_inserter(basis.definitions),
                       [&](const auto& each) { return workloads_.is_watched(each.workloads); });
  workload_basis_ = std::make_shared<const WorkloadBasis>(std::move(basis));
  return {std::move(survey), std::move(planned)};
}

Result<PlannedMachine> Surveyor::plan_machine(const Settings& settings) {
  workloads_.forget_bpf_test();
  auto found = survey(settings);
  if (!found) return found.error();
  auto definitions = define(*found, settings);
  if (!definitions) return definitions.error();
  PlannedMachine whole = plan_whole(*std::move(found), *definitions, settings);

  platform_.reset();
  definitions_.reset();
  if (!settings.platform_files.empty()) {
    platform_ = std::make_shared<const Platform>(whole.survey.platform);
  }
  if (!settings.sets.empty() || !settings.catalogs.empty()) {
    definitions_ = std::make_shared<const Definitions>(*std::move(definitions));
  }
  return whole;
}

Result<PlannedMachine> Surveyor::follow(const Settings& settings, bool reads_files) {
  auto machine = discover_topology(host_, settings.count_isolated_cpus);
  if (!machine) return machine.error();
  // A driver that is loaded late can make it another platform.
  if (platform_ && reads_files && machine->processor.is_arm()) {
    if (auto fresh = load_platform(settings.platform_files, machine->processor))
      platform_ = std::make_shared<const Platform>(*std::move(fresh));
  }
  auto platform = platform_ ? Result<Platform>{*platform_} : load_platform({}, machine->processor);
  if (!platform) return platform.error();
  auto found = survey_of(*std::move(machine), *std::move(platform), settings);
  if (!found) return found.error();

  auto definitions = definitions_;
  if (!definitions || reads_files) {
    auto fresh = define(*found, settings);
    if (!fresh && !definitions) return fresh.error();
    if (fresh) definitions = std::make_shared<const Definitions>(*std::move(fresh));
    if (definitions_) definitions_ = definitions;
  }
  return plan_whole(*std::move(found), *definitions, settings);
}

PlannedMachine Surveyor::follow_workloads(const Settings& settings) {
  Survey survey = workload_basis_->survey;
  Plan planned = plan(survey, workload_basis_->definitions, settings, workload_basis_->others);
  return {std::move(survey), std::move(planned), true};
}

Fingerprint Surveyor::fingerprint(const Settings& settings) {
  if (awaits_a_verdict_) ++retests_;
  return {hardware_.look(wants_direct_access(settings)), workloads_.changes(), retests_};
}

}  // namespace pmu
