#include "daemon/process/signals.h"

#include <algorithm>
#include <cstdlib>

namespace pmu {
namespace {

void change_mask(int how, int signal) {
  sigset_t only{};
  ::sigemptyset(&only);
  ::sigaddset(&only, signal);
  ::pthread_sigmask(how, &only, nullptr);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

void prepare_signals() {
  change_mask(SIG_BLOCK, SIGHUP);
  // Unlike SIG_IGN, a handler does not pass to a command that we run.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (!is_ignored(signal)) std::signal(signal, [](int) {});
  }
}

void admit_hangups() { change_mask(SIG_UNBLOCK, SIGHUP); }

void exit_on_request() {
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { std::_Exit(0); });
}

bool is_heeded(int signal) { return signal == SIGINT || signal == SIGTERM || !is_ignored(signal); }

int status_after(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP ? 0 : kSignalStatusBase + signal;
}

bool stop_is_pending() {
  sigset_t pending{};
  ::sigpending(&pending);
  return std::ranges::any_of(kStopSignals,
                             [&](int signal) { return ::sigismember(&pending, signal) == 1; });
}

void end_by_signal(int signal) {
  std::signal(signal, SIG_DFL);
  change_mask(SIG_UNBLOCK, signal);
  std::raise(signal);
  std::_Exit(kSignalStatusBase +
             signal);  // The first process of a container outlives its own signals.
}

HeldSignals::HeldSignals() {
  sigset_t held{};
  ::sigemptyset(&held);
  // An ignored signal, such as SIGHUP under nohup, would become pending if it were blocked.
  for (const int signal : kStopSignals) {
    if (!is_ignored(signal)) ::sigaddset(&held, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &held, &former_);
}

HeldSignals::~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &former_, nullptr); }

}  // namespace pmu
