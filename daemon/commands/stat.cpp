#include "daemon/commands/stat.h"

#include <cerrno>
#include <cstdio>

#include "daemon/commands/stat_meter.h"
#include "daemon/commands/waiter.h"

namespace pmu {
namespace {

Result<void> write_text(std::FILE* file, const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0) {
    return {};
  }
  return system_error(errno, "write the values");
}

}  // namespace

Result<int> run_stat(Session& session, const StatOptions& options) {
  Waiter waiter;
  Host& host = session.host();
  auto meter =
      StatMeter::open(host, session.sources(), session.surveyor(), session.settings(), options);
  if (!meter) return meter.error();
  const Duration start = host.now();
  meter->warnings().log();

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{
      options.output.empty() ? nullptr : std::fopen(options.output.c_str(), "we"), std::fclose};
  if (!options.output.empty() && !file) return system_error(errno, "write " + options.output);
  std::FILE* out = file ? file.get() : stdout;
  if (!options.command.empty()) {
    if (const auto started = waiter.start(options.command); !started) return started.error();
  }

  // Without --interval, a command is measured as a whole.
  const bool repeats = options.interval || options.command.empty();
  const Duration interval = from_seconds(options.interval.value_or(1));
  Duration due = start;
  std::optional<int> status;
  for (std::int64_t shown = 0; !status && shown < options.count.value_or(shown + 1); ++shown) {
    due = repeats ? next_deadline(due, interval, host.now()) : Duration::max();
    status = waiter.wait_until(due, host, [&] { meter->catch_up(); });
    const double seconds = to_seconds(host.now() - start);
    const std::string text = format_interval(options.format, seconds, meter->read());
    meter->warnings().log();
    const auto written = write_text(out, (shown == 0 ? stat_header(options.format) : "") + text);
    if (!written) return written.error();
  }
  return status.value_or(0);
}

}  // namespace pmu
