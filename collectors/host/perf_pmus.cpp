#include "collectors/host/perf_pmus.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

/// A term that the user must supply is written "term=?".
std::optional<Alias> parse_alias(std::string_view text) {
  Alias alias;
  for (const auto item : split(text, ',')) {
    const auto halves = split(item, '=');
    const auto value = halves.size() == 1 ? 1 : parse_unsigned(halves[1]);
    if (halves[0].empty() || (!value && halves[1] != "?")) return std::nullopt;
    if (value) {
      alias.terms.push_back({std::string{halves[0]}, *value});
    } else {
      alias.open_terms.emplace_back(halves[0]);
    }
  }
  return alias;
}

std::optional<Alias> read_alias(Host& host, const std::string& folder, const std::string& name,
                                const std::vector<std::string>& files) {
  const auto has = [&](const char* suffix) {
    return std::ranges::binary_search(files, name + suffix);
  };
  const auto text = [&](const char* suffix) {
    return sysfs::text(host, folder + name + suffix).value_or("");
  };
  auto alias = parse_alias(text(""));
  const auto scale = has(".scale") ? parse_double(text(".scale")) : 1;
  if (!alias || !scale) return std::nullopt;
  alias->scale = *scale;
  alias->unit = has(".unit") ? text(".unit") : "";
  alias->level = has(".snapshot");
  return alias;
}

std::shared_ptr<const PmuFormat> read_format(Host& host, const std::string& folder) {
  auto format = std::make_shared<PmuFormat>();
  for (const auto& term : sysfs::names(host, folder + "/format")) {
    const auto field = parse_bit_field(sysfs::text(host, folder + "/format/" + term).value_or(""));
    if (field) format->terms[term] = *field;
  }
  const auto files = sysfs::names(host, folder + "/events");
  for (const auto& name : files) {
    if (name.find('.') != std::string::npos) continue;
    if (auto alias = read_alias(host, folder + "/events/", name, files)) {
      format->aliases[name] = *std::move(alias);
    }
  }
  return format;
}

/// "uncore_imc_3" is number 3 of "uncore_imc". A lone PMU has no suffix, and one whose suffix is an
/// address, as in "arm_dmc620_10008c000", gets no number.
std::pair<std::string, int> family_and_number(const std::string& name) {
  const auto underscore = name.rfind('_');
  if (underscore == std::string::npos) return {name, 0};
  const std::string suffix = name.substr(underscore + 1);
  const bool is_an_address = suffix.size() > 3 && parse_unsigned("0x" + suffix) &&
                             suffix.find_first_of("0123456789") != std::string::npos;
  const auto number = is_an_address ? 0 : parse_int(suffix);
  return number ? std::pair{name.substr(0, underscore), *number} : std::pair{name, 0};
}

std::vector<const Cpu*> online_among(const Machine& machine, const std::vector<int>& ids) {
  std::vector<const Cpu*> cpus;
  for (const int id : ids) {
    if (const Cpu* cpu = find_cpu(machine, CpuId{id})) cpus.push_back(cpu);
  }
  return cpus;
}

/// Gives the CPUs of each core PMU that names its own, as on hybrid and Arm processors.
std::map<std::string, std::vector<int>> read_core_types(Host& host, Machine& machine,
                                                        const std::vector<std::string>& names) {
  std::map<std::string, std::vector<int>> types;
  for (const auto& name : names) {
    if (name.starts_with("uncore_") || name.starts_with("amd_")) continue;
    const auto cpus = sysfs::list(host, fmt::format("{}/{}/cpus", kPerfPmuFolder, name));
    if (cpus) types[name] = *cpus;
  }
  if (types.size() < 2) return types;
  for (auto& cpu : machine.cpus) {
    for (const auto& [name, cpus] : types) {
      if (std::ranges::count(cpus, cpu.id.value) == 0) continue;
      cpu.core_type = name.starts_with("cpu_") ? name.substr(4) : name;
    }
  }
  return types;
}

void add_box_for_each_cpu(const Machine& machine, const std::vector<const Cpu*>& cpus, Pmu& pmu) {
  for (const Cpu* cpu : cpus) {
    if (cpu->excluded) {
      pmu.isolated.push_back({labels_of_cpu(machine, *cpu), false});
    } else {
      pmu.boxes.push_back({.cpu = cpu->id, .labels = labels_of_cpu(machine, *cpu)});
    }
  }
}

