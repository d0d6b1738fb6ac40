#include "collectors/host/accelerators.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "collectors/base/text.h"
#include "collectors/host/drivers.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

constexpr const char* kIdxdFolder = "/sys/bus/dsa/devices";
constexpr std::uint64_t kIntel = 0x8086;

/// Of physical functions. Linux drivers/dma/idxd/registers.h, and the QAT driver's
/// adf_accel_devices.h.
const AcceleratorKind* kind_of_pci_id(std::uint64_t id) {
  if (id == 0x0b25) return &kDsa;
  if (id == 0x0cfe) return &kIaa;
  return id == 0x4940 || id == 0x4942 || id == 0x4944 || id == 0x4946 ? &kQat : nullptr;
}

using Functions = std::map<const AcceleratorKind*, std::vector<std::string>>;

Functions find_functions(Host& host) {
  Functions functions;
  for (const auto& address : sysfs::names(host, kPciFolder)) {
    const auto id = [&](const char* file) {
      const auto text = sysfs::text(host, fmt::format("{}/{}/{}", kPciFolder, address, file));
      return parse_unsigned(text.value_or("")).value_or(0);
    };
    const AcceleratorKind* kind = kind_of_pci_id(id("device"));
    if (kind != nullptr && id("vendor") == kIntel) functions[kind].push_back(address);
  }
  return functions;
}

/// The kernel gives only a device's node. Its socket follows if all the candidate CPUs share one.
Labels place_of(Host& host, const Machine& machine, const char* folder, const std::string& device) {
  Labels labels{{"device", device}};
  const int node = sysfs::number(host, fmt::format("{}/{}/numa_node", folder, device)).value_or(-1);
  if (node >= 0) labels["numa_node"] = std::to_string(node);
  std::set<int> sockets;
  for (const Cpu& cpu : machine.cpus) {
    if (node < 0 || cpu.node == node) sockets.insert(cpu.socket);
  }
  if (sockets.size() == 1 && (node >= 0 || !machine.offline_nodes)) {
    labels["socket"] = std::to_string(*sockets.begin());
  }
  return labels;
}

std::optional<std::string> attribute(Host& host, const std::string& name, const char* file) {
  return sysfs::text(host, fmt::format("{}/{}/{}", kIdxdFolder, name, file));
}

bool is_enabled(Host& host, const std::string& name) {
  return attribute(host, name, "state").value_or("enabled") == "enabled";
}

void add_filter_alias(PmuFormat& format, const std::string& stem, const char* term, int bit) {
  const auto field = format.terms.find(term);
  if (field == format.terms.end() || bit < 0 || bit >= std::popcount(field->second.mask)) {
    return;
  }
  format.aliases[stem + std::to_string(bit)] = {.terms = {{term, std::uint64_t{1} << bit}}};
}

/// Queue 3 of device 2 is wq2.3 on the bus, and its engines are named alike.
void name_parts(Host& host, const std::vector<std::string>& bus, int device, Pmu& pmu) {
  PmuFormat format = *pmu.format;
  for (const auto& name : bus) {
    if (const auto engine = sysfs::number_after(name, fmt::format("engine{}.", device))) {
      add_filter_alias(format, "engine", "filter_eng", *engine);
    }
    const auto queue = sysfs::number_after(name, fmt::format("wq{}.", device));
    if (!queue || !is_enabled(host, name)) continue;
    if (const auto mode = attribute(host, name, "mode")) {
      add_filter_alias(format, *mode + "_queue", "filter_wq", *queue);
    }
  }
  pmu.format = std::make_shared<const PmuFormat>(std::move(format));
}

/// With no driver to ask, any queue may be of either mode.
void name_all_parts(Pmu& pmu) {
  constexpr int kMostParts = 8;
  PmuFormat format = *pmu.format;
  for (int part = 0; part < kMostParts; ++part) {
    add_filter_alias(format, "engine", "filter_eng", part);
    add_filter_alias(format, "shared_queue", "filter_wq", part);
    add_filter_alias(format, "dedicated_queue", "filter_wq", part);
  }
  pmu.format = std::make_shared<const PmuFormat>(std::move(format));
}

/// Gives the number of devices that the kernel has a PMU for.
std::size_t describe_pmus(Host& host, const AcceleratorKind& kind, Machine& machine) {
  const auto bus = sysfs::names(host, kIdxdFolder);
  std::vector<Pmu*> disabled;
  std::size_t devices = 0;
  for (Pmu& pmu : machine.pmus) {
    if (pmu.is_direct() && pmu.family == kind.family) name_all_parts(pmu);
    const auto number = sysfs::number_after(pmu.name, kind.family);
    if (!pmu.is_perf() || !number) continue;
    ++devices;
    pmu.family = kind.family;
    // The cpumask names one CPU for the whole machine, and says nothing of the device's place.
    pmu.boxes.resize(std::min<std::size_t>(pmu.boxes.size(), 1));
    if (!is_enabled(host, pmu.name)) {
      pmu.boxes.clear();
      pmu.isolated.clear();
      disabled.push_back(&pmu);
    }
    for (Box& box : pmu.boxes) {
      box.number = *number;
      box.labels = place_of(host, machine, kIdxdFolder, pmu.name);
      name_parts(host, bus, *number, pmu);
    }
  }
  if (disabled.size() < devices) return devices;
  for (Pmu* pmu : disabled) {
    pmu->fault = {Reason::kDisabled, fmt::format("every {} device is disabled", kind.title),
                  "configure and enable one with accel-config"};
  }
  return devices;
}

