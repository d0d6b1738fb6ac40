#include "daemon/commands/accel.h"

#include <spdlog/spdlog.h>

#include <cerrno>

#include "daemon/commands/accel_meter.h"
#include "daemon/commands/waiter.h"
#include "daemon/process/output.h"

namespace pmu {

Result<void> run_accel(Session& session, const AccelOptions& options) {
  if (options.silent) spdlog::set_level(spdlog::level::err);
  auto meter = AccelMeter::prepare(session.surveyor(), session.settings(), options);
  if (!meter) return meter.error();
  auto output = Output::open(options.csv_file);
  if (!output) return output.error();

  Waiter waiter;
  Host& host = session.host();
  if (auto opened = meter->open(host, session.sources()); !opened) return opened;
  Duration due = host.now();
  meter->warnings().log();

  const Duration interval = from_seconds(options.seconds);
  for (std::uint64_t shown = 0; options.iterations == 0 || shown < options.iterations; ++shown) {
    due = next_deadline(due, interval, host.now());
    if (waiter.wait_until(due, host, [&] { meter->catch_up(); })) break;
    std::string text;
    for (const AccelTable& table : meter->read()) text += format_accel_table(table, options);
    meter->warnings().log();
    auto written = output->write(text);
    if (!written) return written.error().code == EPIPE ? Result<void>{} : written;
  }
  return {};
}

}  // namespace pmu
