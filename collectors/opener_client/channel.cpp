#include "collectors/opener_client/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

namespace pmu {
namespace {

/// Each message starts with its length.
using Length = std::uint32_t;

struct alignas(cmsghdr) ControlBuffer {
  std::array<char, CMSG_SPACE(Channel::kMostDescriptors * sizeof(int))> bytes{};
};

void attach(const std::vector<UniqueFd>& descriptors, ControlBuffer& buffer, msghdr& header) {
  header.msg_control = buffer.bytes.data();
  header.msg_controllen = CMSG_SPACE(descriptors.size() * sizeof(int));
  cmsghdr* control = CMSG_FIRSTHDR(&header);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  control->cmsg_len = CMSG_LEN(descriptors.size() * sizeof(int));
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    const int descriptor = descriptors[i].get();
    std::memcpy(CMSG_DATA(control) + i * sizeof(int), &descriptor, sizeof(int));
  }
}

void detach(const msghdr& header, Message& message) {
  message.lost_descriptors |= (header.msg_flags & MSG_CTRUNC) != 0;
  const cmsghdr* control = CMSG_FIRSTHDR(&header);
  if (control == nullptr || control->cmsg_type != SCM_RIGHTS) return;
  for (std::size_t at = 0; CMSG_LEN(at) < control->cmsg_len; at += sizeof(int)) {
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(control) + at, sizeof(int));
    message.descriptors.emplace_back(descriptor);
  }
}

bool await(int socket, short event, Duration most) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(most);
  const timespec timeout =
      most.count() > 0 ? timespec{seconds.count(), (most - seconds).count()} : timespec{};
  pollfd watched{socket, event};
  return TEMP_FAILURE_RETRY(::ppoll(&watched, 1, &timeout, nullptr)) > 0;
}

}  // namespace

Result<std::pair<Channel, Channel>> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return system_error(errno, "make a socket pair");
  }
  return std::pair{Channel{UniqueFd{ends[0]}}, Channel{UniqueFd{ends[1]}}};
}

Result<void> Channel::send(const Message& message) {
  if (message.bytes.size() > kMostBytes || message.descriptors.size() > kMostDescriptors) {
    return system_error(EMSGSIZE, "send");
  }
  const auto length = static_cast<Length>(message.bytes.size());
  std::string frame{reinterpret_cast<const char*>(&length), sizeof(length)};
  frame += message.bytes;

  ControlBuffer buffer;
  for (std::size_t sent = 0; sent < frame.size();) {
    iovec rest{frame.data() + sent, frame.size() - sent};
    msghdr header{.msg_iov = &rest, .msg_iovlen = 1};
    if (sent == 0 && !message.descriptors.empty()) attach(message.descriptors, buffer, header);
    const ssize_t size = TEMP_FAILURE_RETRY(::sendmsg(socket_.get(), &header, MSG_NOSIGNAL));
    if (size < 0) return system_error(errno, "send");
    sent += size;
  }
  return {};
}

Result<void> Channel::receive_exactly(char* bytes, std::size_t size, Message& message) {
  ControlBuffer buffer;
  for (std::size_t received = 0; received < size;) {
    iovec rest{bytes + received, size - received};
    msghdr header{.msg_iov = &rest,
                  .msg_iovlen = 1,
                  .msg_control = buffer.bytes.data(),
                  .msg_controllen = buffer.bytes.size()};
    const ssize_t got = TEMP_FAILURE_RETRY(::recvmsg(socket_.get(), &header, MSG_CMSG_CLOEXEC));
    if (got <= 0) return system_error(got < 0 ? errno : EPIPE, "receive");
    detach(header, message);
    received += got;
  }
  return {};
}

Result<Message> Channel::receive() {
  Message message;
  Length length = 0;
  auto got = receive_exactly(reinterpret_cast<char*>(&length), sizeof(length), message);
  if (!got) return got.error();
  if (length > kMostBytes) return system_error(EMSGSIZE, "receive");
  message.bytes.resize(length);
  got = receive_exactly(message.bytes.data(), length, message);
  if (!got) return got.error();
  return message;
}

bool Channel::wait(Duration most) const { return await(socket_.get(), POLLIN, most); }

bool Channel::hung_up(Duration within) const { return await(socket_.get(), POLLRDHUP, within); }

void Channel::finish() const { ::shutdown(socket_.get(), SHUT_WR); }

}  // namespace pmu