/// Whether every CPU that shares this one's last-level cache is isolated too.
bool is_whole_cache_isolated(Host& host, const Machine& machine, const Cpu& cpu) {
  const auto sharers = sysfs::list(
      host,
      fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/shared_cpu_list", cpu.id.value));
  return sharers && std::ranges::all_of(online_among(machine, *sharers), &Cpu::excluded);
}

/// A cpumask names one CPU for each box, and says no more of the box than which core, cache or die
/// it shares with that CPU.
void add_shared_boxes(Host& host, Machine& machine, const std::vector<const Cpu*>& cpus, int number,
                      Pmu& pmu) {
  const bool per_core = pmu.family.ends_with("_core");
  const bool several_in_a_die = cpus.size() > logical_dies(machine).size();
  for (const Cpu* cpu : cpus) {
    Labels labels =
        per_core ? labels_of_cpu(machine, *cpu) : labels_of_socket(machine, cpu->socket, cpu->die);
    labels.erase("cpu");
    if (several_in_a_die && cpu->node) labels["numa_node"] = std::to_string(*cpu->node);

    // Events that were opened on another CPU would be moved to this one all the same.
    if (!cpu->excluded) {
      pmu.boxes.push_back({.cpu = cpu->id, .number = number, .labels = std::move(labels)});
    } else if (per_core || several_in_a_die) {
      const bool spoils_sums = !per_core && !is_whole_cache_isolated(host, machine, *cpu);
      pmu.isolated.push_back({std::move(labels), spoils_sums});
    } else {
      // The dies that are left would pass for the whole socket, so all of it is left out.
      pmu.isolated.push_back({{{"socket", labels.at("socket")}}});
      machine.excluded_readers.insert(cpu->id);
    }
  }
}

/// A file dieN holds the root bus of a PCIe stack, or the far end of a link, for logical die N.
void read_die_mappings(Host& host, const Machine& machine, const std::string& folder,
                       const std::vector<std::string>& files, Pmu& pmu) {
  const auto dies = logical_dies(machine);
  std::map<std::size_t, std::string> mappings;
  for (const auto& file : files) {
    if (const auto die = sysfs::number_after(file, "die")) {
      mappings[*die] = sysfs::text(host, folder + "/" + file).value_or("");
    }
  }
  // With a whole die offline, positions in our list are no longer the kernel's numbers.
  if (mappings.empty() || mappings.rbegin()->first >= dies.size()) return;

  for (const auto& [die, mapping] : mappings) {
    const Labels place = labels_of_socket(machine, dies[die].socket, dies[die].die);
    const auto box = std::ranges::find(pmu.boxes, place, &Box::labels);
    if (box == pmu.boxes.end()) continue;
    const auto peer = sysfs::number_after(split(mapping, ',').back(), "die_");
    if (!peer) {
      box->root_bus = mapping;
    } else if (static_cast<std::size_t>(*peer) < dies.size()) {
      box->labels["peer_socket"] = std::to_string(dies[*peer].socket);
    }
  }
}

}  // namespace

void discover_perf_pmus(Host& host, Machine& machine) {
  const auto names = sysfs::names(host, kPerfPmuFolder);
  const auto core_pmus = read_core_types(host, machine, names);
  std::vector<const Cpu*> all_cpus;
  for (const auto& cpu : machine.cpus) all_cpus.push_back(&cpu);

  // The PMUs of a family come from one table in one driver, so they are read once.
  std::map<std::string, std::shared_ptr<const PmuFormat>> formats;
  for (const auto& name : names) {
    const std::string folder = fmt::format("{}/{}", kPerfPmuFolder, name);
    const auto files = sysfs::names(host, folder);
    const auto has = [&](const char* file) { return std::ranges::binary_search(files, file); };
    const auto type = sysfs::number(host, folder + "/type");
    if (!type || (!has("format") && name != "software")) continue;

    const auto [family, number] = family_and_number(name);
    Pmu pmu{.name = name, .family = family};
    if (const auto core = core_pmus.find(name); core != core_pmus.end()) {
      pmu.family = "cpu";
      add_box_for_each_cpu(machine, online_among(machine, core->second), pmu);
      const auto slots = parse_unsigned(sysfs::text(host, folder + "/caps/slots").value_or(""));
      if (slots > 0U) machine.constants["slots"] = static_cast<double>(*slots);
    } else if (has("cpumask")) {
      const auto mask = sysfs::list(host, folder + "/cpumask").value_or(std::vector<int>{});
      add_shared_boxes(host, machine, online_among(machine, mask), number, pmu);
      read_die_mappings(host, machine, folder, files, pmu);
    } else {
      add_box_for_each_cpu(machine, all_cpus, pmu);
    }
    pmu.kind = PerfSpec{.type = static_cast<std::uint32_t>(*type),
                        .excludes_guests = machine.mediated_pmu && pmu.family == "cpu"};
    auto& format = formats[pmu.family == "cpu" ? name : family];
    if (!format) format = read_format(host, folder);
    pmu.format = format;
    machine.pmus.push_back(std::move(pmu));
  }
}

}  // namespace pmu
