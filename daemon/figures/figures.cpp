#include "daemon/figures/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "collectors/base/text.h"
#include "daemon/figures/place_reader.h"

namespace pmu {
namespace {

constexpr Metric kCpus{"", "pmu_cpus"};
constexpr Metric kInstructions{"core", "pmu_cpu_instructions_total"};
constexpr Metric kCycles{"core", "pmu_cpu_cycles_total"};
constexpr Metric kReferenceCycles{"core", "pmu_cpu_reference_cycles_total"};
constexpr Metric kTsc{"software", "pmu_cpu_tsc_cycles_total"};
constexpr Metric kRead{"memory", "pmu_memory_read_bytes_total"};
constexpr Metric kWritten{"memory", "pmu_memory_written_bytes_total"};
constexpr Metric kTransferred{"memory", "pmu_memory_transferred_bytes_total"};
constexpr Metric kPeak{"memory", "pmu_memory_peak_bytes_per_second"};
constexpr Metric kMisses{"cache", "pmu_llc_read_misses_total"};
constexpr Metric kMissWait{"cache", "pmu_llc_read_miss_wait_seconds_total"};
constexpr Metric kEnergy{"power", "pmu_energy_joules_total"};
constexpr Metric kCelsius{"thermal", "pmu_package_temperature_celsius"};
constexpr Metric kThrottled{"throttling", "pmu_package_throttled_seconds_total"};
constexpr Metric kSmis{"throttling", "pmu_smis_total"};
constexpr Metric kSlots{"topdown", "pmu_topdown_slots_total"};
constexpr Metric kFlops{"flops", "pmu_cpu_floating_point_operations_total"};
constexpr Metric kSent{"interconnect", "pmu_interconnect_transmit_bytes_total"};
constexpr Metric kLinkBusy{"interconnect", "pmu_interconnect_transmit_busy_seconds_total"};
constexpr Metric kIoRead{"io", "pmu_io_read_bytes_total"};
constexpr Metric kIoWritten{"io", "pmu_io_written_bytes_total"};
constexpr Metric kPortWritten{"io", "pmu_io_port_written_bytes_total"};
constexpr Metric kPortInfo{"io", "pmu_io_port_info"};
constexpr Metric kInput{"accelerator", "pmu_accelerator_input_bytes_total"};
constexpr Metric kOutput{"accelerator", "pmu_accelerator_output_bytes_total"};
constexpr Metric kEngineBusy{"accelerator", "pmu_accelerator_engine_busy_seconds_total"};
constexpr Metric kCgroupSeconds{"cgroup", "pmu_cgroup_cpu_seconds_total"};
constexpr Metric kCgroupInstructions{"cgroup", "pmu_cgroup_instructions_total"};
constexpr Metric kCgroupCycles{"cgroup", "pmu_cgroup_cycles_total"};
constexpr Metric kCgroupMisses{"cgroup", "pmu_cgroup_llc_misses_total"};
constexpr Metric kCgroupInfo{"cgroup", "pmu_cgroup_info"};

constexpr std::size_t kMostWorkloads = 50;

std::string label(const Labels& labels, const std::string& name) {
  return labels.contains(name) ? labels.at(name) : "";
}

std::string upper_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

/// The combinations of these labels among the series, with "2" before "10".
std::vector<Labels> distinct(const std::vector<RateWindow::Series>& all,
                             const std::vector<std::string>& keys) {
  std::map<std::vector<std::pair<std::size_t, std::string>>, Labels> found;
  for (const RateWindow::Series& series : all) {
    if (!series.labels->contains(keys.back())) continue;
    Labels own;
    std::vector<std::pair<std::size_t, std::string>> order;
    for (const std::string& key : keys) {
      const std::string value = label(*series.labels, key);
      if (!value.empty()) own[key] = value;
      order.emplace_back(value.size(), value);
    }
    found.try_emplace(std::move(order), std::move(own));
  }
  std::vector<Labels> combinations;
  for (auto& [order, labels] : found) combinations.push_back(std::move(labels));
  return combinations;
}

void add_memory(PlaceReader& here) {
  const Labels ddr{{"technology", "ddr"}};
  const bool is_unsplit = here.has(kTransferred);
  const auto traffic = [&] {
    return is_unsplit ? here.rate(kTransferred, ddr)
                      : here.rate(kRead, ddr) + here.rate(kWritten, ddr);
  };
  here.add("memory", "Memory bandwidth", "B/s", traffic);
  here.add("share", "Share of the memory peak", "share",
           [&] { return traffic() / here.value(kPeak, ddr); });
  here.add("peak", "Memory peak", "B/s", [&] { return here.value(kPeak, ddr); });
  for (const Labels& kind : distinct(here.planned(kWritten), {"technology"})) {
    const std::string& name = kind.at("technology");
    const std::string id = name == "ddr" ? "" : name + "-";
    const std::string title = name == "ddr" ? "" : upper_case(name) + " ";
    here.add(id + "read", title + "read", "B/s", [&] { return here.rate(kRead, kind); });
    here.add(id + "written", title + "written", "B/s", [&] { return here.rate(kWritten, kind); });
  }
  here.add("latency", "Memory latency", "s",
           [&] { return here.rate(kMissWait) / here.rate(kMisses); });
}

void add_cores(PlaceReader& here) {
  const Labels counted{{"state", "counted"}};
  here.add("counted", "CPUs counted", "count",
           [&] { return here.has(kCpus, counted) ? here.value(kCpus, counted) : 0; });
  here.add("cpus", "CPUs", "count", [&] { return here.value(kCpus); });
  here.add("ipc", "Instructions per cycle", "",
           [&] { return here.rate(kInstructions) / here.rate(kCycles); });
  here.add("clock", "Clock while busy", "Hz", [&] {
    const double of_nominal = here.rate(kCycles) / here.rate(kReferenceCycles);
    return of_nominal * here.rate(kTsc) / here.value(kCpus, counted);
  });
  if (here.has(kFlops))
    here.add("flops", "Floating point", "FLOP/s", [&] { return here.rate(kFlops); });
  for (const auto& [category, title] : {std::pair{"retiring", "Retiring"},
                                        {"bad_speculation", "Bad speculation"},
                                        {"frontend_bound", "Frontend bound"},
                                        {"backend_bound", "Backend bound"},
                                        {"smt_contention", "Other thread"}}) {
    const Labels one{{"category", category}};
    if (one.at("category") == "smt_contention" && !here.has(kSlots, one)) continue;
    here.add(category, title, "share", [&] { return here.rate(kSlots, one) / here.rate(kSlots); });
  }
}

void add_power_and_io(PlaceReader& here) {
  here.add("packageWatts", "Package power", "W",
           [&] { return here.rate(kEnergy, {{"domain", "package"}}); });
  here.add("dramWatts", "Memory power", "W",
           [&] { return here.rate(kEnergy, {{"domain", "dram"}}); });
  here.add("celsius", "Temperature", "°C", [&] { return here.highest_value(kCelsius); });
  for (const auto& [cause, title] : {std::pair{"power", "Throttled by power"},
                                     {"thermal", "Throttled by heat"},
                                     {"prochot", "Throttled by PROCHOT"}}) {
    const Labels one{{"cause", cause}};
    here.add(fmt::format("throttled-{}", cause), title, "share",
             [&] { return here.highest_rate(kThrottled, one); });
  }
  here.add("throttled", "Throttled", "share", [&] { return here.highest_rate(kThrottled); });
  here.add("ioRead", "Read by devices", "B/s", [&] { return here.rate(kIoRead); });
  here.add("ioWritten", "Written by devices", "B/s", [&] { return here.rate(kIoWritten); });
}

std::string workload_name(const Labels& info) {
  if (info.contains("pod")) {
    const std::string pod = label(info, "namespace") + "/" + info.at("pod");
    return info.contains("container") ? pod + "/" + info.at("container") : pod;
  }
  if (info.contains("slurm_job")) return "job " + info.at("slurm_job");
  if (info.contains("vm")) return "VM " + info.at("vm");
  return label(info, info.contains("unit") ? "unit" : "cgroup");
}

class OverviewMaker {
 public:
  OverviewMaker(const RateWindow& window, const std::vector<CollectorState>& states)
      : window_(window), states_(states) {}

