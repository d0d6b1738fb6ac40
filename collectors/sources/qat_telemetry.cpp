#include "collectors/sources/qat_telemetry.h"

#include <fmt/core.h>

#include "collectors/base/text.h"
#include "collectors/host/sysfs.h"
#include "collectors/model/accelerator.h"

namespace pmu {
namespace {

constexpr const char* kDebugFolder = "/sys/kernel/debug";

std::string_view in_tree_name(std::string_view name) {
  if (name == "max_lat") return "max_gp_lat";
  if (name == "lat_acc_avg") return "gp_lat_acc_avg";
  if (name == "at_page_req_lat_acc_avg") return "at_page_req_lat_avg";
  if (name == "at_trans_lat_acc_avg") return "at_trans_lat_avg";
  return name;
}

/// A line is a name and a value. Where a history is kept, its minimum, maximum and mean follow.
QatSample parse_sample(std::string_view text) {
  constexpr std::string_view kBlanks = " \t";
  QatSample sample;
  for (const auto line : split(text, '\n')) {
    const auto name = line.substr(0, line.find_first_of(kBlanks));
    const auto values = trim(line.substr(name.size()));
    if (const auto value = parse_unsigned(values.substr(0, values.find_first_of(kBlanks)))) {
      sample.emplace(in_tree_name(name), *value);
    }
  }
  return sample;
}

/// Whether `control` reads as it does after we turn it on.
bool is_as_we_set_it(std::string_view control) { return control == "1" || control == "on"; }

Error explain_read(Error error) {
  if (error.reason != Reason::kPermissionDenied) return error;
  error.fix =
      "QAT's telemetry needs CAP_DAC_READ_SEARCH, and with the in-tree driver a kernel that is "
      "not locked down";
  return error;
}

}  // namespace

QatTelemetry::QatTelemetry(Host& host, std::string address, bool turns_on)
    : host_(host), address_(std::move(address)), turns_on_(turns_on) {}

QatTelemetry::~QatTelemetry() {
  if (!turned_on_ || !folder_) return;
  const std::string control = *folder_ + "/control";
  if (is_as_we_set_it(sysfs::text(host_, control).value_or(""))) {
    (void)host_.write_file(control, "0\n");
  }
}

Error QatTelemetry::no_telemetry() const {
  return {Reason::kNotSupported, fmt::format("QAT device {} offers no telemetry", address_),
          "it must be up, under Intel's driver or that of Linux 6.8 or later with debugfs "
          "mounted, and have firmware that supports it"};
}

Error QatTelemetry::off() const {
  return {Reason::kDisabled, fmt::format("the telemetry of QAT device {} is off", address_),
          fmt::format("set `collectors.accelerator.{}: true`, or write 1 to {}/control",
                      kEnableTelemetry, *folder_)};
}

Result<std::string> QatTelemetry::find_folder() {
  const std::string device = fmt::format("{}/{}", kPciFolder, address_);
  if (host_.list_folder(device + "/telemetry")) return device + "/telemetry";

  const auto names = host_.list_folder(kDebugFolder);
  if (!names && names.error().reason == Reason::kPermissionDenied) {
    // Without a driver of its own, no permission would help.
    const std::string driver = sysfs::link_name(host_, device + "/driver").value_or("");
    if (!driver.empty() && driver != "vfio-pci") return explain_read(names.error());
  }
  for (const auto& name : names.value_or({})) {
    if (name.starts_with("qat_") && name.ends_with("_" + address_)) {
      return fmt::format("{}/{}/telemetry", kDebugFolder, name);
    }
  }
  return no_telemetry();
}

Result<void> QatTelemetry::ensure_on() {
  const auto control = host_.read_file(*folder_ + "/control");
  if (!control && control.error().reason != Reason::kNotPresent) {
    return explain_read(control.error());
  }
  const auto state = control ? trim(*control) : "";
  turned_on_ = turned_on_ && is_as_we_set_it(state);
  if (!control) {
    folder_.reset();
    return no_telemetry();
  }
  if (state != "0" && state != "off") return {};
  if (!turns_on_) return off();

  if (const auto written = host_.write_file(*folder_ + "/control", "1\n"); !written) {
    Error error = written.error();
    error.fix = "let this process write to that file, or have root write 1 to it";
    return error;
  }
  turned_on_ = true;
  return {};
}

Result<QatSample> QatTelemetry::read() {
  if (!folder_) {
    auto found = find_folder();
    if (!found) return found.error();
    folder_ = *std::move(found);
  }
  // Reading the data while it is off would put a line in the kernel's log.
  if (const auto on = ensure_on(); !on) return on.error();
  const auto text = host_.read_file(*folder_ + "/device_data");
  if (!text) return explain_read(text.error());
  return parse_sample(*text);
}

}  // namespace pmu
