#include "collectors/opener/opener_server.h"

#include "collectors/opener_client/protocol.h"

namespace pmu {
namespace {

using wire::Call;
using wire::Reply;
using wire::Request;

Error not_served() { return {Reason::kNotSupported, "the opener was not started for this"}; }

Result<std::vector<UniqueFd>> open_descriptors(const Request& request, DescriptorOpener* opener) {
  if (opener == nullptr) return not_served();
  if (request.call == Call::kOpenPerfGroup) {
    return opener->open_perf_group(request.spec.value_or(SourceSpec{}));
  }
  auto file = opener->open_file(request.name, false);
  if (!file) return file.error();
  std::vector<UniqueFd> descriptors;
  descriptors.push_back(*std::move(file));
  return descriptors;
}

Reply count(const Request& request, direct::Engine* engine) {
  if (engine == nullptr) return {not_served()};
  switch (request.call) {
    case Call::kSurvey: {
      auto units = engine->survey(request.name);
      return units ? Reply{.units = *std::move(units)} : Reply{units.error()};
    }
    case Call::kOpen: {
      const auto group = engine->open(request.spec.value_or(SourceSpec{}));
      return group ? Reply{.group = *group} : Reply{group.error()};
    }
    case Call::kRead: {
      auto reading = engine->read(request.group);
      if (!reading) return {reading.error()};
      return {.enabled = reading->enabled.count(),
              .running = reading->running.count(),
              .values = std::move(reading->values)};
    }
    case Call::kClose:
      engine->close(request.group);
      return {};
    default:
      return {not_served()};
  }
}

Reply count_known_loop(DescriptorOpener* opener) {
  if (opener == nullptr) return {not_served()};
  const auto share = opener->count_known_loop();
  return share ? Reply{.values = {{.level = *share}}} : Reply{share.error()};
}

Message answer(const Request& request, const OpenerServices& services) {
  if (request.call == Call::kCountKnownLoop) {
    return {wire::pack(count_known_loop(services.descriptors))};
  }
  if (request.call != Call::kOpenFile && request.call != Call::kOpenPerfGroup) {
    return {wire::pack(count(request, services.engine))};
  }
  auto descriptors = open_descriptors(request, services.descriptors);
  if (!descriptors) return {wire::pack(Reply{descriptors.error()})};
  return {wire::pack(Reply{}), *std::move(descriptors)};
}

}  // namespace

void serve_requests(Channel& channel, const OpenerServices& services, Host& clock) {
  while (true) {
    const Duration due = services.engine != nullptr ? services.engine->tend() : Duration::max();
    if (due != Duration::max() && !channel.wait(due - clock.now())) continue;
    const auto message = channel.receive();
    if (!message) return;
    const auto request = wire::unpack<Request>(message->bytes);
    if (!request || !channel.send(answer(*request, services))) return;
  }
}

}  // namespace pmu
