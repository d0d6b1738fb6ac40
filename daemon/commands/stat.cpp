#include "daemon/commands/stat.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "daemon/commands/stat_meter.h"
#include "daemon/commands/stat_table.h"
#include "daemon/commands/waiter.h"
#include "daemon/process/output.h"
#include "daemon/top/terminal.h"

namespace pmu {

Result<int> run_stat(Session& session, const StatOptions& options) {
  RowStyles styles;
  auto plan = StatMeter::plan(session.surveyor(), session.settings(), options, styles);
  if (!plan) return plan.error();
  auto output = Output::open(options.output, Output::Kind::kStream);
  if (!output) return output.error();

  Waiter waiter;
  Host& host = session.host();
  auto meter = StatMeter::open(host, session.sources(), *std::move(plan), options);
  if (!meter) return meter.error();
  const Duration start = host.now();
  meter->warnings().log();

  if (!options.command.empty()) {
    if (const auto started = waiter.start(options.command); !started) return started.error();
  }

  // Without --interval, a command is measured as a whole.
  const bool repeats = options.interval || options.command.empty();
  const Duration interval = from_seconds(options.interval.value_or(1));
  StatTable table{std::move(styles)};
  Duration due = start;
  std::optional<int> status;
  for (std::int64_t shown = 0; !status && shown < options.count.value_or(shown + 1); ++shown) {
    due = repeats ? next_deadline(due, interval, host.now()) : Duration::max();
    status = meter->collectors().run_until(due, std::bind_front(&Waiter::wait, &waiter));
    const double seconds = to_seconds(host.now() - start);
    const int width = options.output.empty() ? terminal_width(STDOUT_FILENO) : 0;
    const std::string text =
        options.format == "table"
            ? table.format(fmt::format("{}, at {:.3f} s", local_clock(), seconds), meter->read(),
                           width)
            : format_interval(options.format, seconds, meter->read());
    meter->warnings().log();
    const auto written = output->write((shown == 0 ? stat_header(options.format) : "") + text);
    // A reader that has seen enough, such as head, does not mean to end the command.
    if (!written && written.error().code == EPIPE) waiter.let_go();
    if (!written) return written.error();
  }
  return status.value_or(0);
}

}  // namespace pmu
