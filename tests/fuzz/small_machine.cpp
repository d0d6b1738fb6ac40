#include "tests/fuzz/small_machine.h"

namespace pmu::test {
namespace {

using Formats = std::map<std::string, const char*>;

void add(Machine& machine, const std::string& family, std::optional<int> number, Formats formats,
         const std::map<std::string, Alias>& aliases, const Limits& limits) {
  formats.insert({{"event", "config:0-7"}, {"umask", "config:8-15"}, {"edge", "config:18"}});
  PmuFormat format{.aliases = aliases};
  for (const auto& [term, field] : formats) format.terms[term] = *parse_bit_field(field);
  Pmu pmu{.name = number ? family + "_" + std::to_string(*number) : family,
          .family = family,
          .format = std::make_shared<PmuFormat>(std::move(format)),
          .limits = limits};
  for (const Cpu& cpu : machine.cpus) {
    pmu.boxes.push_back(
        {cpu.id, number.value_or(0),
         number ? labels_of_socket(machine, cpu.socket) : labels_of_cpu(machine, cpu)});
  }
  machine.pmus.push_back(std::move(pmu));
}

Machine build() {
  Machine machine{.processor = {"GenuineIntel", 6, 0x6a, 6},
                  .cpus = {{.id = {0}, .node = 0}, {.id = {1}, .socket = 1, .node = 1}},
                  .nmi_watchdog = true};
  for (const char* name :
       {"num_packages", "num_dies", "num_cores", "num_cpus", "num_cpus_online", "num_numa_nodes"}) {
    machine.constants[name] = 2;
  }
  machine.constants.insert({{"smt_on", 0}, {"has_pmem", 1}});

  const Limits free_running{.free_running = true};
  add(machine, "cpu", {}, {{"cmask", "config:24-31"}, {"offcore_rsp", "config1:0-63"}},
      {{"cpu-cycles", {{{"event", 0x3c}}}}, {"topdown-retiring", {{{"umask", 0x80}}}}},
      {.counters = 4, .fixed = {{0xc0}, {0x3c, true}, {0x400}, {0x8000, false, 0x400}}});
  add(machine, "software", {}, {}, {}, free_running);
  add(machine, "msr", {}, {}, {{"tsc", {}}}, free_running);
  add(machine, "cstate_core", {}, {}, {{"c6-residency", {{{"event", 2}}}}}, free_running);
  add(machine, "power", {}, {}, {{"energy-pkg", {{{"event", 2}}, 0x1p-32, "Joules"}}},
      free_running);
  add(machine, "core_temperature", {}, {}, {{"temperature", {{}, 1e-3, "C", true}}}, free_running);
  for (const int number : {0, 1}) {
    add(machine, "uncore_imc", number, {}, {}, {.counters = 4, .fixed = {{0xff}}});
    add(machine, "uncore_iio", number, {{"ch_mask", "config:36-47"}, {"fc_mask", "config:48-50"}},
        {}, {.counters = 4});
    add(machine, "uncore_cha", number,
        {{"umask", "config:8-15,32-57"},
         {"tid_en", "config:19"},
         {"thresh", "config:24-31"},
         {"filter_tid", "config1:0-9"},
         {"filter_state", "config1:17-26"},
         {"filter_opc0", "config1:41-50"}},
        {}, {.counters = 4, .one_filter = true, .restricted = {{0x36, 1}}});
  }
  return machine;
}

}  // namespace

const Machine& small_machine() {
  static const Machine kMachine = build();
  return kMachine;
}

}  // namespace pmu::test
