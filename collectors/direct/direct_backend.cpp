#include "collectors/direct/direct_backend.h"

#include <algorithm>
#include <map>

#include "collectors/direct/register_map.h"

namespace pmu {
namespace {

using direct::FoundBox;
using direct::FoundUnit;
using direct::Unit;

class DirectSource : public Source {
 public:
  DirectSource(std::shared_ptr<direct::CounterService> service, direct::GroupId group,
               std::shared_ptr<direct::FreezeWitness> witness)
      : service_(std::move(service)), group_(group), witness_(std::move(witness)) {}
  DirectSource(const DirectSource&) = delete;
  DirectSource& operator=(const DirectSource&) = delete;
  ~DirectSource() override { service_->close(group_); }

  Result<void> read(Reading& reading) override {
    if (witness_) witness_->renew();
    auto fresh = service_->read(group_);
    if (!fresh) return fresh.error();
    reading = *std::move(fresh);
    return {};
  }

 private:
  std::shared_ptr<direct::CounterService> service_;
  direct::GroupId group_;
  std::shared_ptr<direct::FreezeWitness> witness_;
};

Pmu pmu_of(const Unit& unit, const std::vector<std::string>& absent_events) {
  PmuFormat format = unit.format;
  for (const auto& name : absent_events) format.aliases.erase(name);
  Pmu pmu{.name = unit.family,
          .family = unit.family,
          .kind = DirectSpec{},
          .format = std::make_shared<const PmuFormat>(std::move(format)),
          .limits = {.free_running = !unit.programmable(), .restricted = unit.restricted}};
  if (unit.fixed) pmu.limits.fixed.push_back({direct::kFixedConfig});
  pmu.limits.one_filter = !unit.filters.empty();
  return pmu;
}

/// Nothing for a core that is to be left alone.
std::optional<Box> box_of(const FoundBox& found, const Machine& machine) {
  Box box{.cpu = found.cpu,
          .number = found.per_core ? 0 : found.number,
          .labels = labels_of_socket(machine, found.socket),
          .kind = DirectSpec{found.address},
          .root_bus = found.root_bus};
  if (found.per_core) {
    const Cpu* cpu = find_cpu(machine, found.cpu);
    if (cpu == nullptr || cpu->excluded) return std::nullopt;
    box.labels = labels_of_cpu(machine, *cpu);
    box.labels.erase("cpu");
  }
  for (const auto& [name, value] : found.labels) box.labels[name] = value;
  return box;
}

void add_pmus(const Unit& unit, const FoundUnit& found, const Machine& machine,
              std::vector<Pmu>& pmus) {
  Pmu blank = pmu_of(unit, found.absent_events);
  if (found.fault) {
    blank.fault = found.fault;
    pmus.push_back(std::move(blank));
    return;
  }
  std::map<std::string, std::size_t> positions;
  for (const FoundBox& each : found.boxes) {
    auto box = box_of(each, machine);
    if (!box) continue;
    const auto [position, is_new] = positions.emplace(each.pmu, pmus.size());
    if (is_new) {
      pmus.push_back(blank);
      pmus.back().name = each.pmu;
      pmus.back().limits.counters = each.counters;
    }
    pmus[position->second].boxes.push_back(*std::move(box));
  }
}

/// For each programmable box, the box whose clock shows a freeze of its socket, if one is needed.
std::map<std::string, std::string> freeze_clocks(const direct::RegisterMap& map,
                                                 const std::vector<FoundUnit>& units) {
  std::map<std::string, std::string> clock_of;
  const auto ubox = std::ranges::find(units, "uncore_ubox", &FoundUnit::family);
  if (!map.global_control || !map.global_control->clock || ubox == units.end()) return clock_of;
  for (const FoundUnit& unit : units) {
    for (const FoundBox& box : unit.boxes) {
      const auto clock = std::ranges::find(ubox->boxes, box.socket, &FoundBox::socket);
      if (box.counters > 0 && clock != ubox->boxes.end()) clock_of[box.address] = clock->address;
    }
  }
  return clock_of;
}

}  // namespace

std::vector<Pmu> DirectBackend::pmus(const Machine& machine, const std::string& registers) {
  const auto map = direct::builtin_register_map(registers);
  if (!map) return {};
  const Result<std::vector<FoundUnit>> survey = service_ ? service_->survey(registers) : refusal_;
  if (survey) {
    const std::scoped_lock lock{mutex_};
    clock_of_ = freeze_clocks(*map, *survey);
  }
  std::vector<Pmu> pmus;
  for (const Unit& unit : map->units) {
    if (!survey) {
      add_pmus(unit, {.fault = survey.error()}, machine, pmus);
    } else if (const auto found = std::ranges::find(*survey, unit.family, &FoundUnit::family);
               found != survey->end()) {
      add_pmus(unit, *found, machine, pmus);
    }
  }
  return pmus;
}

std::shared_ptr<direct::FreezeWitness> DirectBackend::witness_for(const std::string& address) {
  const std::scoped_lock lock{mutex_};
  const auto clock = clock_of_.find(address);
  if (clock == clock_of_.end()) return nullptr;
  auto witness = witnesses_[clock->second].lock();
  if (!witness) witness = std::make_shared<direct::FreezeWitness>(service_, clock->second);
  witnesses_[clock->second] = witness;
  return witness;
}

Result<std::unique_ptr<Source>> DirectBackend::open(const SourceSpec& spec) {
  if (!service_) return refusal_;
  const std::string& address = std::get<DirectSpec>(spec.kind).address;
  auto witness = witness_for(address);
  const auto group = service_->open({address, spec.counters});
  if (!group) return group.error();
  return std::unique_ptr<Source>{
      std::make_unique<DirectSource>(service_, *group, std::move(witness))};
}

}  // namespace pmu
