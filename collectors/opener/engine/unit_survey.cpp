#include "collectors/opener/engine/unit_survey.h"

#include <algorithm>
#include <set>

#include "collectors/base/text.h"
#include "collectors/opener/engine/box_program.h"
#include "collectors/opener/engine/wiring.h"

namespace pmu::direct {
namespace {

/// The kernel says so before any write is tried.
Result<void> check_writes_allowed(Host& host, Space space) {
  const std::string lockdown = host.read_file("/sys/kernel/security/lockdown").value_or("[none]");
  if (lockdown.find("[none]") == std::string::npos) {
    return Error{Reason::kPermissionDenied,
                 "the kernel is locked down and allows no register write",
                 "use the perf backend, or boot without Secure Boot"};
  }
  const std::string msr = host.read_file("/sys/module/msr/parameters/allow_writes").value_or("");
  if (space == Space::kMsr && trim(msr) == "off") {
    return Error{Reason::kPermissionDenied, "the kernel allows no MSR write",
                 "set msr.allow_writes=on, or use the perf backend"};
  }
  return {};
}

Result<void> try_controls(SocketMap& topology, const Unit& unit, const LocatedBox& site) {
  if (auto allowed = check_writes_allowed(topology.host(), site.place.space); !allowed) {
    return allowed;
  }
  const Writable control = counters_of(unit, site).counters.at(0).control;
  const auto value = topology.at(site.place).read_any(control.offset, control.bytes);
  if (!value) return value.error();
  return {};
}

/// Notes the readouts that no socket has, and fails if none is left.
Result<void> try_readouts(SocketMap& topology, const Unit& unit,
                          const std::vector<LocatedBox>& sites, std::vector<std::string>& absent) {
  Error error{Reason::kNotPresent, "its registers read as zero"};
  for (const Readout& readout : unit.readouts) {
    std::set<int> tried;
    const bool present = std::ranges::any_of(sites, [&](const LocatedBox& site) {
      const bool isolated =
          site.box.per_core && find_cpu(topology.machine(), site.box.cpu)->excluded;
      if (site.fault || isolated || !tried.insert(site.box.socket).second) return false;
      const auto word = topology.at(site.place).read(readout.address(site.box.number), 8);
      if (!word) error = word.error();
      return word && ((*word & readout.mask) != 0 || !unit.absent_if_zero);
    });
    if (!present) absent.push_back(readout.name);
  }
  if (absent.size() == unit.readouts.size()) return error;
  return {};
}

}  // namespace

SurveyedUnit survey_unit(Locator& locator, const Unit& unit) {
  FoundUnit found{.family = unit.family};
  const auto failed = [&](const Error& error) {
    return SurveyedUnit{{.family = unit.family, .fault = in_context(unit.family, error)}};
  };
  auto sites = locator.locate(unit);
  if (!sites) return failed(sites.error());
  if (sites->empty()) return {found};
  const auto usable =
      std::ranges::find_if(*sites, [](const LocatedBox& site) { return !site.fault; });
  if (usable == sites->end()) return failed(*sites->front().fault);

  SocketMap& topology = locator.topology();
  const auto tried = unit.programmable()
                         ? try_controls(topology, unit, *usable)
                         : try_readouts(topology, unit, *sites, found.absent_events);
  if (!tried) return failed(tried.error());
  add_wiring(topology, unit, *sites);
  for (const LocatedBox& site : *sites) found.boxes.push_back(site.box);
  return {std::move(found), *std::move(sites)};
}

}  // namespace pmu::direct
