#include "tests/rig/servers.h"

#include <fmt/core.h>

#include <array>
#include <numeric>
#include <stdexcept>

#include "tests/rig/arm_servers.h"

namespace pmu::test {
namespace {

using Span = FakePmu::Span;

enum class Xeon { kHaswell, kSkylake, kIceLake, kSapphire, kGranite };

std::vector<int> up_to(int count, int first = 0) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void add_mebibyte_event(FakePmu& pmu, const std::string& name, const std::string& terms) {
  pmu.events[name] = terms;
  pmu.events[name + ".scale"] = "6.103515625e-5";
  pmu.events[name + ".unit"] = "MiB";
}

FakePmu free_running(const std::string& name, Span span,
                     const std::map<std::string, std::string>& events = {}) {
  return {.name = name,
          .span = span,
          .formats = {{"event", "config:0-7"}, {"umask", "config:8-15"}},
          .events = events};
}

FakePmu msr() {
  return free_running("msr", Span::kCpu,
                      {{"tsc", "event=0x00"}, {"aperf", "event=0x01"}, {"mperf", "event=0x02"}});
}

FakePmu x86_core(int counters) {
  return {.name = "cpu",
          .span = Span::kCpu,
          .formats = {{"event", "config:0-7"},
                      {"umask", "config:8-15"},
                      {"edge", "config:18"},
                      {"inv", "config:23"},
                      {"cmask", "config:24-31"}},
          .events = {{"instructions", "event=0xc0"},
                     {"cpu-cycles", "event=0x3c"},
                     {"ref-cycles", "event=0x00,umask=0x03"},
                     {"cache-references", "event=0x2e,umask=0x4f"},
                     {"cache-misses", "event=0x2e,umask=0x41"}},
          .counters = counters,
          .fixed = {0xc0, 0x3c, 0x300},
          .watchdog = 0x3c};
}

void add_intel_common(FakeMachine& machine) {
  machine.pmus.emplace_back(msr()).events["smi"] = "event=0x04";
  machine.pmus.push_back(free_running("cstate_core", Span::kCore, {{"c6-residency", "event=2"}}));
  machine.pmus.push_back(free_running("cstate_pkg", Span::kDie, {{"c6-residency", "event=2"}}));
  machine.powercap = {"package", "dram"};
  machine.hwmon = "coretemp";
}

void add_xeon_core(FakeMachine& machine, Xeon xeon, const Shape& shape) {
  FakePmu core = x86_core(xeon < Xeon::kIceLake && shape.threads > 1 ? 4 : 8);
  if (xeon < Xeon::kIceLake) {
    core.formats["any"] = "config:21";
  } else {
    core.fixed.insert(0x400);
    const std::array names{"retiring",  "bad-spec",      "fe-bound",  "be-bound",
                           "heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"};
    for (const int metric : up_to(xeon == Xeon::kIceLake ? 4 : 8)) {
      core.events[fmt::format("topdown-{}", names.at(metric))] =
          fmt::format("event=0x00,umask={:#x}", 0x80 + metric);
      core.fixed.insert(0x8000 + 0x100 * metric);
    }
  }
  machine.pmus.push_back(core);
}

void add_xeon_memory(FakeMachine& machine, Xeon xeon) {
  const auto add_channels = [&](const char* read, const char* write, const std::vector<int>& ids) {
    FakePmu imc = uncore_pmu("uncore_imc");
    imc.fixed = {0xff};
    const std::string suffix = xeon == Xeon::kGranite ? "_sch0" : "";
    add_mebibyte_event(imc, "cas_count_read" + suffix, read);
    add_mebibyte_event(imc, "cas_count_write" + suffix, write);
    if (xeon == Xeon::kGranite) {
      add_mebibyte_event(imc, "cas_count_read_sch1", "event=0x06,umask=0xcf");
      add_mebibyte_event(imc, "cas_count_write_sch1", "event=0x06,umask=0xf0");
    }
    machine.add(imc, ids);
  };
  if (xeon < Xeon::kIceLake) {
    add_channels("event=0x04,umask=0x03", "event=0x04,umask=0x0c",
                 xeon == Xeon::kHaswell ? std::vector{0, 1, 4, 5} : up_to(6));
    return;
  }
  FakePmu controller = free_running("uncore_imc_free_running", Span::kDie);
  if (xeon == Xeon::kIceLake) {
    add_channels("event=0x04,umask=0x0f", "event=0x04,umask=0x30", up_to(12));
    add_mebibyte_event(controller, "read", "event=0xff,umask=0x20");
    add_mebibyte_event(controller, "write", "event=0xff,umask=0x21");
  } else {
    add_channels("event=0x05,umask=0xcf", "event=0x05,umask=0xf0", up_to(8));
    controller.events["rpq_cycles"] = "event=0xff,umask=0x20";
  }
  if (xeon != Xeon::kGranite) machine.add(controller, up_to(4));
}

void add_ring(FakeMachine& machine) {
  FakePmu cbox = uncore_pmu("uncore_cbox");
  cbox.formats.insert(
      {{"tid_en", "config:19"}, {"filter_tid", "config1:0-5"}, {"filter_opc", "config1:52-60"}});
  cbox.restricted = {{0x36, 0b1}};
  cbox.one_filter = true;
  machine.add(cbox, up_to(4));
  machine.add(uncore_pmu("uncore_ha"), up_to(2));
  FakePmu qpi = uncore_pmu("uncore_qpi");
  qpi.formats["event"] = "config:0-7,21";
  machine.add(qpi, up_to(2));
}

void add_mesh(FakeMachine& machine, Xeon xeon, const Shape& shape) {
  const bool first = xeon == Xeon::kSkylake;
  FakePmu cha = uncore_pmu("uncore_cha", first ? "config:8-15" : "config:8-15,32-57");
  cha.restricted = {{0x36, 0b1}};
  cha.one_filter = first;
  if (first) {
    cha.formats.insert({{"filter_rem", "config1:32"},
                        {"filter_loc", "config1:33"},
                        {"filter_nm", "config1:36"},
                        {"filter_not_nm", "config1:37"},
                        {"filter_opc0", "config1:41-50"}});
  }
  machine.add(cha, up_to(4));

  for (const int stack : up_to(3)) {
    FakePmu iio = uncore_pmu("uncore_iio");
    iio.formats["ch_mask"] = first ? "config:36-43" : "config:36-47";
    iio.formats["fc_mask"] = first ? "config:44-46" : "config:48-50";
    iio.restricted = {{0x83, 0b0011}, {0xc0, 0b1100}};
    for (const int socket : up_to(xeon < Xeon::kSapphire ? shape.sockets : 0)) {
      iio.die_files.push_back(fmt::format("0000:{:x}{:x}", socket, stack));
    }
    machine.add(iio, {stack});
  }
  machine.add(free_running("uncore_iio_free_running", Span::kDie), up_to(3));

  for (const int link : up_to(xeon < Xeon::kSapphire ? 3 : 4)) {
    FakePmu upi = uncore_pmu("uncore_upi", "config:8-15,32-55");
    for (const int socket :
         up_to(xeon != Xeon::kGranite && shape.sockets > 1 ? shape.sockets : 0)) {
      upi.die_files.push_back(fmt::format("upi_{},die_{}", link, (socket + 1) % shape.sockets));
    }
    machine.add(upi, {link});
  }
}

void add_xeon(FakeMachine& machine, Xeon xeon, const Shape& shape) {
  add_intel_common(machine);
  add_xeon_core(machine, xeon, shape);
  add_xeon_memory(machine, xeon);
  if (xeon == Xeon::kGranite) {
    machine.add(uncore_pmu("uncore_pcu"), up_to(5));
  } else {
    machine.pmus.push_back(uncore_pmu("uncore_pcu"));
  }
  if (xeon == Xeon::kHaswell) {
    add_ring(machine);
  } else {
    add_mesh(machine, xeon, shape);
  }
  if (xeon < Xeon::kSapphire) {
    FakePmu& ubox = machine.pmus.emplace_back(uncore_pmu("uncore_ubox"));
    ubox.counters = 2;
    ubox.fixed = {0xff};
    machine.pmus.push_back(rapl({"pkg", "ram"}));
    return;
  }
  machine.powercap.emplace_back("psys");
  if (xeon == Xeon::kSapphire) machine.pmus.push_back(rapl({"pkg", "ram", "psys"}));
}

/// As Linux 7.0 shows it: the memory controllers have eight counters and no aliases.
void add_diamond_rapids(FakeMachine& machine) {
  add_intel_common(machine);
  machine.pmus.push_back(x86_core(8));
  FakePmu imc = uncore_pmu("uncore_imc");
  imc.counters = 8;
  machine.add(imc, up_to(16));
}

std::set<int> cpus_where(const FakeMachine& machine, int FakeCpu::* field, int value) {
  std::set<int> cpus;
  for (const auto& cpu : machine.cpus) {
    if (cpu.*field == value) cpus.insert(cpu.id);
  }
  return cpus;
}

/// Core 0 of a socket is a performance core, and the others are efficiency cores.
void add_hybrid(FakeMachine& machine) {
  add_intel_common(machine);
  FakePmu big = x86_core(8);
  big.name = "cpu_core";
  big.cpus = cpus_where(machine, &FakeCpu::core, 0);
  FakePmu little = x86_core(6);
  little.name = "cpu_atom";
  for (const auto& cpu : machine.cpus) {
    if (cpu.core != 0) little.cpus.insert(cpu.id);
  }
  machine.pmus.insert(machine.pmus.end(), {big, little, rapl({"cores", "pkg"})});
  FakePmu controller = free_running("uncore_imc_free_running", Span::kDie);
  add_mebibyte_event(controller, "data_read", "event=0xff,umask=0x20");
  add_mebibyte_event(controller, "data_write", "event=0xff,umask=0x21");
  machine.add(controller, up_to(2));
}

void add_zen(FakeMachine& machine, int generation, const Shape& shape) {
  FakePmu core = x86_core(6);
  core.formats["event"] = "config:0-7,32-35";
  core.events = {{"instructions", "event=0xc0"}, {"cpu-cycles", "event=0x76"}};
  core.fixed.clear();
  core.watchdog = 0x76;
  FakePmu l3 = free_running("amd_l3", Span::kCore);
  l3.counters = 6;
  l3.formats.insert({{"enallslices", "config:46"},
                     {"enallcores", "config:47"},
                     {"sliceid", "config:48-50"},
                     {"threadmask", "config:56-57"}});
  FakePmu fabric{.name = "amd_df",
                 .span = Span::kSocket,
                 .formats = {{"event", "config:0-7,32-35,59-60"}, {"umask", "config:8-15"}},
                 .counters = 4};
  if (generation > 3) {
    fabric.formats = {{"event", "config:0-7,32-37"}, {"umask", "config:8-15,24-27"}};
    fabric.counters = 16;
    for (const int socket : up_to(shape.sockets)) {
      machine.add({.name = "amd_umc",
                   .span = Span::kSocket,
                   .formats = {{"event", "config:0-7"}, {"rdwrmask", "config:8-9"}},
                   .counters = 4,
                   .cpus = cpus_where(machine, &FakeCpu::socket, socket)},
                  up_to(12, 12 * socket));
    }
  }
  FakePmu power = rapl({"pkg"});
  power.span = Span::kSocket;
  machine.pmus.insert(machine.pmus.end(), {core, l3, fabric, power, msr()});
  machine.powercap = {"package", "core"};
  machine.hwmon = "k10temp";
}

FakeMachine bare_machine(const Shape& shape) {
  FakeMachine machine;
  for (const int socket : up_to(shape.sockets)) {
    for (const int thread : up_to(shape.cores * shape.threads)) {
      const int core = thread / shape.threads;
      machine.cpus.push_back({.id = static_cast<int>(machine.cpus.size()),
                              .socket = socket,
                              .core = core,
                              .node = socket * shape.nodes + core * shape.nodes / shape.cores});
    }
  }
  machine.pmus.push_back({.name = "software", .span = Span::kCpu});
  machine.files.set("/proc/sys/kernel/perf_event_paranoid", "2");
  machine.files.set("/proc/sys/kernel/nmi_watchdog", "1");
  machine.files.set("/sys/devices/system/cpu/isolated", "");
  return machine;
}

}  // namespace

FakePmu rapl(const std::vector<std::string>& domains) {
  const std::map<std::string, int> codes{{"cores", 1}, {"pkg", 2}, {"ram", 3}, {"psys", 5}};
  FakePmu pmu = free_running("power", Span::kDie);
  for (const auto& domain : domains) {
    pmu.events["energy-" + domain] = fmt::format("event={:#04x}", codes.at(domain));
    pmu.events["energy-" + domain + ".scale"] = "2.3283064365386962890625e-10";
    pmu.events["energy-" + domain + ".unit"] = "Joules";
  }
  return pmu;
}

FakePmu uncore_pmu(const std::string& name, const std::string& umask) {
  return {.name = name,
          .formats = {{"event", "config:0-7"},
                      {"umask", umask},
                      {"edge", "config:18"},
                      {"inv", "config:23"},
                      {"thresh", "config:24-31"}},
          .counters = 4};
}

FakeMachine server(std::string_view platform, Shape shape) {
  const std::map<std::string_view, std::tuple<Xeon, int, int>> xeons{
      {"haswell-ep", {Xeon::kHaswell, 0x3f, 2}},
      {"broadwell-ep", {Xeon::kHaswell, 0x4f, 1}},
      {"skylake-sp", {Xeon::kSkylake, 0x55, 4}},
      {"cascadelake-sp", {Xeon::kSkylake, 0x55, 7}},
      {"cooperlake", {Xeon::kSkylake, 0x55, 11}},
      {"icelake-sp", {Xeon::kIceLake, 0x6a, 6}},
      {"sapphirerapids", {Xeon::kSapphire, 0x8f, 8}},
      {"emeraldrapids", {Xeon::kSapphire, 0xcf, 2}},
      {"graniterapids", {Xeon::kGranite, 0xad, 1}},
      {"sierraforest", {Xeon::kGranite, 0xaf, 3}},
      {"broadwell-de", {Xeon::kHaswell, 0x56, 3}},
      {"icelake-d", {Xeon::kIceLake, 0x6c, 1}},
      {"grandridge", {Xeon::kGranite, 0xb6, 4}},
      {"clearwaterforest", {Xeon::kGranite, 0xdd, 1}}};
  const std::map<std::string_view, std::tuple<int, int, int>> zens{
      {"zen3", {3, 0x19, 0x01}},        {"zen4", {4, 0x19, 0x11}},       {"zen5", {5, 0x1a, 0x02}},
      {"zen", {1, 0x17, 0x01}},         {"zen2", {2, 0x17, 0x31}},       {"zen6", {6, 0x1a, 0x50}},
      {"zen4-client", {4, 0x19, 0x61}}, {"zen5-client", {5, 0x1a, 0x44}}};

  FakeMachine machine = bare_machine(shape);
  if (xeons.contains(platform)) {
    const auto [xeon, model, stepping] = xeons.at(platform);
    machine.processor = {"GenuineIntel", 6, model, stepping};
    add_xeon(machine, xeon, shape);
    if (platform == "cooperlake") {
      for (const int link : up_to(3))
        machine.pmu(fmt::format("uncore_upi_{}", link)).die_files = {};
    }
    if (platform == "icelake-d") {
      for (const int stack : up_to(3))
        machine.pmu(fmt::format("uncore_iio_{}", stack)).die_files = {};
    }
    if (xeon == Xeon::kGranite && platform != "graniterapids") machine.pmu("cpu") = x86_core(8);
  } else if (platform == "diamondrapids") {
    machine.processor = {"GenuineIntel", 19, 0x01};
    add_diamond_rapids(machine);
  } else if (zens.contains(platform)) {
    const auto [generation, family, model] = zens.at(platform);
    machine.processor = {"AuthenticAMD", family, model};
    add_zen(machine, generation, shape);
  } else if (platform == "intel-client") {
    machine.processor = {"GenuineIntel", 6, 0x97};
    add_hybrid(machine);
  } else if (is_arm_server(platform)) {
    add_arm_server(platform, machine);
  } else if (platform == "vm") {
    machine.processor = {.vendor = "GenuineIntel", .family = 6, .model = 0x6a, .hypervisor = true};
    machine.pmus.push_back(msr());
  } else {
    throw std::invalid_argument(fmt::format("no fake server for {}", platform));
  }
  machine.processor.name = fmt::format("Fake {}", platform);
  return machine;
}

}  // namespace pmu::test
