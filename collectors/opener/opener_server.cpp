#include "collectors/opener/opener_server.h"

#include <cerrno>
#include <future>
#include <list>

#include "collectors/opener/accounts_server.h"
#include "collectors/opener_client/protocol.h"

namespace pmu {
namespace {

using wire::Call;
using wire::Reply;
using wire::Request;

/// Each collector makes one call at a time, beside its accounts, so only a faulty client comes near
/// this.
constexpr std::size_t kMostCallsAtOnce = 256;

Error not_served() { return {Reason::kNotSupported, "the opener was not started for this"}; }

Message answer_with_descriptors(const Request& request, DescriptorOpener& opener) {
  switch (request.call) {
    case Call::kOpenPerfGroup: {
      auto group = opener.open_perf_group(request.perf);
      if (!group) return {wire::pack(Reply{group.error()})};
      return {wire::pack(Reply{}), *std::move(group)};
    }
    case Call::kOpenFile: {
      auto file = opener.open_file(request.name, false);
      if (!file) return {wire::pack(Reply{file.error()})};
      Message message{wire::pack(Reply{})};
      message.descriptors.push_back(*std::move(file));
      return message;
    }
    case Call::kCountKnownLoop: {
      const auto share = opener.count_known_loop();
      return {wire::pack(share ? Reply{.values = {{.level = *share}}} : Reply{share.error()})};
    }
    default:
      return {wire::pack(Reply{not_served()})};
  }
}

Reply answer_with_registers(const Request& request, direct::Engine* engine) {
  if (engine == nullptr) return {not_served()};
  switch (request.call) {
    case Call::kSurvey: {
      auto units = engine->survey(request.name);
      return units ? Reply{.units = *std::move(units)} : Reply{units.error()};
    }
    case Call::kOpen: {
      const auto group = engine->open(request.registers);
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

}  // namespace

void serve_registers(Channel& channel, direct::Engine* engine, Host& clock) {
  while (true) {
    const Duration due = engine != nullptr ? engine->tend() : Duration::max();
    if (due != Duration::max() && !channel.wait(due - clock.now())) continue;
    const auto message = channel.receive();
    if (!message) return;
    const auto request = wire::unpack<Request>(message->bytes);
    if (!request || !channel.send({wire::pack(answer_with_registers(*request, engine))})) return;
  }
}

void serve_descriptors(Channel& channel, DescriptorOpener& opener, const AccountsOpener& accounts) {
  std::list<std::future<void>> calls;
  while (auto message = channel.receive()) {
    // A request that is dropped closes its reply socket, which tells the caller.
    auto request = wire::unpack<Request>(message->bytes);
    if (!request || message->descriptors.size() != 1) continue;
    Channel caller{std::move(message->descriptors.front())};
    calls.remove_if(
        [](auto& call) { return call.wait_for(Duration{}) == std::future_status::ready; });
    if (calls.size() >= kMostCallsAtOnce) {
      (void)caller.send({wire::pack(Reply{system_error(EBUSY, "call the opener")})});
      continue;
    }
    calls.push_back(std::async(
        [&opener, &accounts, asked = *std::move(request), caller = std::move(caller)]() mutable {
          Channel own = std::move(caller);  // It closes now, and not only with the future.
          if (asked.call == Call::kOpenAccounts && accounts)
            return serve_accounts(own, accounts, asked.accounts);
          (void)own.send(answer_with_descriptors(asked, opener));
        }));
    // The call is deferred when the system has no thread to spare, and then it is dropped.
    if (calls.back().wait_for(Duration{}) == std::future_status::deferred) calls.pop_back();
  }
}

}  // namespace pmu
