#include "collectors/opener_client/opener_client.h"

#include <cerrno>

#include "collectors/opener_client/lent_files.h"
#include "collectors/opener_client/protocol.h"

namespace pmu {

using wire::Call;

OpenerClient::OpenerClient(Channel channel, std::string sysfs, Privileges privileges)
    : channel_(std::move(channel)), sysfs_(std::move(sysfs)), privileges_(privileges) {}

Result<Message> OpenerClient::exchange(const Message& request) {
  const std::scoped_lock lock{mutex_};
  if (auto sent = channel_.send(request); !sent) return sent.error();
  return channel_.receive();
}

Result<wire::Reply> OpenerClient::call(const wire::Request& request,
                                       std::vector<UniqueFd>* descriptors) {
  auto message = exchange({wire::pack(request)});
  if (!message) {
    return Error{Reason::kReadFailed, "the opener does not answer: " + message.error().message,
                 "restart pmu-exporter"};
  }
  auto reply = wire::unpack<wire::Reply>(message->bytes);
  if (!reply) return system_error(EBADMSG, "read the opener's reply");
  if (reply->error) return *reply->error;
  if (message->lost_descriptors) return system_error(EMFILE, "take descriptors from the opener");
  if (descriptors != nullptr) *descriptors = std::move(message->descriptors);
  return *std::move(reply);
}

Result<UniqueFd> OpenerClient::open_file(const std::string& path, bool for_writing) {
  auto file = LocalOpener{}.open_file(path, for_writing);
  const bool denied = !file && file.error().reason == Reason::kPermissionDenied;
  if (!denied || for_writing || !is_lent_file(sysfs_, path)) return file;
  std::vector<UniqueFd> descriptors;
  const auto reply = call({.call = Call::kOpenFile, .name = path}, &descriptors);
  if (!reply) return reply.error();
  return std::move(descriptors.at(0));
}

Result<std::vector<UniqueFd>> OpenerClient::open_perf_group(const SourceSpec& spec) {
  std::vector<UniqueFd> descriptors;
  const auto reply = call({.call = Call::kOpenPerfGroup, .spec = spec}, &descriptors);
  if (!reply) return reply.error();
  return descriptors;
}

Result<double> OpenerClient::count_known_loop() {
  const auto reply = call({.call = Call::kCountKnownLoop});
  if (!reply) return reply.error();
  return reply->values.at(0).level;
}

Result<std::vector<direct::FoundUnit>> OpenerClient::survey(const std::string& map) {
  auto reply = call({.call = Call::kSurvey, .name = map});
  if (!reply) return reply.error();
  return std::move(reply->units);
}

Result<direct::GroupId> OpenerClient::open(const SourceSpec& spec) {
  const auto reply = call({.call = Call::kOpen, .spec = spec});
  if (!reply) return reply.error();
  return reply->group;
}

Result<Reading> OpenerClient::read(direct::GroupId group) {
  auto reply = call({.call = Call::kRead, .group = group});
  if (!reply) return reply.error();
  return Reading{Duration{reply->enabled}, Duration{reply->running}, std::move(reply->values)};
}

// It waits for the reply: whoever yields must know that the counters are free.
void OpenerClient::close(direct::GroupId group) {
  (void)call({.call = Call::kClose, .group = group});
}

}  // namespace pmu
