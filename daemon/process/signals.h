#pragma once

#include <array>
#include <csignal>

namespace pmu {

/// The signals that people and scripts send, and that end a process unless it handles them.
inline constexpr std::array kStopSignals = {SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                                            SIGUSR1, SIGUSR2, SIGALRM};

/// A shell gives this plus the number of the signal that ended a command.
inline constexpr int kSignalStatusBase = 128;

/// Call it first in main. A broken pipe and a limit on file size become errors of the write, and
/// SIGHUP waits until it is known whether it means a reload.
void prepare_signals();
/// From here on SIGHUP is delivered, with any that has waited.
void admit_hangups();

/// Until the daemon has something to switch off, SIGTERM and SIGINT end it at once with status 0.
/// The first process of a container would otherwise never see them.
void exit_on_request();

/// Whether a command acts on one of kStopSignals. It leaves alone one that its parent has it
/// ignore, as nohup does SIGHUP. SIGINT and SIGTERM always count, since a shell's `&` ignores the
/// first.
bool is_heeded(int signal);

/// The exit status after a clean stop: 0 for the signals that ask for one.
int status_after(int signal);

/// Whether one of kStopSignals has come while it was blocked.
bool stop_is_pending();

/// Ends the process as if it had never handled the signal.
[[noreturn]] void end_by_signal(int signal);

/// Keeps kStopSignals waiting while it lives. Make it before whatever must be switched off.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  /// A signal that has waited ends the process here.
  ~HeldSignals();

 private:
  sigset_t former_{};
};

}  // namespace pmu