  std::vector<Place> places() && {
    add_sockets();
    add_links();
    add_cpus();
    add_channels();
    add_busiest_first(&OverviewMaker::add_ports, {"written"});
    add_busiest_first(&OverviewMaker::add_accelerators, {"busy", "input"});
    add_busiest_first(&OverviewMaker::add_workloads, {"cpus"});
    return std::move(places_);
  }

 private:
  PlaceReader reader(std::string kind, std::string name, std::string title,
                     const Labels& where) const {
    return {window_,
            states_,
            {std::move(kind), std::move(name), std::move(title), label(where, "socket")},
            where};
  }

  /// One that has failed comes before them all.
  void add_busiest_first(void (OverviewMaker::*add)(), const std::vector<std::string>& measures) {
    const auto first = std::ssize(places_);
    (this->*add)();
    const auto load = [&](const Place& place) {
      std::vector<double> values;
      for (const std::string& id : measures) {
        const Figure* figure = place.find(id);
        values.push_back(figure == nullptr        ? 0
                         : !figure->cause.empty() ? HUGE_VAL
                                                  : std::fmax(figure->value, 0));
      }
      return values;
    };
    std::ranges::stable_sort(places_.begin() + first, places_.end(), std::greater{}, load);
  }

  void add_sockets() {
    std::vector<Labels> all = distinct(window_.select(kCpus.family), {"socket"});
    all.emplace_back();
    for (const Labels& where : all) {
      const std::string socket = label(where, "socket");
      PlaceReader here = where.empty() ? reader("machine", "machine", "Machine", where)
                                       : reader("socket", socket, "Socket " + socket, where);
      add_memory(here);
      add_cores(here);
      add_power_and_io(here);
      here.add("sent", "Sent to other sockets", "B/s", [&] { return here.rate(kSent); });
      if (where.empty()) here.add("smis", "SMIs", "/s", [&] { return here.rate(kSmis); });
      places_.push_back(std::move(here).finish());
    }
  }

