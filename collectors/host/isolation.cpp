#include "collectors/host/isolation.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

constexpr const char* kCgroups = "/sys/fs/cgroup";
constexpr std::string_view kOption = "isolcpus=";

void add_listed(Host& host, const std::string& path, std::set<int>& cpus) {
  const auto listed = sysfs::list(host, path).value_or(std::vector<int>{});
  cpus.insert(listed.begin(), listed.end());
}

/// One item of a list in the syntax of Documentation/admin-guide/kernel-parameters.rst: "3", "2-N",
/// "all", or "0-31:2/8" for the first two CPUs of every eight.
bool add_range(std::string_view item, int last_cpu, std::set<int>& cpus) {
  const auto number = [&](std::string_view text) {
    return text == "N" ? last_cpu : parse_int(text);
  };
  const auto halves = split(item, ':');
  const auto ends = split(to_lower(halves.front()) == "all" ? "0-N" : halves.front(), '-');
  const auto pattern = split(halves.size() > 1 ? halves[1] : "1/1", '/');
  const auto first = number(ends.front());
  const auto last = number(ends.back());
  const auto used = number(pattern.front());
  const auto period = number(pattern.back());
  if (halves.size() > 2 || ends.size() > 2 || pattern.size() != 2) return false;
  if (!first || !last || !used || !period || *first > *last || *period < 1) return false;
  for (int cpu = *first; cpu <= std::min(*last, last_cpu); ++cpu) {
    if ((cpu - *first) % *period < *used) cpus.insert(cpu);
  }
  return true;
}

/// Flags come first, as in "nohz,managed_irq,2-7". The kernel ignores a list with a fault in it.
std::set<int> parse_value(std::string_view value, int last_cpu) {
  const auto items = split(value, ',');
  const auto list = std::ranges::find_if(items, [](std::string_view item) {
    return item.starts_with("all") || item.empty() || item[0] < 'a';
  });
  if (std::find(items.begin(), list, "managed_irq") == list) return {};
  std::set<int> cpus;
  for (auto item = list; item != items.end(); ++item) {
    if (!item->empty() && !add_range(*item, last_cpu, cpus)) return {};
  }
  // The kernel keeps the boot CPU for its housekeeping if no other is left.
  if (std::ssize(cpus) > last_cpu) cpus.erase(0);
  return cpus;
}

/// Before Linux 6.7 each partition tells only of itself, and lies directly inside another.
void add_partitions(Host& host, const std::string& parent, std::set<int>& cpus) {
  const auto controllers = sysfs::text(host, parent + "/cgroup.subtree_control").value_or("");
  if (controllers.find("cpuset") == std::string::npos) return;
  for (const Subfolder& child : host.list_subfolders(parent).value_or({})) {
    const std::string folder = parent + "/" + child.name;
    const auto kind = sysfs::text(host, folder + "/cpuset.cpus.partition");
    if (kind == "isolated") add_listed(host, folder + "/cpuset.cpus.effective", cpus);
    if (kind == "isolated" || kind == "root") add_partitions(host, folder, cpus);
  }
}

}  // namespace

std::string isolation_words(std::string_view command_line) {
  std::vector<std::string> kept;
  for (const auto spaced : split(command_line, ' ')) {
    if (spaced == "--") break;  // What follows is for init.
    std::string word{spaced};
    std::erase(word, '"');
    if (word.starts_with(kOption)) kept.push_back(std::move(word));
  }
  return join(kept, " ");
}

std::set<int> parse_managed_irq_cpus(std::string_view command_line, int last_cpu) {
  std::set<int> cpus;
  const std::string words = isolation_words(command_line);
  for (const auto word : split(words, ' ')) {
    if (!word.empty()) cpus.merge(parse_value(word.substr(kOption.size()), last_cpu));
  }
  return cpus;
}

std::set<int> cpus_of_isolated_cpusets(Host& host) {
  if (const auto all = sysfs::list(host, fmt::format("{}/cpuset.cpus.isolated", kCgroups))) {
    return {all->begin(), all->end()};
  }
  std::set<int> cpus;
  add_partitions(host, kCgroups, cpus);
  return cpus;
}

std::set<int> isolated_cpus(Host& host) {
  std::set<int> cpus = cpus_of_isolated_cpusets(host);
  for (const char* file : {"isolated", "nohz_full"}) {
    add_listed(host, fmt::format("{}/{}", sysfs::kCpus, file), cpus);
  }
  std::set<int> possible;
  for (const char* file : {"possible", "online"}) {
    add_listed(host, fmt::format("{}/{}", sysfs::kCpus, file), possible);
  }
  if (possible.empty()) return cpus;
  cpus.merge(
      parse_managed_irq_cpus(sysfs::text(host, kCommandLine).value_or(""), *possible.rbegin()));
  return cpus;
}

}  // namespace pmu
