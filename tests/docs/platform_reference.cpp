#include <fmt/core.h>

#include <map>

#include "collectors/formats/builtin_files.h"
#include "tests/docs/generated_pages.h"
#include "tests/docs/likwid_counts.h"
#include "tests/docs/markdown.h"
#include "tests/rig/rig.h"

namespace pmu::test {
namespace {

constexpr const char* kPlatformsIntroduction = R"(# Platforms

**No hardware counter has been read on real silicon.** The lab is an emulated server under Linux's
own PMU drivers. `pmu-exporter check` says which platform a machine is, and what it gives there.

)";

constexpr const char* kLegend = R"(
Those that are not in the lab are tested on made-up sysfs trees. "LIKWID groups" counts the groups that LIKWID
ships whose every name is known with no catalog. Emerald Rapids' count is for Sapphire Rapids' groups, and
Zen 5's comes from reading its groups, which the tests do not have.

The files for Hygon and for "any other" processor give only what the kernel describes: instructions, cycles,
software events, energy and temperature, and on Intel's the last-level cache and memory traffic.

Each section below is the exporter's own plan for a made-up two-socket machine with SMT and the NMI
watchdog on. "All" is every metric of the collector in [metrics.md](metrics.md); the memory
technologies, energy domains, sleep states and PCI devices among them depend on the machine.
Voltage needs [direct access](direct-access.md). Counters are the general ones that the collector
takes in each PMU instance, of those that the watchdog leaves; events that need more are multiplexed. A unit is full
when the defaults leave no counter in it for another tool. [`accelerator`](collectors/accelerator.md)
is left out: it depends on the devices, whatever the processor.
)";

std::string likwid_groups_of(const Platform& platform) {
  const auto* count = std::ranges::find(kLikwidCounts, platform.likwid, &LikwidCount::names);
  return count == kLikwidCounts.end() ? "none" : fmt::format("{} of {}", count->known, count->all);
}

bool has_family(const CollectorPlan& plan, const std::string& name) {
  return std::ranges::count(*plan.layout, name, &Family::name) > 0;
}

/// The metric's name, or only the label's value where other series of the metric are there.
std::string name_of(const CollectorPlan& plan, const Omission& omission) {
  if (!has_family(plan, omission.metric)) return omission.metric;
  return omission.labels.empty() ? omission.metric : omission.labels.begin()->second;
}

std::string what_it_gives(const CollectorPlan& plan) {
  Cells lacking;
  Cells switched;
  for (const Omission& omission : plan.omissions) {
    const bool depends_on_machine = omission.optional && has_family(plan, omission.metric);
    if (omission.error.reason == Reason::kDisabled) {
      add_once(switched, name_of(plan, omission));
    } else if (!depends_on_machine) {
      add_once(lacking, name_of(plan, omission));
    }
  }
  return (lacking.empty() ? "All" : "All but " + code_list(lacking)) +
         (switched.empty() ? "" : "; " + code_list(switched) + " needs `multiplex: true`");
}

std::string counters_of(const CollectorPlan& plan) {
  Cells uses;
  for (const UnitUse& use : plan.units) {
    if (use.counters == 0) continue;
    uses.push_back(fmt::format("`{}` {}", use.family, use.counters) +
                   (use.available > 0 ? fmt::format(" of {}", use.available) : ""));
  }
  return join(uses, ", ");
}

std::string full_units(const Plan& defaults) {
  struct Occupancy {
    int taken = 0;
    int available = 0;
    Cells switches;
  };
  std::map<std::string, Occupancy> units;
  for (const CollectorPlan& plan : defaults.collectors) {
    for (const UnitUse& use : plan.units) {
      if (use.counters == 0 || use.available == 0) continue;
      Occupancy& unit = units[use.family];
      unit.taken += use.counters;
      unit.available = use.available;
      unit.switches.push_back("--no-collector." + plan.name);
    }
  }
  std::string text;
  for (const auto& [family, unit] : units) {
    if (unit.taken < unit.available) continue;
    text += fmt::format("- `{}` is {}; `{}` frees it.\n", family,
                        unit.taken > unit.available ? "multiplexed by design" : "full",
                        join(unit.switches, " "));
  }
  return text.empty() ? "- No unit is full.\n" : text;
}

void start_a_service(FakeHost& host) {
  host.set_file("/sys/fs/cgroup/cgroup.controllers", "");
  host.set_file("/sys/fs/cgroup/system.slice/a.service/cgroup.procs", "");
}

std::string section_of(const Platform& platform) {
  const Plan defaults = Rig{platform.name}.plan();
  Settings everything;
  for (const CollectorPlan& plan : defaults.collectors) {
    everything.collectors[plan.name].enabled = true;
  }
  everything.collectors["cgroup"].multiplex = true;
  const Plan whole = Rig{platform.name, everything, start_a_service}.plan();

  std::string text = table_head({"Collector", "Gives", "Counters"});
  Cells absent;
  for (const CollectorPlan& plan : whole.collectors) {
    // The kernel finds these, with no help from the platform.
    if (plan.name == "accelerator" || plan.name == "resctrl") continue;
    if (plan.problem) {
      absent.push_back(plan.name);
      continue;
    }
    const bool is_on =
        std::ranges::find(defaults.collectors, plan.name, &CollectorPlan::name)->enabled;
    text += table_row(
        {code(plan.name) + (is_on ? "" : " (off)"), what_it_gives(plan), counters_of(plan)});
  }
  text += absent.empty() ? "\n" : "\n- Not available: " + code_list(absent) + ".\n";
  text += full_units(defaults);
  for (const auto& [collector, off] : platform.off_by_default) {
    text += fmt::format("- {0}`{1}` is off{2} because {3}; `--collector.{1}` turns it on.\n",
                        off.roles.empty() ? "" : "Part of ", collector,
                        off.unless_it_fits ? " on two sockets" : "", off.reason);
  }
  for (const auto& [family, unit] : platform.units) {
    if (!unit.since_linux.empty())
      text += fmt::format("- `{}` needs Linux {}.\n", family, unit.since_linux);
  }
  return text;
}

/// A fall-back names no model, and a file that others only extend matches nothing.
bool is_for_known_models(const Platform& platform) {
  return !platform.matches.empty() && !platform.matches.front().models.empty();
}

}  // namespace

std::string platform_reference() {
  const auto yes_if = [](const std::string& file) { return file.empty() ? "no" : "yes"; };
  std::string text = fmt::format("{}\n{}", kGeneratedNotice, kPlatformsIntroduction) +
                     table_head({"Processor", "File", "Checked", "Direct access", "LIKWID groups"});
  Cells sections;
  std::map<std::string, Cells> titles;  // Platforms with the same section share it.
  const auto platforms = load_platforms({});
  for (const Platform& platform : *platforms) {
    if (platform.matches.empty()) continue;
    text += table_row({platform.title,
                       fmt::format("[{0}](../config/platforms/{0}.yaml)", platform.name),
                       std::string{describe(platform.checked)}, yes_if(platform.registers),
                       likwid_groups_of(platform)});
    if (!is_for_known_models(platform)) continue;
    const std::string section = section_of(platform);
    add_once(sections, section);
    titles[section].push_back(platform.title);
  }
  text += kLegend;
  for (const std::string& section : sections) {
    text += fmt::format("\n## {}\n\n{}", join(titles[section], "; "), section);
  }
  return text;
}

}  // namespace pmu::test
