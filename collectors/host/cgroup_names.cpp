#include "collectors/host/cgroup_names.h"

#include <fnmatch.h>

#include <algorithm>

#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::size_t kIdDigits = 64;
// The kubelet cuts a link's name to 255 bytes, and the id with it.
constexpr std::size_t kIdDigitsCompared = 12;
constexpr std::size_t kMostContainersRemembered = 64;

bool is_like(const char* pattern, std::string_view name) {
  return ::fnmatch(pattern, std::string{name}.c_str(), 0) == 0;
}

bool is_hexadecimal(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string_view without_ends(std::string_view text, std::string_view start, std::string_view end) {
  if (text.starts_with(start)) text.remove_prefix(start.size());
  if (text.ends_with(end)) text.remove_suffix(end.size());
  return text;
}

/// Empty unless the name is that of a container's cgroup, under any runtime and either driver.
std::string container_id(std::string_view name) {
  for (const char* runtime : {"cri-containerd-", "crio-", "docker-", "libpod-", "nerdctl-"}) {
    const std::string_view id = without_ends(name, runtime, ".scope");
    if (id.size() == kIdDigits && is_hexadecimal(id)) return std::string{id};
  }
  // containerd writes this with the systemd driver on a host without systemd.
  const std::size_t colon = name.rfind(':');
  return colon == std::string_view::npos ? "" : container_id(name.substr(colon + 1));
}

/// systemd writes a dash, and any byte that a unit's name cannot have, as \x2d and the like.
std::string without_escapes(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const std::string_view digits =
        name.substr(at).starts_with("\\x") ? name.substr(at + 2, 2) : "";
    const auto byte =
        digits.size() == 2 ? parse_unsigned("0x" + std::string{digits}) : std::nullopt;
    text += byte ? static_cast<char>(*byte) : name[at];
    if (byte) at += 3;
  }
  return text;
}

/// libvirt calls a machine qemu-NUMBER-NAME, and before version 1.3.2 qemu-NAME.
std::optional<std::string> libvirt_machine(std::string_view name) {
  if (!is_like("machine-qemu*.scope", name) && !name.ends_with(".libvirt-qemu"))
    return std::nullopt;
  const std::string machine = without_escapes(without_ends(name, "machine-", ".scope"));
  const std::string_view numbered = without_ends(machine, "qemu-", ".libvirt-qemu");
  const std::size_t dash = numbered.find_first_not_of("0123456789");
  const bool has_number = dash > 0 && dash != std::string_view::npos && numbered[dash] == '-';
  return std::string{has_number ? numbered.substr(dash + 1) : numbered};
}

bool is_pod(std::string_view name) {
  return is_like("*kubepods*-pod*.slice", name) || is_like("pod[0-9a-f]*", name);
}

}  // namespace

std::optional<ContainerLink> read_container_link(std::string_view name) {
  // Kubernetes allows no underscore in any of the three names.
  const auto parts = split(without_ends(name, "", ".log"), '_');
  const std::size_t dash = parts.size() == 3 ? parts[2].rfind('-') : std::string_view::npos;
  if (dash == std::string_view::npos) return std::nullopt;
  return ContainerLink{std::string{parts[2].substr(dash + 1)},
                       {{"pod", std::string{parts[0]}},
                        {"namespace", std::string{parts[1]}},
                        {"container", std::string{parts[2].substr(0, dash)}}}};
}

Labels ContainerLinks::find(const std::string& id) {
  if (!by_id_) {
    by_id_.emplace();
    for (const std::string& name : host_.list_folder(folder_).value_or({})) {
      if (auto link = read_container_link(name))
        (*by_id_)[link->id.substr(0, kIdDigitsCompared)] = std::move(link->names);
    }
  }
  const auto found = by_id_->find(id.substr(0, kIdDigitsCompared));
  return id.empty() || found == by_id_->end() ? Labels{} : found->second;
}

CgroupName::CgroupName(const Workload& cgroup) {
  const std::string_view path = cgroup.name;
  std::string_view parent;
  for (std::size_t start = 1; start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    const std::string_view name = path.substr(start, end - start);
    if (pod_folder_.empty() && is_pod(name) &&
        path.substr(0, end).find("kubepods") != std::string_view::npos) {
      labels_ = {{"kind", "pod"}};
      pod_folder_ = cgroup.folder.substr(0, cgroup.folder.size() - (path.size() - end));
    } else {
      read_level(parent, name);
    }
    parent = name;
    start = end + 1;
  }
}

/// A cgroup that is nothing by itself, such as a job's step, keeps the names of the one above it.
void CgroupName::read_level(std::string_view parent, std::string_view name) {
  if (std::string id = container_id(name); !id.empty() && container_.empty()) {
    labels_ = {{"kind", "container"}};
    container_ = std::move(id);
  } else if (!pod_folder_.empty() || !container_.empty()) {
    return;  // A container may run a systemd of its own, whose units are not the node's.
  } else if (parent.ends_with("slurmstepd.scope") && name != "system") {
    labels_ = {{"kind", "slurm_job"}, {"slurm_job", std::string{without_ends(name, "job_", "")}}};
  } else if (auto machine = libvirt_machine(name)) {
    labels_ = {{"kind", "vm"}, {"vm", *std::move(machine)}};
  } else if (name.ends_with(".service") || name.ends_with(".scope") || name.ends_with(".slice")) {
    // systemd puts an underscore before a name that could be taken for a file of the kernel's.
    labels_ = {{"kind", name.ends_with(".service") ? "service" : "other"},
               {"unit", std::string{without_ends(name, "_", "")}}};
  }
}

bool CgroupName::is_complete() const {
  return pod_folder_.empty() || labels_.contains(container_.empty() ? "pod" : "container");
}

bool CgroupName::look_up(Host& host, ContainerLinks& links) {
  if (is_complete()) return false;
  const std::size_t known = labels_.size();
  labels_.merge(links.find(container_));
  if (labels_.contains("pod")) return labels_.size() > known;

  // A pod, and its sandbox, have no link. They take their names from the pod's containers.
  for (const Subfolder& child : host.list_subfolders(pod_folder_).value_or({})) {
    if (containers_.size() == kMostContainersRemembered) containers_.erase(containers_.begin());
    if (std::string id = container_id(child.name); !id.empty()) containers_.insert(std::move(id));
  }
  for (const std::string& id : containers_) {
    Labels names = links.find(id);
    names.erase("container");
    labels_.merge(names);
  }
  return labels_.size() > known;
}

}  // namespace pmu
