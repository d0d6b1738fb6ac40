#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "collectors/host/host.h"
#include "collectors/metrics/collector.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

/// Shared, because a thread that is stuck in a read outlives whoever started it.
struct Hardware {
  std::shared_ptr<Host> host;
  std::shared_ptr<SourceOpener> sources;
};

/// A collector's latest reading.
struct Report {
  std::shared_ptr<const Snapshot> snapshot;  ///< Null until the first one.
  Health health;
  bool yielded = false;  ///< It held no programmable counter by then.
};

/// Runs one collector on an Asio timer, and logs each change of its state. Its work is done on a
/// strand of the ReaderThread's io_context, so no call blocks.
class Runner {
 public:
  /// Called on the reader thread.
  using Listener = std::function<void(const Report&)>;
  /// Takes each sample for the history, with the interval. It is called on that thread too.
  using SampleSink = std::function<void(Duration, const Snapshot&)>;
  /// A collector that has closed its sources, and keeps its totals.
  using Retired = std::future<std::unique_ptr<Collector>>;

  /// `machine_changed` is called on that thread too, when a source dies as if by hotplug. The
  /// totals go on from those of `predecessor`, if there is one.
  Runner(std::string name, boost::asio::io_context& io, Hardware hardware,
         std::function<void()> machine_changed, SampleSink sink, Retired predecessor = {});
  ~Runner();

  void adopt(CollectorPlan plan);
  void set_yielded(bool yielded);
  /// Has it take a new reading of energy for the page. See EnergyLimiter.
  void call_energy_round();

  /// Has the next fresh report sent to the listener, if it still exists by then.
  void request(std::weak_ptr<const Listener> listener);
  Report latest() const;
  /// Whether the latest report is as good as a fresh one, because there is nothing to read.
  bool idle() const;
  /// How long it has been at its present job.
  Duration busy_for() const;

  /// Starts closing the sources. No other call may follow. The result has the collector only if
  /// it `keeps_totals`.
  Retired close(bool keeps_totals);

 private:
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace pmu
