#include "daemon/commands/check.h"

#include <fmt/core.h>

#include "collectors/base/text.h"
#include "daemon/commands/check_report.h"
#include "daemon/http/http_server.h"
#include "daemon/process/signals.h"
#include "daemon/process/streams.h"

namespace pmu {

Result<void> check(Session& session, const Options& options) {
  const WebConfig& web = session.config().web;
  auto valid = check_http_settings({.listen_addresses = web.listen_addresses,
                                    .telemetry_path = web.telemetry_path,
                                    .web_config_file = web.config_file});
  if (!valid) return valid;
  auto survey = session.surveyor().survey(session.settings());
  if (!survey) return survey.error();
  const auto definitions = Surveyor::define(*survey, session.settings());
  if (!definitions) return definitions.error();

  const std::string& file = options.config.file;
  std::string text =
      fmt::format("Configuration  {}\n", file.empty() ? "no file" : printable(file) + " is valid");
  if (session.replays()) text += fmt::format("Replay         {}\n", printable(options.replay));
  if (!options.no_trial) {
    Plan plan = session.surveyor().plan(*survey, *definitions, session.settings());
    const HeldSignals held;
    text += check_report(session.host(), session.sources(), {*std::move(survey), std::move(plan)});
  }
  return write_standard_output(text);
}

}  // namespace pmu
