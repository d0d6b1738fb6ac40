#pragma once

#include <string>
#include <vector>

#include "collectors/base/text.h"
#include "tests/collectors/vocabulary.h"

namespace pmu::test {

inline const std::string kCgroupRoot = "/sys/fs/cgroup";
inline constexpr const char* kCgroupInstructions = "pmu_cgroup_instructions_total";
inline constexpr const char* kCgroupSeconds = "pmu_cgroup_cpu_seconds_total";

inline Labels of_cgroup(const std::string& path) { return {{"cgroup", path}}; }

/// Settings with the cgroup collector on, beside the defaults.
inline Settings with_cgroups(CollectorSettings own = {}) {
  own.enabled = true;
  return {.collectors = {{"cgroup", std::move(own)}}};
}

inline CollectorSettings for_patterns(std::vector<std::string> patterns) {
  return {.lists = {{"patterns", std::move(patterns)}}};
}

/// A machine of two sockets whose kernel takes BPF, and the cgroups that a test runs on it.
class Node : public Rig {
 public:
  explicit Node(Settings first = with_cgroups(), std::string_view platform = "icelake-sp")
      : Rig(platform, std::move(first), [](FakeHost& fresh) {
          fresh.set_file(kCgroupRoot + "/cgroup.controllers", "cpu pids");
          fresh.allow_bpf();
        }) {}

  void make(const std::string& path) {
    host.set_file(kCgroupRoot + path + "/cgroup.procs", "");
    lineage_of(path);  // A folder gets its id when it is first listed.
    host.allow_bpf().note_change();
  }

  void remove(const std::string& path) {
    host.remove_file(kCgroupRoot + path);
    host.allow_bpf().note_change();
  }

  void run(const std::string& path, const FakeAccounts::Run& run) {
    host.allow_bpf().book(lineage_of(path), run);
  }
  /// A thousand instructions and two thousand cycles in each second.
  void spin(const std::string& path, double seconds, int cpu = 0, double share = 1) {
    run(path, {cpu, seconds, {{0xc0, 1000 * seconds}, {0x3c, 2000 * seconds}}, share});
  }

  std::optional<double> instructions(const std::string& path) {
    return sample(kCgroupInstructions, of_cgroup(path));
  }

  Labels names(const std::string& path) {
    Labels found = labels("pmu_cgroup_info", of_cgroup(path)).at(0);
    found.erase("cgroup");
    return found;
  }

 private:
  std::vector<std::uint64_t> lineage_of(const std::string& path) {
    std::vector<std::uint64_t> ids;
    std::string folder = kCgroupRoot;
    for (const std::string_view name : split(std::string_view{path}.substr(1), '/')) {
      const auto children = *host.list_subfolders(folder);
      ids.push_back(std::ranges::find(children, name, &Subfolder::name)->id);
      folder.append("/").append(name);
    }
    return ids;
  }
};

}  // namespace pmu::test
