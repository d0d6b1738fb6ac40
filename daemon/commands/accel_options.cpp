#include "daemon/commands/accel_options.h"

#include <fmt/core.h>

#include <map>

#include "collectors/base/duration_text.h"
#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr double kShortestInterval = 0.001;
constexpr double kLongestInterval = 86400;

Result<void> set_interval(double seconds, AccelOptions& options) {
  // To pcm-accel, 0 is the default.
  if (seconds == 0) return {};
  if (seconds < kShortestInterval || seconds > kLongestInterval) {
    return invalid(fmt::format("the interval must be {} to {} seconds, and is {}",
                               kShortestInterval, kLongestInterval, seconds));
  }
  options.seconds = seconds;
  return {};
}

bool set_flag(std::string_view name, AccelOptions& options) {
  const std::map<std::string_view, bool*> flags{
      {"numa", &options.numa}, {"silent", &options.silent},
      {"csv", &options.csv},   {"human-readable", &options.human_readable},
      {"h", &options.help},    {"help", &options.help},
      {"-help", &options.help}};
  if (flags.contains(name)) return *flags.at(name) = true;
  for (const AcceleratorKind* kind : kAcceleratorKinds) {
    if (name != kind->label) continue;
    options.kinds = {kind};
    return true;
  }
  if (name == "all") options.kinds = {&kIaa, &kDsa, &kQat};
  return name == "all" || name == "i";
}

Error unknown(std::string_view argument) {
  const std::string hint = suggestion(argument.substr(0, argument.find('=')),
                                      {"-iaa", "-dsa", "-qat", "-all", "-numa", "-evt", "-silent",
                                       "-csv", "-csv-delimiter", "-human-readable"});
  return invalid(fmt::format("unknown argument '{}'{}", printable(argument),
                             hint.empty() ? "; see --help" : hint));
}

Result<void> set_option(std::string_view argument, AccelOptions& options) {
  if (const auto seconds = parse_double(argument)) return set_interval(*seconds, options);
  if (const auto time = parse_duration(argument)) return set_interval(to_seconds(*time), options);
  if (!argument.starts_with('-') && !argument.starts_with('/')) return unknown(argument);
  const auto equals = argument.find('=');
  const auto name = argument.substr(0, equals).substr(1);
  const std::map<std::string_view, std::string*> texts{{"evt", &options.event_file},
                                                       {"csv", &options.csv_file},
                                                       {"csv-delimiter", &options.delimiter}};
  const auto value = equals == std::string_view::npos ? "" : argument.substr(equals + 1);
  if (equals == std::string_view::npos && set_flag(name, options)) return {};
  if (name == "i") {
    const auto count = parse_unsigned(value);
    if (!count) return invalid(fmt::format("-i takes a whole number, not '{}'", printable(value)));
    options.iterations = *count;
    return {};
  }
  if (!texts.contains(name)) return unknown(argument);
  if (value.empty()) return invalid(fmt::format("-{0} needs a value, as in -{0}=VALUE", name));
  *texts.at(name) = value;
  options.csv |= name == "csv";
  return {};
}

}  // namespace

Result<AccelOptions> take_accel_arguments(std::vector<std::string>& arguments) {
  AccelOptions options;
  std::vector<std::string> others;
  bool is_a_value = false;
  for (const std::string& argument : arguments) {
    const bool is_ours = argument.starts_with("--") && argument != "--help";
    if (is_ours || (is_a_value && !argument.starts_with('-'))) {
      others.push_back(argument);
    } else if (const auto set = set_option(argument, options); !set) {
      return set.error();
    }
    is_a_value = is_ours && argument.find('=') == std::string::npos;
  }
  arguments = std::move(others);
  return options;
}

std::string accel_usage() {
  return R"(Shows the work of DSA, IAA or QAT devices, with pcm-accel's flags, table and CSV.
Usage: pmu-exporter accel [OPTIONS] [SECONDS], or pcm-accel [OPTIONS] [SECONDS]

  SECONDS            The interval, which may be a fraction (3)
  -iaa, -dsa, -qat   The kind of device (-iaa). -qat turns telemetry on for the run
  -all               Every kind that the machine has, one table each
  -i=N               Stop after N intervals
  -numa              Show each device's NUMA node in place of its socket
  -evt=FILE          Take the columns from one of PCM's opCode files
  -csv[=FILE]        Write CSV, to standard output or to FILE
  -csv-delimiter=S   Between the fields of CSV (a comma)
  -human-readable    In CSV, values as the table has them
  -silent            No warnings

Each also works with / for -. The flags of `pmu-exporter --help` apply too, such as --backend=direct.
)";
}

}  // namespace pmu
