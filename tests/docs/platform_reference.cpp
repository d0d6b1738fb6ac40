#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "collectors/formats/builtin_files.h"
#include "tests/docs/generated_pages.h"
#include "tests/docs/likwid_counts.h"
#include "tests/docs/markdown.h"
#include "tests/rig/rig.h"

namespace pmu::test {
namespace {

constexpr const char* kPlatformsIntroduction = R"(# Processors

`pmu-exporter check` says what a machine gives. This page is the exporter's own plan for a made-up
machine of each kind, with two sockets and SMT. `accelerator` and `resctrl` depend on the machine.

**None is checked on real silicon.** "Checked" is `lab` for an emulated server, `event list` for codes
that are compared with the vendor's, and otherwise `documents`. "LIKWID" counts its groups whose
names are all known; Zen 5's were read, not run.

)";

constexpr const char* kFallBacks = R"(
Any other processor, Hygon and unknown Arm servers included, gives what its kernel describes:
instructions, cycles, software events, energy and temperature, and on Intel cache and memory traffic.
)";

std::string likwid_groups_of(const Platform& platform) {
  const auto* count = std::ranges::find(kLikwidCounts, platform.likwid, &LikwidCount::names);
  return count == kLikwidCounts.end() ? "" : fmt::format("{}/{}", count->known, count->all);
}

bool has_family(const CollectorPlan& plan, const std::string& name) {
  return std::ranges::count(*plan.layout, name, &Family::name) > 0;
}

/// For each remark, the platforms that it is true of.
using Remarks = std::map<std::string, Cells>;

struct Findings {
  Remarks lacking;
  Remarks switches;
  Remarks full;
  Remarks kernels;
};

std::string list_of(const Remarks& remarks) {
  // Remarks that are true of the same platforms share a line.
  std::map<Cells, Cells> by_platforms;
  for (const auto& [remark, platforms] : remarks) by_platforms[platforms].push_back(remark);
  Cells lines;
  for (const auto& [platforms, alike] : by_platforms)
    lines.push_back(fmt::format("- {}: {}.\n", join(alike, ", "), join(platforms, ", ")));
  std::ranges::sort(lines);
  return join(lines, "");
}

/// These depend on the machine or its configuration, whatever the processor.
bool is_conditional(const std::string& metric) {
  return metric == "pmu_core_voltage_volts" ||
         metric == "pmu_memory_fullest_controller_utilization_ratio";
}

void note_omissions(const CollectorPlan& plan, const std::string& platform, Findings& findings) {
  for (const Omission& omission : plan.omissions) {
    const bool is_partial = has_family(plan, omission.metric);
    const std::string name = code(omission.metric);
    if (omission.error.reason == Reason::kDisabled) {
      add_once(findings.switches[name + " needs `multiplex: true`"], platform);
    } else if (!is_partial && !is_conditional(omission.metric)) {
      add_once(findings.lacking[name], platform);
    } else if (is_partial && !omission.optional && !omission.labels.empty()) {
      const auto& [label, value] = *omission.labels.begin();
      add_once(findings.lacking[code(fmt::format("{}=\"{}\"", label, value))], platform);
    }
  }
}

void note_full_pmus(const Plan& defaults, const std::string& platform, Findings& findings) {
  struct Occupancy {
    int taken = 0;
    int available = 0;
    Cells collectors;
  };
  std::map<std::string, Occupancy> pmus;
  for (const CollectorPlan& plan : defaults.collectors) {
    for (const UnitUse& use : plan.units) {
      if (use.counters == 0 || use.available == 0) continue;
      Occupancy& pmu = pmus[use.family];
      pmu.taken += use.counters;
      pmu.available = use.available;
      pmu.collectors.push_back(plan.name);
    }
  }
  for (const auto& [family, pmu] : pmus) {
    if (pmu.taken < pmu.available) continue;
    findings
        .full[fmt::format("`{}` is {} by {}", family,
                          pmu.taken > pmu.available ? "multiplexed" : "filled",
                          code_list(pmu.collectors))]
        .push_back(platform);
  }
}

