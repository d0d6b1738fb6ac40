#include "collectors/host/hsmp.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

/// Where a value is in a message's answer, and in the files that Linux has from 6.16.
struct HsmpQuantity {
  std::string_view alias;
  std::uint32_t message;
  std::uint32_t bits;
  std::string_view file;
  std::string_view word;  // The state holds if the file has this text. Without one, it is a number.
  bool is_state = true;
};

// The messages are those of uapi/asm/amd_hsmp.h, and the files those of the driver's acpi.c.
constexpr std::array<HsmpQuantity, 4> kHsmpQuantities{{
    {"heat-limited", 0x19, 0x1, "pwr_current_active_freq_limit_source", "cHTC-Active"},
    {"power-limited", 0x19, 0x8, "pwr_current_active_freq_limit_source", "PPT Limit"},
    {"prochot", 0x0b, 0x1, "prochot_status", ""},
    {"ddr-peak", 0x14, 0xfff00000, "ddr_max_bw", "", false},
}};

Result<double> read_hsmp_file(Host& host, const std::string& folder, const HsmpQuantity& quantity) {
  const std::string path = fmt::format("{}/{}", folder, quantity.file);
  const auto text = host.read_file(path);
  if (!text) return text.error();
  if (!quantity.word.empty()) return text->find(quantity.word) != std::string::npos ? 1.0 : 0.0;
  if (const auto number = parse_int(trim(*text))) return static_cast<double>(*number);
  return Error{Reason::kReadFailed, fmt::format("{} reads '{}'", path, printable(trim(*text)))};
}

/// Firmware names the socket in the device's uid, as in "ID01". The folders are only in probe
/// order.
std::string folder_of_socket(Host& host, int socket) {
  constexpr int kMostSockets = 8;
  for (int instance = 0; instance < kMostSockets; ++instance) {
    std::string folder = fmt::format("/sys/devices/platform/AMDI0097:{:02}", instance);
    const bool has_files = sysfs::text(host, folder + "/prochot_status").has_value();
    if (has_files &&
        sysfs::text(host, folder + "/firmware_node/uid") == fmt::format("ID{:02}", socket))
      return folder;
  }
  return "";
}

/// Each generation answers more messages than the last, so they are tried.
Result<PmuFormat> find_aliases(Host& host, const HsmpSpec& port) {
  PmuFormat format;
  std::optional<Error> failure;
  for (const HsmpQuantity& quantity : kHsmpQuantities) {
    const std::string alias{quantity.alias};
    const auto value = host.measure(fmt::format("HSMP {} of {}", alias, port.place()),
                                    [&]() -> Result<std::vector<double>> {
                                      const auto answer = read_hsmp(host, port, alias);
                                      if (!answer) return answer.error();
                                      return std::vector{*answer};
                                    });
    if (!value) {
      failure = value.error();
    } else if (quantity.is_state) {
      format.aliases[alias] = {.scale = 1e-9, .unit = "s", .path = alias};
    } else {
      format.aliases[alias] = {.scale = 1e9, .unit = "B/s", .level = true, .path = alias};
    }
  }
  if (format.aliases.empty() && failure) return *failure;
  return format;
}

}  // namespace

Result<double> read_hsmp(Host& host, const HsmpSpec& port, std::string_view alias) {
  const HsmpQuantity& quantity = *std::ranges::find(kHsmpQuantities, alias, &HsmpQuantity::alias);
  if (!port.folder.empty()) return read_hsmp_file(host, port.folder, quantity);
  const auto answer = host.ask_hsmp(port.socket, quantity.message);
  if (!answer) return answer.error();
  return static_cast<double>((*answer & quantity.bits) >> std::countr_zero(quantity.bits));
}

void discover_hsmp(Host& host, Machine& machine) {
  if (machine.processor.vendor != "AuthenticAMD" || machine.processor.hypervisor) return;
  if (sysfs::names(host, "/sys/class/misc/hsmp_cdev").empty()) return;
  for (const int socket : sockets_of(machine)) {
    const HsmpSpec port{socket, folder_of_socket(host, socket)};
    auto format = find_aliases(host, port);
    if (!format) {
      machine.missing["hsmp"] = {
          Reason::kPermissionDenied,
          "the kernel has HSMP, but it cannot be reached: " + format.error().message,
          "under systemd, install the drop-in hsmp.conf; in a container, pass in /dev/hsmp"};
      continue;
    }
    machine.pmus.push_back({.name = "hsmp",
                            .family = "hsmp",
                            .kind = port,
                            .format = std::make_shared<PmuFormat>(*std::move(format)),
                            .boxes = {{.labels = labels_of_socket(machine, socket)}}});
  }
}

}  // namespace pmu
