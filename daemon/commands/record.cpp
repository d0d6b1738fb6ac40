#include "daemon/commands/record.h"

#include <fmt/core.h>

#include "collectors/metrics/collector_set.h"
#include "collectors/replay/recorder.h"
#include "collectors/replay/recording_file.h"
#include "daemon/process/output.h"
#include "daemon/process/signals.h"
#include "daemon/process/streams.h"

namespace pmu {

Result<Recording> make_recording(Host& host, SourceOpener& sources, const Settings& settings,
                                 Duration length) {
  Recorder recorder{host, sources};
  auto planned_machine = Surveyor{recorder}.plan_machine(settings);
  if (!planned_machine) return planned_machine.error();
  const HeldSignals held;
  CollectorSet collector_set{recorder, recorder, std::move(planned_machine->plan)};

  recorder.start();
  const Duration start = host.now();
  collector_set.read();
  const auto before = collector_set.totals();
  const auto rounds = std::max<std::int64_t>(length / std::chrono::seconds{1}, 1);
  for (std::int64_t round = 1; round <= rounds; ++round) {
    if (stop_is_pending()) return invalid("the recording was interrupted");
    collector_set.run_until(start + length * round / rounds);
    if (round == rounds) length = host.now() - start;
    collector_set.read();
  }

  Recording recording = recorder.finish(length);
  for (const auto& [series, total] : collector_set.totals()) {
    const auto first = before.find(series);
    if (first != before.end()) recording.totals[series] = total - first->second;
  }
  return recording;
}

Result<void> record(Session& session, const RecordOptions& options) {
  if (wants_direct_access(session.settings())) {
    return Error{Reason::kNotSupported, "direct access cannot be recorded", "add --backend=perf"};
  }
  if (options.file.empty()) return invalid("give the name of a file to record to");
  auto output = Output::open(options.file, Output::Kind::kDocument);
  if (!output) return output.error();
  const auto recording = make_recording(session.host(), session.sources(), session.settings(),
                                        from_seconds(options.seconds));
  if (!recording) return recording.error();

  const std::string text = format_recording(*recording);
  if (text.size() > kRecordingSizeLimit) {
    return invalid(
        fmt::format("the recording is over the limit of {} MiB; give a shorter --duration",
                    kRecordingSizeLimit >> 20));
  }
  const HeldSignals held;
  if (auto written = output->write(text); !written) return written;
  write_standard_error(fmt::format("Recorded {} counter series for {:g} s in {}\n",
                                   recording->totals.size(), options.seconds, options.file));
  if (recording->totals.empty()) {
    write_standard_error("Nothing could be counted; `pmu-exporter check` says why.\n");
  }
  return {};
}

}  // namespace pmu
