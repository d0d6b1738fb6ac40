#include "collectors/opener/engine/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "collectors/base/text.h"
#include "collectors/host/topology.h"
#include "collectors/opener/engine/box_schedule.h"
#include "collectors/opener/engine/readout_group.h"
#include "collectors/opener/engine/unit_survey.h"

namespace pmu::direct {
namespace {

constexpr std::size_t kMostGroups = 65536;
constexpr std::size_t kMostCountersInGroup = 256;

Error needs_perf(std::string message) {
  return {Reason::kNotSupported, std::move(message), "use the perf backend"};
}

}  // namespace

Engine::Engine(Host& host, RegisterSpaces& spaces, std::string journal_folder)
    : host_(host), spaces_(spaces), journal_(std::move(journal_folder)) {}

// On another processor the same addresses are other registers.
Result<void> Engine::load_map(const std::string& name, const Machine& machine) {
  if (machine.processor.hypervisor) return needs_perf("a virtual machine has no uncore");
  if (machine.several_dies) return needs_perf("direct access knows only one die in a socket");
  if (map_ && map_->name == name) return {};
  auto map = builtin_register_map(name);
  if (!map) return map.error();
  if (map_ || !map->describes(machine.processor)) {
    return needs_perf(fmt::format("the register map '{}' is not for this processor", name));
  }
  map_ = *std::move(map);
  return {};
}

Result<std::vector<FoundUnit>> Engine::survey(const std::string& map) {
  const auto machine = discover_topology(host_, false);
  if (!machine) return machine.error();
  if (auto loaded = load_map(map, *machine); !loaded) return loaded.error();

  SocketMap topology{*machine, *map_, host_, spaces_};
  Locator locator{topology};
  journal_.refresh();
  for (const int socket : topology.sockets()) {
    watches_.try_emplace(socket, map_->global_control, topology.at(topology.msrs(socket)), host_,
                         [this, socket] { return others_count_in(socket); });
  }
  boxes_.clear();
  std::vector<FoundUnit> units;
  for (const Unit& unit : map_->units) {
    auto [found, sites] = survey_unit(locator, unit);
    for (const LocatedBox& site : sites) {
      boxes_[site.box.address] = {&unit, site};
      if (unit.programmable() && !site.fault && schedules_.try_emplace(site.box.address).second) {
        BoxHardware{unit, site, spaces_, journal_}.undo_leftovers();
      }
    }
    units.push_back(std::move(found));
  }
  return units;
}

bool Engine::others_count_in(int socket) {
  return std::ranges::any_of(boxes_, [&](const auto& entry) {
    const auto& [unit, site] = entry.second;
    if (site.box.socket != socket || !unit->programmable() || site.fault) return false;
    const auto ours = schedules_[entry.first].lock();
    return (ours ? ours->others_count()
                 : BoxHardware{*unit, site, spaces_, journal_}.others_count())
        .value_or(false);
  });
}

Result<std::unique_ptr<Group>> Engine::open_group(const KnownBox& box, const GroupSpec& spec) {
  const auto& [unit, site] = box;
  if (site.fault) return *site.fault;
  if (!unit->programmable()) return open_readouts(*unit, site, spec.counters, spaces_, host_);
  auto program = compile(*unit, site, spec.counters);
  if (!program) return program.error();
  auto schedule = schedules_[spec.address].lock();
  if (!schedule) {
    schedule = std::make_shared<BoxSchedule>(*unit, site, spaces_, journal_,
                                             watches_.at(site.box.socket), host_);
    schedules_[spec.address] = schedule;
  }
  return schedule->open(*std::move(program));
}

Result<GroupId> Engine::open(const GroupSpec& spec) {
  const auto box = boxes_.find(spec.address);
  if (box == boxes_.end()) {
    return Error{Reason::kNotPresent, printable("there is no unit " + spec.address)};
  }
  if (spec.counters.empty() || spec.counters.size() > kMostCountersInGroup ||
      groups_.size() >= kMostGroups) {
    return invalid(fmt::format("direct access takes {} groups of 1 to {} events", kMostGroups,
                               kMostCountersInGroup));
  }
  const FoundBox& found = box->second.site.box;
  std::string name = fmt::format("{} on socket {}", found.pmu, found.socket);
  auto group = open_group(box->second, spec);
  if (!group) return in_context(name, group.error());
  due_ = std::min(due_, (*group)->due());
  groups_[++last_id_] = {std::move(name), *std::move(group)};
  return last_id_;
}

Result<Reading> Engine::read(GroupId group) {
  const auto found = groups_.find(group);
  if (found == groups_.end()) {
    return Error{Reason::kReadFailed, "the group is not open"}.with_cause(Cause::kSourceDied);
  }
  const auto& [name, counters] = found->second;
  auto reading = counters->read();
  due_ = std::min(due_, counters->due());
  if (!reading) return in_context(name, reading.error());
  return reading;
}

void Engine::close(GroupId group) { groups_.erase(group); }

Duration Engine::tend() {
  if (host_.now() < due_) return due_;
  due_ = Duration::max();
  for (const auto& [id, entry] : groups_) {
    entry.second->tend();
    due_ = std::min(due_, entry.second->due());
  }
  return due_;
}

}  // namespace pmu::direct
