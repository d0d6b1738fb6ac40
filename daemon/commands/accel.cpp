#include "daemon/commands/accel.h"

#include <spdlog/spdlog.h>

#include <cerrno>

#include "daemon/commands/accel_meter.h"
#include "daemon/commands/waiter.h"
#include "daemon/process/output.h"

namespace pmu {

Result<int> run_accel(Session& session, const AccelOptions& options) {
  if (options.silent) spdlog::set_level(spdlog::level::err);
  auto meter = AccelMeter::prepare(session.surveyor(), session.settings(), options);
  if (!meter) return meter.error();
  auto output = Output::open(options.csv_file, Output::Kind::kStream);
  if (!output) return output.error();

  Waiter waiter;
  Host& host = session.host();
  if (auto opened = meter->open(host, session.sources()); !opened) return opened.error();
  Duration due = host.now();
  meter->warnings().log();

  const Duration interval = from_seconds(options.seconds);
  for (std::uint64_t shown = 0; options.iterations == 0 || shown < options.iterations; ++shown) {
    due = next_deadline(due, interval, host.now());
    const auto status = meter->collectors().run_until(due, std::bind_front(&Waiter::wait, &waiter));
    if (status) return *status;
    std::string text;
    for (const AccelTable& table : meter->read()) text += format_accel_table(table, options);
    meter->warnings().log();
    auto written = output->write(text);
    if (!written && written.error().code == EPIPE) break;
    if (!written) return written.error();
  }
  return 0;
}

}  // namespace pmu