void start_a_service(FakeHost& host) {
  host.set_file("/sys/fs/cgroup/cgroup.controllers", "");
  host.set_file("/sys/fs/cgroup/system.slice/a.service/cgroup.procs", "");
}

/// Gives the collectors that the platform lacks altogether.
Cells examine(const Platform& platform, Findings& findings) {
  const Plan defaults = Rig{platform.name}.plan();
  Settings everything;
  for (const CollectorPlan& plan : defaults.collectors) {
    everything.collectors[plan.name].enabled = true;
  }
  everything.collectors["cgroup"].multiplex = true;
  const Plan whole = Rig{platform.name, everything, start_a_service}.plan();

  Cells absent;
  for (const CollectorPlan& plan : whole.collectors) {
    // The kernel finds these, with no help from the platform.
    if (plan.name == "accelerator" || plan.name == "resctrl") continue;
    if (plan.problem) {
      absent.push_back(plan.name);
    } else {
      note_omissions(plan, platform.name, findings);
    }
  }
  note_full_pmus(defaults, platform.name, findings);
  for (const auto& [collector, off] : platform.off_by_default) {
    if (std::ranges::count(absent, collector) > 0) continue;
    findings
        .switches[fmt::format("{}`{}` is off{}", off.roles.empty() ? "" : "Part of ", collector,
                              off.unless_it_fits ? " unless it fits" : "")]
        .push_back(platform.name);
  }
  for (const auto& [family, unit] : platform.units) {
    if (unit.since_linux.empty()) continue;
    findings.kernels[fmt::format("`{}` needs Linux {}", family, unit.since_linux)].push_back(
        platform.name);
  }
  return absent;
}

std::string how_checked(const Platform& platform) {
  if (platform.checked == Evidence::kLab) return "lab";
  return platform.checked == Evidence::kEventList ? "event list" : "documents";
}

/// A fall-back names no model, and a file that others only extend matches nothing.
bool is_for_known_models(const Platform& platform) {
  return !platform.matches.empty() && !platform.matches.front().models.empty();
}

}  // namespace

std::string platform_reference() {
  std::string text = fmt::format("{}\n{}", kGeneratedNotice, kPlatformsIntroduction) +
                     table_head({"Processor", "Platform", "Checked", "LIKWID", "Lacks"});
  Findings findings;
  Cells with_direct_access;
  const auto platforms = load_platforms({});
  for (const Platform& platform : *platforms) {
    if (!is_for_known_models(platform)) continue;
    text += table_row({platform.title, platform.name, how_checked(platform),
                       likwid_groups_of(platform), code_list(examine(platform, findings))});
    if (!platform.registers.empty()) with_direct_access.push_back(platform.name);
  }
  return text + kFallBacks +
         fmt::format(
             "\n[Direct access](direct-access.md) knows {}.\n"
             "\n## Metrics that some lack\n\nWhere reads and writes, or precisions, are lacking, "
             "one series has their sum. EPYCs from Zen 3 on do have throttled time, and a memory "
             "peak, once [HSMP is turned on](collectors/throttling.md#privileges).\n\n{}"
             "\n## Off by default\n\nThese would be "
             "[multiplexed](hardware.md#multiplexing-and-coverage), "
             "or leave no core counter free. `--collector.NAME` turns a collector on.\n\n{}"
             "\n## Counters that the defaults fill\n\nTurn these collectors off to free the PMU "
             "for "
             "another tool.\n\n{}"
             "\n## Drivers that need a recent kernel\n\n{}",
             join(with_direct_access, ", "), list_of(findings.lacking), list_of(findings.switches),
             list_of(findings.full), list_of(findings.kernels));
}

}  // namespace pmu::test
