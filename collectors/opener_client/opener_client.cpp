#include "collectors/opener_client/opener_client.h"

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
  std::vector<UniqueFd> none;
  return receive_reply(channels_.registers, none);
}

Result<wire::Reply> OpenerClient::call_descriptors(const wire::Request& request,
                                                   std::vector<UniqueFd>& descriptors) {
  auto reply_ends = Channel::make_pair();
  if (!reply_ends) return reply_ends.error();
  {
    Message message{wire::pack(request)};
    message.descriptors.push_back(std::move(reply_ends->second).release());
    const std::scoped_lock lock{descriptors_mutex_};
    if (auto sent = channels_.descriptors.send(message); !sent) return no_answer(sent.error());
  }
  return receive_reply(reply_ends->first, descriptors);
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
