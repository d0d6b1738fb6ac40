#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdlib>
#include <exception>

#include "daemon/commands/accel.h"
#include "daemon/commands/check.h"
#include "daemon/commands/command_line.h"
#include "daemon/commands/events.h"
#include "daemon/commands/history.h"
#include "daemon/commands/record.h"
#include "daemon/commands/serve.h"
#include "daemon/commands/stat.h"
#include "daemon/commands/top.h"
#include "daemon/commands/yield.h"
#include "daemon/config/logging.h"
#include "daemon/process/signals.h"
#include "daemon/process/streams.h"
#include "daemon/process/worker.h"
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
  // A reader that has seen enough, such as head, is no reason for a message.
  if (error.code == EPIPE) end_by_signal(SIGPIPE);
  spdlog::error("{}", describe(error));
  return kFailure;
}

int status_of(const Result<void>& result) { return result ? 0 : fail(result.error()); }

int status_of(const Result<int>& status) { return status ? *status : fail(status.error()); }

int run(const Options& options) {
  if (options.command == Command::kYield) return status_of(run_yielded(options.yield));
  auto config = load_config(options.config);
  if (!config) return fail(config.error());
  configure_logging(config->log);
  if (options.command == Command::kHistory) return status_of(print_history(options, *config));
  if (options.command == Command::kTop) return status_of(run_top(options, *std::move(config)));
  if (options.command == Command::kServe) keep_off_isolated_cpus(options.mounts);
  const auto session = Session::open(options, *std::move(config));
  if (!session) return fail(session.error());

  switch (options.command) {
    case Command::kServe: {
      // Capabilities belong to a thread, so the log's starts after the session has dropped them.
      const BackgroundLog log;
      return status_of(serve(*session, options));
    }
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
    case Command::kHistory:  // These were run above.
    case Command::kTop:
    case Command::kYield:
      break;
  }
  return kFailure;
}

int run_command_line(std::string_view program, std::vector<std::string> arguments) {
  const bool is_pcm_accel = program == "pcm-accel" || program.ends_with("/pcm-accel");
  if (is_pcm_accel) arguments.insert(arguments.begin(), "accel");
  const auto line = parse_command_line(std::move(arguments));
  if (!line) {
    write_standard_error(fmt::format("pmu-exporter: {}\n", describe(line.error())));
    return kFailure;
  }
  const Options& options = line->options;
  if (options.command == Command::kServe && !line->answer) {
    exit_on_request();
  } else {
    admit_hangups();
  }
  // The flags decide how a fault in the file is logged.
  configure_logging({.format = options.config.log_format});

  const auto written =
      write_standard_output(line->answer.value_or(is_pcm_accel ? kPcmAccelBanner : ""));
  if (!written) return fail(written.error());
  if (!line->answer) return run(options);
  // pcm-accel ends its help with a failure.
  return is_pcm_accel && options.accel.help ? kFailure : 0;
}

}  // namespace
}  // namespace pmu

int main(int argc, char** argv) {
  pmu::prepare_signals();
  pmu::reserve_standard_streams();
  try {
    const int status = pmu::run_command_line(argv[0], {argv + 1, argv + argc});
    // An abandoned thread may still use the static objects that a normal exit destroys.
    if (pmu::Worker::any_runs()) std::_Exit(status);
    return status;
  } catch (const std::exception& error) {
    // Only an exception that is caught unwinds the stack, which switches off what is on.
    pmu::write_standard_error(fmt::format("pmu-exporter: cannot go on: {}\n", error.what()));
    return pmu::kFailure;
  }
}
