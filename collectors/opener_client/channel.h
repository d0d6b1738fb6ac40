#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/base/time.h"
#include "collectors/base/unique_fd.h"

namespace pmu {

struct Message {
  std::string bytes;
  std::vector<UniqueFd> descriptors;
  bool lost_descriptors = false;  ///< The receiver had no room for some that were sent.
};

/// One end of a connection between two processes, which carries whole messages.
class Channel {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{4} << 20;
  static constexpr std::size_t kMostDescriptors = 253;  ///< The kernel's SCM_MAX_FD.

  static Result<std::pair<Channel, Channel>> make_pair();
  explicit Channel(UniqueFd socket) : socket_(std::move(socket)) {}

  Result<void> send(const Message& message);
  /// Waits for a message. After an error the channel is of no more use.
  Result<Message> receive();

  /// Whether `receive` has something to say, a hang-up included, within that time.
  bool wait(Duration most) const;
  bool hung_up(Duration within = {}) const;
  /// Tells the other end that nothing more will come. Any thread may call it.
  void finish() const;

  int descriptor() const { return socket_.get(); }
  /// Gives up the socket, so that it can be sent to another process.
  UniqueFd release() && { return std::move(socket_); }

 private:
  Result<void> receive_exactly(char* bytes, std::size_t size, Message& message);

  UniqueFd socket_;
};

}  // namespace pmu