/// Linux Documentation/ABI/testing/debugfs-driver-qat_telemetry. A device tells which slices it has
/// only while telemetry is on, so all that the driver has room for are here.
std::shared_ptr<const PmuFormat> telemetry_format() {
  constexpr int kMostSlices = 24;
  auto format = std::make_shared<PmuFormat>();
  const auto add = [&](const std::string& field, bool adds_up) {
    format->aliases[field] = {.level = true, .path = field};
    const std::string sum = std::string{kTelemetrySum} + field;
    if (adds_up) format->aliases[sum] = {.scale = kTelemetrySumScale, .path = sum};
  };
  for (const char* field :
       {"sample_cnt", "pci_trans_cnt", "max_rd_lat", "rd_lat_acc_avg", "max_gp_lat",
        "gp_lat_acc_avg", "at_page_req_lat_avg", "at_trans_lat_avg", "at_max_tlb_used"}) {
    add(field, false);
  }
  add("bw_in", true);
  add("bw_out", true);
  for (const char* engine : {"cpr", "dcpr", "xlt", "pke", "ucs", "cph", "ath", "wat", "wcp"}) {
    for (int slice = 0; slice < kMostSlices; ++slice) {
      add(fmt::format("util_{}{}", engine, slice), true);
    }
  }
  return format;
}

void add_qat(Host& host, const std::vector<std::string>& addresses, Machine& machine) {
  if (addresses.empty()) return;
  Pmu pmu{.name = std::string{kQat.family},
          .family = std::string{kQat.family},
          .kind = QatSpec{},
          .format = telemetry_format()};
  for (const auto& address : addresses) {
    pmu.boxes.push_back({.number = static_cast<int>(pmu.boxes.size()),
                         .labels = place_of(host, machine, kPciFolder, address),
                         .kind = QatSpec{address}});
  }
  machine.pmus.push_back(std::move(pmu));
}

Error why_no_pmu(const AcceleratorKind& kind, bool has_this_kind, bool has_any_kind,
                 bool driver_is_loaded) {
  if (!has_this_kind) {
    return {Reason::kNotPresent, fmt::format("this machine has no {} device",
                                             has_any_kind ? kind.title : "DSA, IAA or QAT")};
  }
  return {Reason::kNotPresent,
          fmt::format("the kernel shows no counters for the {} devices", kind.title),
          fmt::format("{} a kernel with CONFIG_INTEL_IDXD_PERFMON, or use `backend: direct`",
                      driver_is_loaded ? "idxd is loaded, so boot" : "run `modprobe idxd` on"),
          0, Cause::kNeedsDirectAccess};
}

std::string count_of(const AcceleratorKind& kind) { return fmt::format("{}_devices", kind.label); }

}  // namespace

void discover_accelerators(Host& host, Machine& machine) {
  Functions functions = find_functions(host);
  add_qat(host, functions[&kQat], machine);
  bool has_any = false;
  for (const AcceleratorKind* kind : kAcceleratorKinds) {
    const std::size_t pmus = kind == &kQat ? 0 : describe_pmus(host, *kind, machine);
    const std::size_t devices = std::max(pmus, functions[kind].size());
    machine.constants[count_of(*kind)] = static_cast<double>(devices);
    has_any |= devices > 0;
  }
  for (const AcceleratorKind* kind : kAcceleratorKinds) {
    const auto is_its = [&](const Pmu& pmu) {
      return pmu.family == kind->family && !pmu.is_direct();
    };
    if (std::ranges::any_of(machine.pmus, is_its)) continue;
    machine.missing[std::string{kind->family}] =
        why_no_pmu(*kind, has_accelerator(machine, *kind), has_any, is_driver_loaded(host, "idxd"));
  }
}

bool has_accelerator(const Machine& machine, const AcceleratorKind& kind) {
  const auto devices = machine.constants.find(count_of(kind));
  return devices != machine.constants.end() && devices->second > 0;
}

std::string accelerator_fingerprint(Host& host) {
  std::string text = join(sysfs::names(host, kPciFolder), " ") + "\n";
  for (const auto& name : sysfs::names(host, kIdxdFolder)) {
    if (name.starts_with("engine") || name.starts_with("group")) continue;
    const bool enabled = is_enabled(host, name);
    const auto mode = enabled && name.starts_with("wq") ? attribute(host, name, "mode") : "";
    text += fmt::format("{} {} {}\n", name, enabled, mode.value_or(""));
  }
  return text;
}

}  // namespace pmu