  void add_links() {
    for (const Labels& where : distinct(window_.select(kSent.family), {"socket", "link"})) {
      const RateWindow::Series sent = window_.select(kSent.family, where).front();
      if (sent.value == 0) continue;  // It is not wired.
      const std::string peer = label(*sent.labels, "peer_socket");
      PlaceReader here =
          reader("link", where.at("link"),
                 "Link " + where.at("link") + (peer.empty() ? "" : " to socket " + peer), where);
      here.add("sent", "Sent", "B/s", [&] { return here.rate(kSent); });
      if (here.has(kLinkBusy))
        here.add("busy", "Busy", "share", [&] { return here.highest_rate(kLinkBusy); });
      places_.push_back(std::move(here).finish());
    }
  }

  /// There may be a thousand, so each family is gone through once.
  void add_cpus() {
    std::map<int, std::map<std::string, double>> rates;
    std::map<int, std::string> sockets;
    for (const Metric metric : {kInstructions, kCycles, kReferenceCycles}) {
      for (const RateWindow::Series& series : window_.select(metric.family)) {
        const auto cpu = parse_int(label(*series.labels, "cpu"));
        if (!cpu || series.is_gone) continue;
        rates[*cpu][metric.family] = series.rate;
        sockets[*cpu] = label(*series.labels, "socket");
      }
    }
    if (rates.empty()) return;
    PlaceReader machine = reader("", "", "", {});
    const double ticks = machine.rate(kTsc) / machine.value(kCpus, {{"state", "counted"}});
    const double coverage = coverage_of("core", window_);
    for (auto& [cpu, own] : rates) {
      const double reference = own.try_emplace(kReferenceCycles.family, std::nan("")).first->second;
      const double cycles = own.try_emplace(kCycles.family, std::nan("")).first->second;
      const double instructions = own.try_emplace(kInstructions.family, std::nan("")).first->second;
      places_.push_back(
          {"cpu",
           std::to_string(cpu),
           fmt::format("CPU {}", cpu),
           sockets[cpu],
           {{"busy", "Busy", "share", reference / ticks, "core", coverage},
            {"ipc", "Instructions per cycle", "", instructions / cycles, "core", coverage},
            {"clock", "Clock while busy", "Hz", cycles / reference * ticks, "core", coverage},
            {"instructions", "Instructions", "/s", instructions, "core", coverage}}});
    }
  }

  void add_channels() {
    const bool is_unsplit = !window_.select(kTransferred.family).empty();
    const auto all =
        window_.select((is_unsplit ? kTransferred : kRead).family, {{"technology", "ddr"}});
    std::vector<Labels> parts = distinct(all, {"socket", "controller", "channel"});
    if (parts.empty()) parts = distinct(all, {"socket", "controller"});
    for (Labels& where : parts) {
      const std::string part = where.contains("channel") ? "channel" : "controller";
      where["technology"] = "ddr";
      PlaceReader here = reader("channel", where.at(part), part + " " + where.at(part), where);
      here.add("memory", "Memory bandwidth", "B/s", [&] {
        return is_unsplit ? here.rate(kTransferred) : here.rate(kRead) + here.rate(kWritten);
      });
      if (!is_unsplit) {
        here.add("read", "Read", "B/s", [&] { return here.rate(kRead); });
        here.add("written", "Written", "B/s", [&] { return here.rate(kWritten); });
      }
      places_.push_back(std::move(here).finish());
    }
  }

  void add_ports() {
    for (const Labels& where :
         distinct(window_.select(kPortWritten.family), {"socket", "stack", "port"})) {
      const std::string name = fmt::format("{}.{}", label(where, "stack"), where.at("port"));
      const auto devices = window_.select(kPortInfo.family, where);
      if (devices.empty() && !(window_.select(kPortWritten.family, where).front().value > 0))
        continue;
      const Labels first = devices.empty() ? Labels{} : *devices.front().labels;
      const std::string title =
          devices.empty()
              ? "Port " + name
              : std::string{trim(label(first, "driver") + " " + label(first, "device"))};
      PlaceReader here = reader("port", name, title, where);
      here.add("written", "Written to memory", "B/s", [&] { return here.rate(kPortWritten); });
      places_.push_back(std::move(here).finish());
    }
  }

