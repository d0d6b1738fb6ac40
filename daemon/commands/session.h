#pragma once

#include <memory>

#include "collectors/host/linux_host.h"
#include "collectors/opener/separation.h"
#include "collectors/replay/replay.h"
#include "collectors/sources/sources.h"
#include "collectors/survey/survey.h"
#include "daemon/commands/options.h"

namespace pmu {

/// What every command works with: the configuration, and this machine or a recorded one.
class Session {
 public:
  /// Call it before any thread is started.
  static Result<std::shared_ptr<Session>> open(const Options& options, Config config);

  const Config& config() const { return config_; }
  const Settings& settings() const { return config_.settings; }
  bool replays() const { return replay_ != nullptr; }
  Host& host();
  SourceOpener& sources();
  Surveyor& surveyor() { return *surveyor_; }
  /// Empty in a replay.
  DirectPmus direct_pmus();
  bool opener_died() const { return separation_->opener_died(); }
  void end_opener() { separation_->end_opener(); }

 private:
  Session(const Options& options, Config config, std::unique_ptr<Separation> separation);

  std::unique_ptr<Separation> separation_;  // First, to outlive all that uses the opener.
  Config config_;
  LocalOpener opener_;
  LinuxHost linux_;
  Sources sources_;
  std::unique_ptr<Replay> replay_;
  std::unique_ptr<Surveyor> surveyor_;
};

/// A part of the session, which keeps all of it alive.
template <typename Part>
std::shared_ptr<Part> share(const std::shared_ptr<Session>& session, Part& part) {
  return {session, &part};
}

}  // namespace pmu
