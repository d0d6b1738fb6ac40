#pragma once

#include <functional>
#include <memory>

#include "collectors/model/settings.h"
#include "collectors/survey/survey.h"

namespace boost::asio {
class io_context;
}

namespace pmu {

/// New settings, which apply whole or not at all.
struct Reload {
  /// Reads the files. It runs on another thread and may block, so it must own all that it uses.
  std::function<Result<Settings>()> load;
  /// Called when there is a plan, to apply whatever else was loaded. It can still refuse.
  std::function<Result<void>()> commit = [] { return Result<void>{}; };
  /// Called last. It is not called if a later reload has taken this one's place in the queue.
  std::function<void(const Result<void>&)> done = [](const Result<void>& /*result*/) {};
};

/// Makes new plans on a thread of its own: when the machine changes, and when asked to reload. Use
/// it on the thread of its io_context, where it also calls back.
class Replanner {
 public:
  /// Planning is given up when it has been blocked for this long, as by a FIFO or a hung mount.
  static constexpr Duration kLongestBlock = std::chrono::seconds{5};

  Replanner(boost::asio::io_context& io, const std::shared_ptr<const Surveyor>& surveyor,
            std::function<void(PlannedMachine)> planned);
  Replanner(const Replanner&) = delete;
  Replanner& operator=(const Replanner&) = delete;
  ~Replanner();

  /// The first one starts the watch on the machine. Those that pile up are merged.
  void reload(Reload reload);

  /// Looks at the machine now, and not only at the next regular look. From any thread.
  void look();

 private:
  class State;

  boost::asio::io_context& io_;
  std::shared_ptr<State> state_;
};

}  // namespace pmu