  void add_accelerators() {
    for (const Labels& where :
         distinct(window_.select(kInput.family), {"socket", "kind", "device"})) {
      const std::string& device = where.at("device");
      PlaceReader here =
          reader("accelerator", device, device + ": " + upper_case(label(where, "kind")), where);
      here.add("input", "Input", "B/s", [&] { return here.rate(kInput); });
      here.add("output", "Output", "B/s", [&] { return here.rate(kOutput); });
      // A device's telemetry lacks most of the engines and slices that one could have.
      auto slices = here.planned(kEngineBusy);
      std::erase_if(slices, [](const RateWindow::Series& slice) { return std::isnan(slice.rate); });
      std::map<std::string, std::pair<double, int>> engines;
      for (const RateWindow::Series& slice : slices) {
        auto& [seconds, count] = engines[label(*slice.labels, "engine")];
        seconds += slice.rate;
        ++count;
      }
      const auto share = [](const auto& engine) {
        return engine.second.first / engine.second.second;
      };
      if (const auto busiest = std::ranges::max_element(engines, {}, share);
          busiest != engines.end())
        here.add("busy", "Busiest engine, " + busiest->first, "share",
                 [&] { return share(*busiest); });
      places_.push_back(std::move(here).finish());
    }
  }

  void add_workloads() {
    std::map<std::string, double> busy;
    for (const RateWindow::Series& series : window_.select(kCgroupSeconds.family)) {
      if (series.rate > 0) busy[label(*series.labels, "cgroup")] += series.rate;
    }
    std::vector<std::pair<std::string, double>> ranked{busy.begin(), busy.end()};
    std::ranges::sort(ranked, std::greater{}, [](const auto& entry) { return entry.second; });
    ranked.resize(std::min(ranked.size(), kMostWorkloads));
    for (const auto& [cgroup, cpus] : ranked) {
      const Labels where{{"cgroup", cgroup}};
      const auto names = reader("", "", "", where).planned(kCgroupInfo);
      PlaceReader here = reader("workload", cgroup,
                                workload_name(names.empty() ? where : *names[0].labels), where);
      here.add("cpus", "CPUs", "", [&] { return here.rate(kCgroupSeconds); });
      here.add("ipc", "Instructions per cycle", "",
               [&] { return here.rate(kCgroupInstructions) / here.rate(kCgroupCycles); });
      here.add("misses", "Cache misses", "/s", [&] { return here.rate(kCgroupMisses); });
      places_.push_back(std::move(here).finish());
    }
  }

  const RateWindow& window_;
  const std::vector<CollectorState>& states_;
  std::vector<Place> places_;
};

}  // namespace

std::vector<std::string> collectors_with_figures(const std::vector<CollectorState>& states) {
  constexpr std::array kCollectors{"accelerator",  "cache",      "cgroup", "core",  "flops",
                                   "interconnect", "io",         "memory", "power", "software",
                                   "thermal",      "throttling", "topdown"};
  std::vector<std::string> names;
  for (const char* name : kCollectors) {
    if (std::ranges::count(states, name, &CollectorState::name) > 0) names.emplace_back(name);
  }
  return names;
}

Overview make_overview(const RateWindow& window, const std::vector<CollectorState>& states) {
  const auto only = [&](const char* family) {
    const auto all = window.select(family);
    return all.empty() ? std::pair{Labels{}, std::nan("")}
                       : std::pair{*all[0].labels, all[0].value};
  };
  const Labels processor = only("pmu_processor_info").first;
  Overview overview{
      .processor = fmt::format("{} · {} · version {}", label(processor, "model_name"),
                               label(processor, "platform"),
                               label(only("pmu_exporter_build_info").first, "version")),
      .seconds = window.seconds(),
      .places = OverviewMaker{window, states}.places()};
  if (only("pmu_exporter_replay_info").second == 1)
    overview.notices.emplace_back("This is a replay of a recording, not this machine.");
  if (only(kRead.family).first.contains("traffic"))
    overview.notices.emplace_back(
        "Memory and link traffic is the cores' alone, without devices and GPUs.");
  if (only("pmu_exporter_config_last_reload_successful").second == 0)
    overview.notices.emplace_back(
        "The last reload failed, so an older configuration is in force. The log says why.");
  for (const CollectorState& state : states) {
    overview.collectors.push_back({state.name, std::string{to_string(state.reason)}, state.message,
                                   state.fix, coverage_of(state.name, window)});
  }
  return overview;
}

}  // namespace pmu
