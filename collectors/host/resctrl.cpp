#include "collectors/host/resctrl.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

constexpr const char* kResctrlMountPoint = "/sys/fs/resctrl";
constexpr const char* kData = "/mon_data/";
/// Above what any cache can carry. A counter that was reset can look to the kernel like a wrap.
constexpr double kMostBytesPerSecond = 4e12;

bool is_control_group(Host& host, const std::string& name) {
  if (name == "info" || name == "mon_data" || name == "mon_groups") return false;
  // A pseudo-locked group has given up its monitoring id, and would show another group's figures.
  const auto mode = sysfs::text(host, fmt::format("{}/{}/mode", kResctrlMountPoint, name));
  return !mode.value_or("").starts_with("pseudo-lock");
}

Error why_absent(const Result<std::vector<std::string>>& entries) {
  if (!entries && entries.error().reason != Reason::kNotPresent) return entries.error();
  if (!entries) return {Reason::kNotPresent, "this kernel or processor has no resctrl"};
  if (entries->empty()) {
    return {Reason::kNotPresent, "resctrl is not mounted",
            fmt::format("run `mount -t resctrl resctrl {}`", kResctrlMountPoint)};
  }
  return {Reason::kNotSupported, "resctrl can allocate on this machine, but not monitor"};
}

std::map<int, std::vector<const Cpu*>> cpus_by_cache(Host& host, const Machine& machine) {
  std::map<int, std::vector<const Cpu*>> caches;
  for (const Cpu& cpu : machine.cpus) {
    const auto id =
        sysfs::number(host, fmt::format("{}/cpu{}/cache/index3/id", sysfs::kCpus, cpu.id.value));
    if (id) caches[*id].push_back(&cpu);
  }
  return caches;
}

/// Where every group has files: a cache, or under sub-NUMA clustering one node's part of it.
struct Domain {
  std::string folder;  // Below mon_data.
  Labels labels;
  std::vector<const Cpu*> cpus;
};

void label_place(const Machine& machine, Domain& domain) {
  if (domain.cpus.empty()) return;
  const Cpu& first = *domain.cpus.front();
  domain.labels["socket"] = std::to_string(first.socket);
  if (machine.several_dies) domain.labels["die"] = std::to_string(first.die);
  const bool one_node =
      std::ranges::count(domain.cpus, first.node, &Cpu::node) == std::ssize(domain.cpus);
  if (first.node && one_node) domain.labels["numa_node"] = std::to_string(*first.node);
}

std::vector<Domain> find_domains(Host& host, const Machine& machine) {
  auto caches = cpus_by_cache(host, machine);
  std::vector<Domain> domains;
  for (const auto& name : sysfs::names(host, fmt::format("{}/mon_data", kResctrlMountPoint))) {
    const auto cache = sysfs::number_after(name, "mon_L3_");
    if (!cache) continue;
    const Domain whole{name, {{"cache_id", std::to_string(*cache)}}, caches[*cache]};
    const std::size_t before = domains.size();
    for (const auto& entry :
         sysfs::names(host, fmt::format("{}{}{}", kResctrlMountPoint, kData, name))) {
      const auto node = sysfs::number_after(entry, "mon_sub_L3_");
      if (!node) continue;
      Domain& part = domains.emplace_back(whole);
      part.folder += "/" + entry;
      part.labels["numa_node"] = std::to_string(*node);
      std::erase_if(part.cpus, [&](const Cpu* cpu) { return cpu->node != node; });
    }
    if (domains.size() == before) domains.push_back(whole);
  }
  for (Domain& domain : domains) label_place(machine, domain);
  return domains;
}

/// The kernel reads a domain on its first CPU that is not nohz_full, or else on its first.
const Cpu* reader_of(const Domain& domain, const std::vector<int>& nohz_full) {
  if (domain.cpus.empty()) return nullptr;
  const auto ticking = std::ranges::find_if(domain.cpus, [&](const Cpu* cpu) {
    return std::ranges::count(nohz_full, cpu->id.value) == 0;
  });
  return ticking == domain.cpus.end() ? domain.cpus.front() : *ticking;
}

std::shared_ptr<const PmuFormat> read_monitored_events(Host& host, const Domain& domain) {
  auto format = std::make_shared<PmuFormat>();
  for (const auto& file :
       sysfs::names(host, fmt::format("{}{}{}", kResctrlMountPoint, kData, domain.folder))) {
    format->aliases[file] = {.level = !file.starts_with("mbm_"), .path = file};
  }
  return format;
}

}  // namespace

WorkloadList find_resctrl_groups(Host& host) {
  const auto entries = host.list_folder(kResctrlMountPoint);
  if (!entries || !std::ranges::binary_search(*entries, "mon_data")) {
    return {.problem = why_absent(entries)};
  }

  const auto group = [](const std::string& name, std::uint64_t id) {
    return Workload{name, kResctrlMountPoint + name, id};
  };
  std::vector<Workload> controls{{"/", kResctrlMountPoint}};
  for (const auto& [name, id] : host.list_subfolders(kResctrlMountPoint).value_or({})) {
    if (is_control_group(host, name)) controls.push_back(group("/" + name, id));
  }
  std::vector<Workload> monitors;
  for (const Workload& control : controls) {
    for (const auto& [name, id] :
         host.list_subfolders(control.folder + "/mon_groups").value_or({})) {
      monitors.push_back(group(
          fmt::format("{}/mon_groups/{}", control.name == "/" ? "" : control.name, name), id));
    }
  }

  WorkloadList list;
  for (auto* kind : {&controls, &monitors}) {
    std::ranges::sort(*kind, {}, &Workload::id);
    list.counted.insert(list.counted.end(), kind->begin(), kind->end());
  }
  return list;
}

Pmu describe_resctrl(Host& host, Machine& machine, const std::vector<Workload>& groups) {
  Pmu pmu{.name = "resctrl",
          .family = "resctrl",
          .kind = ResctrlSpec{},
          .limits = {.max_rate = kMostBytesPerSecond}};
  auto domains = find_domains(host, machine);
  if (domains.empty()) {
    pmu.fault = {Reason::kNotSupported, "resctrl monitors no last-level cache on this machine"};
    return pmu;
  }
  pmu.format = read_monitored_events(host, domains.front());

  const auto nohz_full =
      sysfs::list(host, fmt::format("{}/nohz_full", sysfs::kCpus)).value_or(std::vector<int>{});
  std::erase_if(domains, [&](const Domain& domain) {
    const Cpu* reader = reader_of(domain, nohz_full);
    if (reader == nullptr || !reader->excluded) return false;
    machine.excluded_readers.insert(reader->id);
    pmu.isolated.push_back({domain.labels});
    return true;
  });
  for (const Workload& group : groups) {
    for (const Domain& domain : domains) {
      Box box{.labels = domain.labels, .kind = ResctrlSpec{group.folder + kData + domain.folder}};
      box.labels["resctrl_group"] = group.name;
      pmu.boxes.push_back(std::move(box));
    }
  }
  return pmu;
}

std::vector<std::string> resctrl_members(Host& host, const std::string& address) {
  const std::size_t data = address.rfind(kData);
  const std::string folder = address.substr(0, data) + "/mon_groups";
  std::vector<std::string> members;
  for (const Subfolder& member : host.list_subfolders(folder).value_or({})) {
    members.push_back(fmt::format("{}/{}{}", folder, member.name, address.substr(data)));
  }
  return members;
}

}  // namespace pmu
