#include "collectors/opener_client/opener_client.h"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "collectors/opener_client/lent_files.h"
#include "collectors/opener_client/protocol.h"

namespace pmu {
namespace {

using wire::Call;

Error no_answer(const Error& cause) {
  return {Reason::kReadFailed, "the opener does not answer: " + cause.message,
          "restart pmu-exporter"};
}

Result<wire::Reply> receive_reply(Channel& channel, std::vector<UniqueFd>& descriptors) {
  auto message = channel.receive();
  if (!message) return no_answer(message.error());
  auto reply = wire::unpack<wire::Reply>(message->bytes);
  if (!reply) return system_error(EBADMSG, "read the opener's reply");
  if (reply->error) return *reply->error;
  if (message->lost_descriptors) return system_error(EMFILE, "take descriptors from the opener");
  descriptors = std::move(message->descriptors);
  return *std::move(reply);
}

Result<wire::Reply> receive_reply(Channel& channel) {
  std::vector<UniqueFd> none;
  return receive_reply(channel, none);
}

/// The opener unloads the program when this socket closes, whatever closes it.
class RemoteAccounts final : public CgroupAccounts {
 public:
  explicit RemoteAccounts(Channel channel) : channel_(std::move(channel)) {}

  Result<void> watch(CpuId cpu, std::uint32_t first_counter,
                     const std::vector<int>& events) override {
    wire::Request request{.call = Call::kWatch, .cpus = {cpu}, .first_counter = first_counter};
    std::vector<UniqueFd> copies;
    for (const int event : events) {
      request.has_event.push_back(event >= 0 ? 1 : 0);
      if (event >= 0 && !copies.emplace_back(::fcntl(event, F_DUPFD_CLOEXEC, 0))) {
        return system_error(errno, "lend a counter to the opener");
      }
    }
    const auto reply = call(request, std::move(copies));
    return reply ? Result<void>{} : reply.error();
  }

  Result<Bookings> drain(const std::vector<CpuId>& cpus) override {
    Bookings all;
    for (auto reply = call({.call = Call::kDrain, .cpus = cpus});;
         reply = receive_reply(channel_)) {
      if (!reply) return reply.error();
      all.refused = reply->bookings.refused;
      if (reply->bookings.usage.empty()) return all;
      std::ranges::move(reply->bookings.usage, std::back_inserter(all.usage));
    }
  }

  Result<Notice> notice() override {
    const auto reply = call({.call = Call::kNotice});
    if (!reply) return reply.error();
    return reply->notice;
  }

 private:
  Result<wire::Reply> call(const wire::Request& request, std::vector<UniqueFd> descriptors = {}) {
    const auto sent = channel_.send({wire::pack(request), std::move(descriptors)});
    return sent ? receive_reply(channel_) : no_answer(sent.error());
  }

  Channel channel_;
};

}  // namespace

Result<std::pair<OpenerChannels, OpenerChannels>> OpenerChannels::make_pair() {
  auto registers = Channel::make_pair();
  if (!registers) return registers.error();
  auto descriptors = Channel::make_pair();
  if (!descriptors) return descriptors.error();
  return std::pair{OpenerChannels{std::move(registers->first), std::move(descriptors->first)},
                   OpenerChannels{std::move(registers->second), std::move(descriptors->second)}};
}

OpenerClient::OpenerClient(OpenerChannels channels, std::string sysfs, Privileges privileges)
    : channels_(std::move(channels)), sysfs_(std::move(sysfs)), privileges_(privileges) {}

Result<wire::Reply> OpenerClient::call_registers(const wire::Request& request) {
  const std::scoped_lock lock{registers_mutex_};
  if (auto sent = channels_.registers.send({wire::pack(request)}); !sent) {
    return no_answer(sent.error());
  }
  return receive_reply(channels_.registers);
}

Result<Channel> OpenerClient::send_apart(const wire::Request& request) {
  auto reply_ends = Channel::make_pair();
  if (!reply_ends) return reply_ends.error();
  Message message{wire::pack(request)};
  message.descriptors.push_back(std::move(reply_ends->second).release());
  const std::scoped_lock lock{descriptors_mutex_};
  if (auto sent = channels_.descriptors.send(message); !sent) return no_answer(sent.error());
  return std::move(reply_ends->first);
}

Result<wire::Reply> OpenerClient::call_descriptors(const wire::Request& request,
                                                   std::vector<UniqueFd>& descriptors) {
  auto channel = send_apart(request);
  if (!channel) return channel.error();
  return receive_reply(*channel, descriptors);
}

Result<std::unique_ptr<CgroupAccounts>> OpenerClient::open_accounts(const AccountsShape& shape) {
  auto channel = send_apart({.call = Call::kOpenAccounts, .accounts = shape});
  if (!channel) return channel.error();
  if (const auto reply = receive_reply(*channel); !reply) return reply.error();
  return std::make_unique<RemoteAccounts>(*std::move(channel));
}

Result<UniqueFd> OpenerClient::open_file(const std::string& path, bool for_writing) {
  auto file = LocalOpener{}.open_file(path, for_writing);
  const bool denied = !file && file.error().reason == Reason::kPermissionDenied;
  if (!denied || for_writing || !is_lent_file(sysfs_, path)) return file;
  std::vector<UniqueFd> descriptors;
  const auto reply = call_descriptors({.call = Call::kOpenFile, .name = path}, descriptors);
  if (!reply) return reply.error();
  return std::move(descriptors.at(0));
}

Result<std::vector<UniqueFd>> OpenerClient::open_perf_group(const PerfGroupSpec& spec) {
  std::vector<UniqueFd> descriptors;
  const auto reply = call_descriptors({.call = Call::kOpenPerfGroup, .perf = spec}, descriptors);
  if (!reply) return reply.error();
  return descriptors;
}

Result<double> OpenerClient::count_known_loop() {
  std::vector<UniqueFd> none;
  const auto reply = call_descriptors({.call = Call::kCountKnownLoop}, none);
  if (!reply) return reply.error();
  return reply->values.at(0).level;
}

Result<std::vector<direct::FoundUnit>> OpenerClient::survey(const std::string& map) {
  auto reply = call_registers({.call = Call::kSurvey, .name = map});
  if (!reply) return reply.error();
  return std::move(reply->units);
}

Result<direct::GroupId> OpenerClient::open(const direct::GroupSpec& spec) {
  const auto reply = call_registers({.call = Call::kOpen, .registers = spec});
  if (!reply) return reply.error();
  return reply->group;
}

Result<Reading> OpenerClient::read(direct::GroupId group) {
  auto reply = call_registers({.call = Call::kRead, .group = group});
  if (!reply) return reply.error();
  return Reading{Duration{reply->enabled}, Duration{reply->running}, std::move(reply->values)};
}

// It waits for the reply: whoever yields must know that the counters are free.
void OpenerClient::close(direct::GroupId group) {
  (void)call_registers({.call = Call::kClose, .group = group});
}

}  // namespace pmu
