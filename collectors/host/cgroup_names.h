#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "collectors/host/host.h"
#include "collectors/model/workloads.h"

namespace pmu {

struct ContainerLink {
  std::string id;
  Labels names;  ///< namespace, pod and container.
};

/// The kubelet keeps a link POD_NAMESPACE_CONTAINER-ID.log for each container.
std::optional<ContainerLink> read_container_link(std::string_view name);

/// A folder of such links. Only their names are read, and only once, when the first is needed.
class ContainerLinks {
 public:
  ContainerLinks(Host& host, std::string folder) : host_(host), folder_(std::move(folder)) {}

  /// The labels namespace, pod and container, or none.
  Labels find(const std::string& id);

 private:
  Host& host_;
  std::string folder_;
  std::optional<std::map<std::string, Labels>> by_id_;
};

/// The labels of pmu_cgroup_info for one cgroup. Its path tells most of them. A pod's come from the
/// links of its containers, which can appear late.
class CgroupName {
 public:
  explicit CgroupName(const Workload& cgroup);

  const Labels& labels() const { return labels_; }
  bool is_complete() const;
  /// Looks for what is missing, and says whether it found any.
  bool look_up(Host& host, ContainerLinks& links);

 private:
  void read_level(std::string_view parent, std::string_view name);

  Labels labels_{{"kind", "other"}};
  std::string pod_folder_;
  std::string container_;             // The id, if it is one or is inside one.
  std::set<std::string> containers_;  // Those of its pod, which may have ended since.
};

}  // namespace pmu
