#include "collectors/survey/hardware_watch.h"

#include <utility>

#include "collectors/base/text.h"
#include "collectors/host/accelerators.h"
#include "collectors/host/drivers.h"
#include "collectors/host/isolation.h"
#include "collectors/host/perf_pmus.h"
#include "collectors/host/powercap.h"
#include "collectors/host/sysfs.h"
#include "collectors/host/temperatures.h"

namespace pmu {
namespace {

std::string list_devices(Host& host) {
  std::string text;
  for (const char* file : {"/sys/devices/system/cpu/online", "/sys/devices/system/cpu/isolated"}) {
    text += sysfs::text(host, file).value_or("") + "\n";
  }
  for (const char* folder : {kPerfPmuFolder, kPowercapFolder, kHwmonFolder}) {
    text += join(sysfs::names(host, folder), " ") + "\n";
  }
  text += has_mediated_pmu(host) ? "mediated\n" : "";
  // This lists the PCI devices, which direct access also depends on.
  return text + accelerator_fingerprint(host);
}

}  // namespace

std::optional<std::int64_t> HardwareWatch::WatchedNumber::read(Host& host) {
  if (!file) {
    auto opened = host.open_number_file({.path = path});
    if (!opened) return std::nullopt;
    file = *std::move(opened);
  }
  if (const auto number = file->read()) return *number;
  file.reset();
  return std::nullopt;
}

std::string HardwareWatch::look(bool with_direct_access) {
  // The kernel counts each device that comes, goes or changes, CPUs too, which spares a look at
  // all.
  const auto uevents = uevents_.read(host_);
  if (!uevents || std::exchange(listed_at_, uevents) != uevents) devices_ = list_devices(host_);
  std::string text = devices_;
  if (with_direct_access) text += join(sysfs::names(host_, "/sys/class/msr"), " ");
  // No uevent tells of a cpuset.
  for (const int cpu : cpus_of_isolated_cpusets(host_)) text += " " + std::to_string(cpu);
  for (WatchedNumber* setting : {&paranoia_, &watchdog_}) {
    const auto number = setting->read(host_);
    text += "\n" + (number ? std::to_string(*number) : "");
  }
  return text;
}

}  // namespace pmu
