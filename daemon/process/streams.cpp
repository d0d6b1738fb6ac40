#include "daemon/process/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "daemon/process/signals.h"

namespace pmu {

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
}

Result<void> write_all(int descriptor, std::string_view text, std::string_view name) {
  constexpr int kPatienceMilliseconds = 1000;
  const auto failure = [&](int code) { return system_error(code, "write " + std::string{name}); };
  while (!text.empty()) {
    pollfd room{.fd = descriptor, .events = POLLOUT};
    const int ready = ::poll(&room, 1, kPatienceMilliseconds);
    if (ready == 0 && stop_is_pending()) return failure(EINTR);
    if (ready == 0 || (ready < 0 && errno == EINTR)) continue;
    // A pipe that has any room takes this much without blocking.
    const ssize_t size =
        ::write(descriptor, text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
    if (size < 0 && errno != EINTR && errno != EAGAIN) return failure(errno);
    if (size > 0) text.remove_prefix(size);
  }
  return {};
}

Result<void> write_standard_output(std::string_view text) {
  return write_all(STDOUT_FILENO, text, "to standard output");
}

void write_standard_error(std::string_view text) { (void)write_all(STDERR_FILENO, text, ""); }

}  // namespace pmu
