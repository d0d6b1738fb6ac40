#include "daemon/commands/waiter.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "daemon/process/signals.h"

namespace pmu {

Waiter::Waiter() {
  ::sigemptyset(&signals_);
  ::sigaddset(&signals_, SIGCHLD);
  for (const int signal : kStopSignals) {
    if (is_heeded(signal)) ::sigaddset(&signals_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &signals_, &former_);
  // Were it ignored, as a parent can arrange, the command's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
}

Waiter::~Waiter() {
  if (child_ == 0) return;
  ::kill(child_, SIGTERM);
  ::pthread_sigmask(SIG_SETMASK, &former_, nullptr);
  ::waitpid(child_, nullptr, 0);
}

Result<void> Waiter::start(std::vector<std::string> command) {
  std::vector<char*> arguments;
  for (auto& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  ::posix_spawnattr_setsigmask(&attributes, &former_);
  const int code =
      ::posix_spawnp(&child_, arguments[0], nullptr, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (code == 0) return {};
  child_ = 0;
  return system_error(code, "run " + printable(command[0]));
}

std::optional<int> Waiter::wait(Duration longest) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(longest);
  const timespec limit{seconds.count(), (longest - seconds).count()};
  siginfo_t info{};
  const int signal = ::sigtimedwait(&signals_, &info, &limit);
  if (signal < 0) return std::nullopt;
  if (signal != SIGCHLD) stop_signal_ = signal;
  std::optional<int> status;
  if (child_ != 0) {
    // The terminal sends its own signals to the command as well.
    const bool is_the_terminals = info.si_code == SI_KERNEL && signal != SIGALRM;
    if (signal != SIGCHLD && !is_the_terminals) ::kill(child_, signal);
    int ending = 0;
    if (::waitpid(child_, &ending, WNOHANG) != child_) return std::nullopt;
    child_ = 0;
    status = WIFEXITED(ending) ? WEXITSTATUS(ending) : kSignalStatusBase + WTERMSIG(ending);
  } else if (signal != SIGCHLD) {
    status = status_after(signal);
  }
  // While it is pending again, the last write does not wait for a stalled reader.
  if (status && stop_signal_ != 0) std::raise(stop_signal_);
  return status;
}

Duration next_deadline(Duration last, Duration interval, Duration now) {
  return std::max(last + interval, now + interval / 2);
}

}  // namespace pmu
