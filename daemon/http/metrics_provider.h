#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "collectors/base/time.h"
#include "daemon/exposition/snapshots.h"
#include "daemon/figures/collector_state.h"

namespace pmu {

class History;

/// What the HTTP server needs from the rest of the daemon. It calls on its io_context's thread.
class MetricsProvider {
 public:
  using ScrapeDone = std::function<void(Snapshots)>;

  virtual ~MetricsProvider() = default;

  /// Calls `go` as soon as the collectors are known, which while starting they are not.
  virtual void when_planned(const std::function<void()>& go) { go(); }

  /// Gathers the whole page for these collectors, or for all if none is named. The names are
  /// sorted, distinct and among those of states(). Calls `done` once within `allowed`, from any
  /// thread, or drops it when the daemon stops.
  virtual void scrape(std::vector<std::string> collectors, Duration allowed, ScrapeDone done) = 0;

  virtual bool ready() const = 0;

  /// Every collector that collect[] may name.
  virtual std::vector<CollectorState> states() const = 0;

  virtual std::shared_ptr<History> history() const { return nullptr; }
};

}  // namespace pmu
