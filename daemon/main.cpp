#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "daemon/commands/accel.h"
#include "daemon/commands/check.h"
#include "daemon/commands/command_line.h"
#include "daemon/commands/events.h"
#include "daemon/commands/record.h"
#include "daemon/commands/serve.h"
#include "daemon/commands/stat.h"
#include "daemon/commands/yield.h"
#include "daemon/config/logging.h"
#include "daemon/schedule/affinity.h"

namespace pmu {
namespace {

constexpr int kFailure = 1;

/// As long as pcm-accel's, for the scripts that skip it by counting lines.
constexpr const char* kPcmAccelBanner =
    "\n pmu-exporter " PMU_VERSION
    ", in place of pcm-accel\n This utility measures DSA, IAA and QAT devices.\n"
    "Info: `pmu-exporter accel` gives the same output without these lines.\n";

int fail(const Error& error) {
  spdlog::error("{}", describe(error));
  return kFailure;
}

int status_of(const Result<void>& result) { return result ? 0 : fail(result.error()); }

int status_of(const Result<int>& status) { return status ? *status : fail(status.error()); }

int run(const Options& options) {
  // The flags decide how a fault in the file is logged.
  configure_logging({.format = options.config.log_format});
  if (options.command == Command::kYield) return status_of(run_yielded(options.yield));
  auto config = load_config(options.config);
  if (!config) return fail(config.error());
  configure_logging(config->log);
  if (options.command == Command::kServe) keep_off_isolated_cpus(options.mounts);
  const auto session = Session::open(options, *std::move(config));
  if (!session) return fail(session.error());

  switch (options.command) {
    case Command::kServe:
      return status_of(serve(*session, options));
    case Command::kCheck:
      return status_of(check(**session, options));
    case Command::kEvents:
      return status_of(
          print_events((*session)->surveyor(), (*session)->settings(), options.events));
    case Command::kStat:
      return status_of(run_stat(**session, options.stat));
    case Command::kAccel:
      return status_of(run_accel(**session, options.accel));
    case Command::kRecord:
      return status_of(record(**session, options.record));
    case Command::kYield:  // It needs no session.
      break;
  }
  return kFailure;
}

}  // namespace
}  // namespace pmu

int main(int argc, char** argv) {
  std::vector<std::string> arguments{argv + 1, argv + argc};
  const std::string_view path = argv[0];
  const bool is_pcm_accel = path == "pcm-accel" || path.ends_with("/pcm-accel");
  if (is_pcm_accel) arguments.insert(arguments.begin(), "accel");
  const auto line = pmu::parse_command_line(std::move(arguments));
  if (!line) {
    fmt::print(stderr, "pmu-exporter: {}\n", describe(line.error()));
    return pmu::kFailure;
  }
  if (is_pcm_accel && !line->answer) fmt::print("{}", pmu::kPcmAccelBanner);
  if (!line->answer) return pmu::run(line->options);
  fmt::print("{}", *line->answer);
  // pcm-accel ends its help with a failure.
  return is_pcm_accel && line->options.accel.help ? pmu::kFailure : 0;
}
