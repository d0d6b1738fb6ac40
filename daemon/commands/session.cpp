#include "daemon/commands/session.h"

#include <unistd.h>

#include "collectors/replay/recording_file.h"

namespace pmu {

Session::Session(const Options& options, Config config, std::unique_ptr<Separation> separation)
    : separation_(std::move(separation)),
      config_(std::move(config)),
      linux_(separation_->descriptors() != nullptr ? *separation_->descriptors() : opener_,
             options.mounts, separation_->accounts()),
      sources_(linux_, &separation_->direct()) {
  const bool is_at_a_shell = options.command != Command::kServe || ::isatty(STDERR_FILENO) != 0;
  if (is_at_a_shell && ::geteuid() != 0) linux_.suggest_sudo();
}

Result<std::shared_ptr<Session>> Session::open(const Options& options, Config config) {
  auto separation =
      Separation::start({.sysfs = options.mounts.sysfs,
                         .direct = options.replay.empty() && wants_direct_access(config.settings),
                         .bpf = options.replay.empty() && wants_bpf(config.settings),
                         .serves = options.command == Command::kServe});
  if (!separation) return separation.error();
  std::shared_ptr<Session> session{new Session{options, std::move(config), *std::move(separation)}};
  if (!options.replay.empty()) {
    auto recording = load_recording(options.replay);
    if (!recording) return recording.error();
    session->replay_ = std::make_unique<Replay>(*std::move(recording), session->linux_);
  }
  session->surveyor_ = std::make_unique<Surveyor>(session->host(), session->direct_pmus());
  return session;
}

DirectPmus Session::direct_pmus() {
  if (replay_) return {};
  return std::bind_front(&DirectBackend::pmus, &separation_->direct());
}

Host& Session::host() { return replay_ ? static_cast<Host&>(*replay_) : linux_; }

SourceOpener& Session::sources() {
  return replay_ ? static_cast<SourceOpener&>(*replay_) : sources_;
}

}  // namespace pmu
