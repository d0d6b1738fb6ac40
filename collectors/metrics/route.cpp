#include "collectors/metrics/route.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace pmu {

struct Route::Read {
  std::size_t source;
  const SourceSpec* spec;

  CpuId cpu() const { return spec->interrupts->cpu; }
  InterruptedCpu::Role role() const { return spec->interrupts->role; }
  /// The driver of a file sleeps until the other CPU answers, with an interrupt of its own.
  bool is_of_a_file() const { return !spec->counters.front().path.empty(); }
};

Route::Route(const CollectorPlan& plan, std::span<const std::size_t> sources,
             std::size_t least_saved)
    : least_saved_(least_saved) {
  std::map<CpuId, std::size_t> die_of;
  for (std::size_t die = 0; die < plan.dies.size(); ++die) {
    for (const CpuId cpu : plan.dies[die]) die_of[cpu] = die;
  }
  std::vector<std::vector<Read>> by_die(plan.dies.size());
  for (const std::size_t source : sources) {
    const bool is_a_probe = source < plan.probes.size();
    const SourceSpec* spec = is_a_probe ? nullptr : &plan.sources[source - plan.probes.size()];
    if (spec != nullptr && spec->interrupts && die_of.contains(spec->interrupts->cpu)) {
      by_die[die_of.at(spec->interrupts->cpu)].push_back({source, spec});
    } else {
      elsewhere_.push_back(source);
    }
  }
  // The route ends on the first die, whose first CPU the next collector is likeliest to need.
  for (std::size_t die = by_die.size(); die-- > 0;) add_die(plan.dies[die], by_die[die]);
}

/// The CPU of a die that is worth running on, as it would take many interrupts for the others.
std::optional<CpuId> Route::busy_delegate(const std::vector<Read>& reads) const {
  const auto first = std::ranges::find(reads, InterruptedCpu::Role::kDelegate, &Read::role);
  if (first == reads.end()) return std::nullopt;
  // Of a PMU's groups, only the one that has the counters at the moment is read by an interrupt.
  std::set<std::string> pmus;
  std::size_t files = 0;
  for (const Read& read : reads) {
    if (read.cpu() != first->cpu()) continue;
    if (read.is_of_a_file()) {
      ++files;
    } else if (read.role() == InterruptedCpu::Role::kDelegate) {
      pmus.insert(read.spec->pmu);
    }
  }
  if (pmus.size() + 2 * files < least_saved_) return std::nullopt;
  return first->cpu();
}

void Route::add_die(const std::vector<CpuId>& cpus, const std::vector<Read>& reads) {
  const auto delegate = busy_delegate(reads);
  Stop local{.cpus = delegate ? std::vector{*delegate} : cpus};
  // Each sensor's answer interrupts the reader, so it runs on a CPU that has no sensor to serve.
  Stop sensors{.cpus = cpus};
  for (const Read& read : reads) {
    if (read.role() == InterruptedCpu::Role::kAnyOfItsDie || read.cpu() == delegate) {
      local.sources.push_back(read.source);
    } else {
      (read.is_of_a_file() ? sensors.sources : elsewhere_).push_back(read.source);
    }
    if (read.is_of_a_file()) std::erase(sensors.cpus, read.cpu());
  }
  if (sensors.cpus.empty()) sensors.cpus = cpus;

  for (Stop* stop : {&sensors, &local}) {
    if (stop->sources.size() >= least_saved_ || (stop == &local && delegate)) {
      stops_.push_back(std::move(*stop));
    } else {
      elsewhere_.insert(elsewhere_.end(), stop->sources.begin(), stop->sources.end());
    }
  }
}

void Route::follow(Host& host, const std::function<void(std::size_t)>& read) const {
  const auto make = [&](const Stop& stop) {
    host.run_on(stop.cpus, [&] { std::ranges::for_each(stop.sources, std::cref(read)); });
  };
  // To begin on the die where the thread already is saves one move.
  const auto current = host.current_cpu();
  const auto here = std::ranges::find_if(stops_, [&](const Stop& stop) {
    return current && stop.cpus.size() > 1 && std::ranges::count(stop.cpus, *current) > 0;
  });
  if (here != stops_.end()) make(*here);
  for (auto stop = stops_.begin(); stop != stops_.end(); ++stop) {
    if (stop != here) make(*stop);
  }
  std::ranges::for_each(elsewhere_, std::cref(read));
}

}  // namespace pmu
