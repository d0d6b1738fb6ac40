#include "daemon/commands/accel.h"

#include <spdlog/spdlog.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "daemon/commands/accel_meter.h"
#include "daemon/commands/waiter.h"

namespace pmu {

Result<void> run_accel(Session& session, const AccelOptions& options) {
  if (options.silent) spdlog::set_level(spdlog::level::err);
  // Neither a signal nor a closed pipe may end the process: it has telemetry to turn off.
  Waiter waiter;
  std::signal(SIGPIPE, SIG_IGN);
  Host& host = session.host();
  auto meter =
      AccelMeter::open(host, session.sources(), session.surveyor(), session.settings(), options);
  if (!meter) return meter.error();
  Duration due = host.now();
  meter->warnings().log();

  const std::string& path = options.csv_file;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{
      path.empty() ? nullptr : std::fopen(path.c_str(), "we"), std::fclose};
  if (const int code = errno; !path.empty() && !file) return system_error(code, "write " + path);
  std::FILE* out = file ? file.get() : stdout;

  const Duration interval = from_seconds(options.seconds);
  for (std::uint64_t shown = 0; options.iterations == 0 || shown < options.iterations; ++shown) {
    due = next_deadline(due, interval, host.now());
    if (waiter.wait_until(due, host, [&] { meter->catch_up(); })) break;
    std::string text;
    for (const AccelTable& table : meter->read()) text += format_accel_table(table, options);
    meter->warnings().log();
    if (std::fputs(text.c_str(), out) >= 0 && std::fflush(out) == 0) continue;
    const int code = errno;
    if (code == EPIPE) break;
    return system_error(code, "write " + (path.empty() ? "the table" : path));
  }
  return {};
}

}  // namespace pmu
