#include "tests/rig/arm_servers.h"

#include <fmt/format.h>

#include <algorithm>

namespace pmu::test {
namespace {

using Texts = std::map<std::string, std::string>;

const std::map<std::string_view, Processor> kArmProcessors{
    {"neoverse", {"0x41", 8, 0xd0c, 1}},    {"neoverse-v1", {"0x41", 8, 0xd40, 1}},
    {"neoverse-v2", {"0x41", 8, 0xd4f, 1}}, {"neoverse-n2", {"0x41", 8, 0xd49, 3}},
    {"neoverse-n3", {"0x41", 8, 0xd8e}},    {"neoverse-v3", {"0x41", 8, 0xd84}},
    {"grace", {"0x41", 8, 0xd4f}},          {"vera", {"0x4e", 8, 0x010}},
    {"altra", {"0x41", 8, 0xd0c, 1}},       {"ampereone", {"0xc0", 8, 0xac3}},
    {"ampereone-x", {"0xc0", 8, 0xac4}},    {"yitian710", {"0x41", 8, 0xd49}},
    {"kunpeng920", {"0x48", 8, 0xd01}}};

std::set<int> cpus_of_socket(const FakeMachine& machine, int socket) {
  std::set<int> cpus;
  for (const auto& cpu : machine.cpus) {
    if (cpu.socket == socket) cpus.insert(cpu.id);
  }
  return cpus;
}

void add_arm_core(FakeMachine& machine) {
  const Processor& processor = machine.processor;
  FakePmu core{.name = "armv8_pmuv3_0",
               .span = FakePmu::Span::kCpu,
               .formats = {{"event", "config:0-15"}, {"long", "config1:0"}},
               .events = {{"l1d_cache_refill", "event=0x0003"},
                          {"inst_retired", "event=0x0008"},
                          {"br_mis_pred", "event=0x0010"},
                          {"cpu_cycles", "event=0x0011"},
                          {"br_retired", "event=0x0021"},
                          {"stall_backend", "event=0x0024"}},
               .counters = processor.vendor == "0xc0" ? 10 : 6,
               .fixed = {0x11},
               .watchdog = 0x11};
  if (processor.vendor != "0xc0") {
    core.events.insert({{"ll_cache_rd", "event=0x0036"}, {"ll_cache_miss_rd", "event=0x0037"}});
  }
  if (processor.model != 0xd0c && processor.model != 0xd01) {
    core.events.insert({{"op_retired", "event=0x003a"},
                        {"op_spec", "event=0x003b"},
                        {"stall_slot_backend", "event=0x003d"},
                        {"stall_slot_frontend", "event=0x003e"},
                        {"stall_slot", "event=0x003f"},
                        {"cnt_cycles", "event=0x4004"}});
  }
  for (const auto& cpu : machine.cpus) core.cpus.insert(cpu.id);
  machine.pmus.push_back(core);
}

void add_in_socket(FakeMachine& machine, int socket, FakePmu pmu) {
  pmu.span = FakePmu::Span::kSocket;
  if (pmu.cpus.empty()) pmu.cpus = cpus_of_socket(machine, socket);
  machine.pmus.push_back(std::move(pmu));
}

void add_mesh(FakeMachine& machine, int socket, bool has_hns) {
  const std::string name = fmt::format("arm_cmn_{}", socket);
  const std::string open = "wp_dev_sel=?,wp_chn_sel=?,wp_grp=?,wp_val=?,wp_mask=?";
  Texts events{{"rnid_rxdat_flits", "type=0xa,eventid=0x4"},
               {"rnid_txdat_flits", "type=0xa,eventid=0x5"},
               {"watchpoint_up", "type=0x7770,eventid=0x0," + open},
               {"watchpoint_down", "type=0x7770,eventid=0x2," + open}};
  if (has_hns) {
    events.insert({{"hns_mc_retries_local", "type=0x200,eventid=0xc"},
                   {"hns_mc_reqs_local_all", "type=0x200,eventid=0xd,occupid=0x0"},
                   {"hns_mc_reqs_local_sn", "type=0x200,eventid=0xd,occupid=0x1"}});
  } else {
    events.insert(
        {{"hnf_mc_retries", "type=0x5,eventid=0xc"}, {"hnf_mc_reqs", "type=0x5,eventid=0xd"}});
  }
  add_in_socket(machine, socket,
                {.name = name,
                 .formats = {{"type", "config:0-15"},
                             {"eventid", "config:16-26"},
                             {"occupid", "config:27-30"},
                             {"bynodeid", "config:31"},
                             {"nodeid", "config:32-47"},
                             {"wp_dev_sel", "config:48-50"},
                             {"wp_chn_sel", "config:51-55"},
                             {"wp_grp", "config:56-57"},
                             {"wp_val", "config1:0-63"},
                             {"wp_mask", "config2:0-63"}},
                 .events = events,
                 .counters = 8});
  machine.files.set("/sys/bus/event_source/devices/" + name + "/identifier",
                    has_hns ? "43c02" : "43601");
}

void add_coresight(FakeMachine& machine, int socket, const std::string& name, Texts events,
                   Texts filters = {}) {
  events["cycles"] = "event=0x100000000";
  filters["event"] = "config:0-32";
  add_in_socket(
      machine, socket,
      {.name = name, .formats = filters, .events = events, .counters = 8, .fixed = {0x100000000}});
}

void add_nvidia_meters(FakeMachine& machine, int socket, const std::string& chip) {
  int meter = 4 * socket;
  for (const char* name : {"Module", chip.c_str(), "CPU", "SysIO"}) {
    const std::string folder = fmt::format("/sys/class/hwmon/hwmon{}/device/", meter++);
    machine.files.set(folder + "name", "power_meter");
    machine.files.set(folder + "power1_oem_info", fmt::format("{} Power Socket {}", name, socket));
    machine.files.set(folder + "power1_average", "100000000");
  }
}

void add_grace(FakeMachine& machine, int socket) {
  const auto named = [&](const char* unit) {
    return fmt::format("nvidia_{}_pmu_{}", unit, socket);
  };
  add_coresight(machine, socket, named("scf"),
                {{"remote_socket_wr_total_bytes", "event=0x1a1"},
                 {"remote_socket_rd_data", "event=0x1a2"},
                 {"cmem_rd_data", "event=0x1a5"},
                 {"cmem_rd_access", "event=0x1a6"},
                 {"cmem_rd_outstanding", "event=0x1a7"},
                 {"cmem_wr_total_bytes", "event=0x1db"}});
  const Texts bytes{{"rd_bytes_loc", "event=0x0"},
                    {"rd_bytes_rem", "event=0x1"},
                    {"wr_bytes_loc", "event=0x2"},
                    {"wr_bytes_rem", "event=0x3"}};
  add_coresight(machine, socket, named("pcie"), bytes, {{"root_port", "config1:0-9"}});
  add_coresight(machine, socket, named("nvlink_c2c0"), bytes, {{"port", "config1:0-1"}});
  add_coresight(machine, socket, named("nvlink_c2c1"), bytes, {{"port", "config1:0-1"}});
  add_coresight(machine, socket, named("cnvlink"), bytes, {{"rem_socket", "config1:0-3"}});
  add_nvidia_meters(machine, socket, "Grace");
}

/// The documentation gives names alone, so the codes and bits here are made up.
void add_vera(FakeMachine& machine, int socket) {
  add_coresight(
      machine, socket, fmt::format("nvidia_ucf_pmu_{}", socket),
      {{"mem_bytes_rd", "event=0x1"}, {"mem_bytes_wr", "event=0x2"}},
      {{"src_rem", "config:40"}, {"dst_loc_cmem", "config:44"}, {"dst_rem", "config:48"}});
  add_coresight(machine, socket, fmt::format("nvidia_cmem_latency_pmu_{}", socket),
                {{"rd_req", "event=0x1"}, {"rd_cum_outs", "event=0x2"}});
  for (const int root : {0, 1}) {
    add_coresight(machine, socket, fmt::format("nvidia_pcie_pmu_{}_rc_{}", socket, root),
                  {{"rd_bytes", "event=0x1"}, {"wr_bytes", "event=0x2"}},
                  {{"src_rp_mask", "config1:0-7"}});
  }
  add_nvidia_meters(machine, socket, "Vera");
}

void add_ampere(FakeMachine& machine, int socket) {
  add_mesh(machine, socket, false);
  for (const int channel : {0, 1}) {
    if (machine.processor.model != 0xd0c) {
      add_coresight(machine, socket, fmt::format("ampere_mcu_pmu_{}", 2 * socket + channel),
                    {{"rd_rda_sent", "event=0xf"}, {"wr_wra_sent", "event=0x10"}});
      continue;
    }
    const auto address = 0x10008c000 + 0x400000000ULL * socket + 0x400 * channel;
    add_in_socket(machine, socket,
                  {.name = fmt::format("arm_dmc620_{:x}", address),
                   .formats = {{"event", "config:3-8"}},
                   .events = {{"clkdiv2_rdwr", "event=0x12"}, {"clkdiv2_allocate", "event=0x1"}},
                   .counters = 8,
                   .refuses_groups = true,
                   .cpus = {0}});
  }
  // The kernel numbers sensors as they appear, which need not be in the order of the sockets.
  const std::string folder = fmt::format("/sys/class/hwmon/hwmon{}", 3 - socket);
  machine.files.set(folder + "/name", "apm_xgene");
  machine.files.link(folder + "/device", fmt::format("../../../APMC0D29:0{}", socket));
  machine.files.set(folder + "/temp1_input", std::to_string(50'000 + 10'000 * socket));
  machine.files.set(folder + "/power1_input", std::to_string(80'000'000 + 20'000'000 * socket));
  machine.files.set(folder + "/power2_input", "25000000");
}

void add_yitian(FakeMachine& machine, int die) {
  for (const int address : {0x21000, 0x21080, 0x23000, 0x23080}) {
    const std::string name = fmt::format("ali_drw_{:x}", address + die * 0x40000000);
    add_in_socket(machine, 0,
                  {.name = name,
                   .formats = {{"event", "config:0-7"}},
                   .counters = 16,
                   .refuses_groups = true,
                   .cpus = {0}});
    machine.files.set("/sys/bus/event_source/devices/" + name + "/identifier", "ali_drw_pmu");
  }
}

void add_kunpeng(FakeMachine& machine, int node) {
  std::set<int> cpus;
  for (const auto& cpu : machine.cpus) {
    if (cpu.node == node) cpus.insert(cpu.id);
  }
  for (const int channel : {0, 1}) {
    add_in_socket(machine, 0,
                  {.name = fmt::format("hisi_sccl{}_ddrc{}", 2 * node + 1, channel),
                   .formats = {{"event", "config:0-4"}},
                   .events = {{"flux_wr", "config=0x0"}, {"flux_rd", "config=0x1"}},
                   .counters = 8,
                   .cpus = cpus});
  }
}

}  // namespace

bool is_arm_server(std::string_view platform) { return kArmProcessors.contains(platform); }

void add_arm_server(std::string_view platform, FakeMachine& machine) {
  machine.processor = kArmProcessors.at(platform);
  machine.files.set("/proc/sys/kernel/nmi_watchdog", "0");
  add_arm_core(machine);
  if (platform == "yitian710") {
    for (const int die : {0, 1}) add_yitian(machine, die);
  } else if (platform == "kunpeng920") {
    for (int node = 0; node <= machine.cpus.back().node; ++node) add_kunpeng(machine, node);
  }
  for (int socket = 0; socket <= machine.cpus.back().socket; ++socket) {
    if (platform == "grace") add_grace(machine, socket);
    if (platform == "vera") add_vera(machine, socket);
    if (platform == "altra" || platform.starts_with("ampere")) add_ampere(machine, socket);
    if (platform.starts_with("neoverse"))
      add_mesh(machine, socket, machine.processor.model >= 0xd4f);
  }
}

}  // namespace pmu::test
