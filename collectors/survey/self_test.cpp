#include "collectors/survey/self_test.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/plan/sites.h"

namespace pmu {
namespace {

using namespace std::chrono_literals;

Result<bool> experiment(Host& host, const std::string& name,
                        const std::function<Result<bool>(Host&)>& run) {
  const auto answer = host.measure(name, [&]() -> Result<std::vector<double>> {
    const auto yes = run(host);
    if (!yes) return yes.error();
    return std::vector{*yes ? 1.0 : 0.0};
  });
  if (!answer) return answer.error();
  return *answer != std::vector{0.0};
}

/// Some hypervisors offer a PMU that opens and then counts next to nothing.
Result<bool> undercounts(Host& host) {
  const auto share = host.count_known_loop();
  if (!share) return share.error();
  return *share < 0.5;
}

Result<std::unique_ptr<PerfGroup>> open_site(Host& host, const Site& site) {
  if (!site.pmu->is_perf()) return invalid(site.pmu->name + " is no PMU of the kernel's");
  const auto& perf = std::get<PerfSpec>(site.pmu->kind);
  return host.open_perf_group({.pmu = site.pmu->name,
                               .perf_type = perf.type,
                               .cpu = site.box->cpu,
                               .counters = {site.counter},
                               .excludes_guests = perf.excludes_guests});
}

/// Whether the clock counts; an error if it held no counter for some of the time.
Result<bool> ticks(Host& host, PerfGroup& clock) {
  Reading before;
  Reading after;
  if (const auto read = clock.read(before); !read) return read.error();
  host.sleep(10ms);
  if (const auto read = clock.read(after); !read) return read.error();
  if (before.values.empty() || after.values.empty() || after.running == before.running) {
    return Error{Reason::kBusy, "the clock had no counter"};
  }
  return after.values[0].count != before.values[0].count;
}

enum class Outcome { kSilent, kGoesOn, kStops };

/// A driver that has bound two PMUs to one box gives both the same counter, so closing an event on
/// the one stops the other's.
Result<Outcome> close_one_beside(Host& host, const Site& watched, const Site& other) {
  const auto clock = open_site(host, watched);
  if (!clock) return clock.error();
  const auto before = ticks(host, **clock);
  if (!before) return before.error();
  if (!*before) return Outcome::kSilent;
  if (const auto visit = open_site(host, other); !visit) return visit.error();
  const auto after = ticks(host, **clock);
  if (!after) return after.error();
  return *after ? Outcome::kGoesOn : Outcome::kStops;
}

Result<bool> share_one_box(Host& host, const std::vector<Site>& sites) {
  // A link can also fall asleep by itself, but not three times on cue.
  int stops = 0;
  for (const Site& watched : sites) {
    const auto sibling = std::ranges::find_if(sites, [&](const Site& site) {
      return site.pmu != watched.pmu && site.box->cpu == watched.box->cpu;
    });
    while (sibling != sites.end()) {
      const auto outcome = close_one_beside(host, watched, *sibling);
      if (!outcome) return outcome.error();
      if (*outcome == Outcome::kSilent) break;  // Asleep or not wired, it tells nothing.
      if (*outcome == Outcome::kGoesOn) return false;
      if (++stops == 3) return true;
    }
  }
  return false;
}

}  // namespace

Result<std::optional<Error>> self_test(Host& host, const Survey& survey,
                                       const std::string& family) {
  using Verdict = std::optional<Error>;
  if (family == "cpu" && survey.machine.processor.hypervisor) {
    const auto faulty = experiment(host, "cpu undercounts", undercounts);
    if (!faulty) return faulty.error();
    if (!*faulty) return Verdict{};
    return Verdict{
        Error{Reason::kNotSupported,
              "the hypervisor's PMU counts far fewer instructions than a known loop runs",
              "have the hypervisor pass the PMU through, or run on bare metal"}};
  }

  const Platform& platform = survey.platform;
  const auto unit = platform.units.find(family);
  if (unit == platform.units.end()) return Verdict{};
  const auto clock = platform.bindings.events.find(unit->second.distinct_by);
  if (clock == platform.bindings.events.end()) return Verdict{};
  const auto sites = find_sites(clock->second, survey.machine, Backend::kPerf);
  if (!sites) return Verdict{};  // What cannot be encoded or reached shows for itself.

  const auto faulty = experiment(host, family + " is one box",
                                 [&](Host& real) { return share_one_box(real, *sites); });
  if (!faulty) return faulty.error();
  if (!*faulty) return Verdict{};
  return Verdict{Error{
      Reason::kNotSupported,
      fmt::format("this kernel binds every {} PMU to the same unit, so their counts would be wrong",
                  family),
      platform.registers.empty() ? "" : "use `backend: direct`", 0,
      platform.registers.empty() ? Cause::kOther : Cause::kNeedsDirectAccess}};
}

}  // namespace pmu
