#include "collectors/opener/accounts_server.h"

#include <algorithm>
#include <cerrno>

#include "collectors/opener_client/protocol.h"

namespace pmu {
namespace {

Result<void> start_watching(const wire::Request& request, const Message& message,
                            CgroupAccounts& accounts) {
  if (request.cpus.size() != 1 ||
      std::ranges::count(request.has_event, 1) != std::ssize(message.descriptors)) {
    return system_error(message.lost_descriptors ? EMFILE : EBADMSG, "take the counters of a CPU");
  }
  std::vector<int> events;
  for (auto lent = message.descriptors.begin(); const std::uint8_t has_one : request.has_event) {
    events.push_back(has_one == 1 ? lent++->get() : -1);
  }
  return accounts.watch(request.cpus.front(), request.first_counter, events);
}

/// Sends the usage in messages that stay below the limit, and gives the last reply.
wire::Reply send_bookings(const Result<Bookings>& bookings, Channel& caller) {
  constexpr std::ptrdiff_t kMostInAMessage = 4096;
  if (!bookings) return {bookings.error()};
  for (auto first = bookings->usage.begin(); first != bookings->usage.end();) {
    const auto last = first + std::min(kMostInAMessage, bookings->usage.end() - first);
    const auto sent = caller.send({wire::pack(wire::Reply{.bookings = {.usage = {first, last}}})});
    if (!sent) return {sent.error()};
    first = last;
  }
  return {.bookings = {.refused = bookings->refused}};
}

}  // namespace

void serve_accounts(Channel& caller, const AccountsOpener& open, const AccountsShape& shape) {
  const auto accounts = open(shape);
  wire::Reply reply = accounts ? wire::Reply{} : wire::Reply{accounts.error()};
  while (caller.send({wire::pack(reply)}) && accounts) {
    const auto message = caller.receive();
    const auto request = message ? wire::unpack<wire::Request>(message->bytes) : std::nullopt;
    if (!request) return;
    if (request->call == wire::Call::kWatch) {
      const auto started = start_watching(*request, *message, **accounts);
      reply = started ? wire::Reply{} : wire::Reply{started.error()};
    } else if (request->call == wire::Call::kDrain) {
      reply = send_bookings((*accounts)->drain(request->cpus), caller);
    } else {
      const auto notice = (*accounts)->notice();
      reply = notice ? wire::Reply{.notice = *notice} : wire::Reply{notice.error()};
    }
  }
}

}  // namespace pmu
