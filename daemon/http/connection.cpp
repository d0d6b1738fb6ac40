#include "daemon/http/connection.h"

#include <boost/asio/io_context.hpp>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "daemon/http/request_fields.h"
#include "daemon/http/wire_format.h"

namespace pmu {
namespace {

constexpr char kTlsHandshakeRecord = 22;
constexpr std::chrono::seconds kLingerTime{2};

}  // namespace

Connection::Connection(boost::asio::io_context& io, Accepted accepted, const HttpLimits& limits,
                       ConnectionOwner& owner)
    : owner_(owner),
      limits_(limits),
      peer_(std::move(accepted.peer)),
      transport_(io, std::move(accepted.socket), limits),
      timer_(io, Clock::time_point::max()),
      input_(limits.header_bytes) {}

Occupant Connection::occupant() const {
  const bool idle =
      phase_ == Phase::kSilent || phase_ == Phase::kReading || phase_ == Phase::kLingering;
  return {peer_, idle, safe_until_};
}

Transport::Done Connection::then(void (Connection::*step)(std::size_t)) {
  return [this, self = shared_from_this(), step](std::error_code error, std::size_t bytes) {
    if (phase_ == Phase::kClosed) return;
    if (!error) {
      (this->*step)(bytes);
      return;
    }
    if (phase_ == Phase::kHandshake) {
      spdlog::debug("TLS handshake with {} failed: {}", peer_, error.message());
    }
    close();
  };
}

void Connection::enter(Phase phase, Duration time_limit, Duration grace) {
  const Clock::time_point now = Clock::now();
  phase_ = phase;
  safe_until_ = now + grace;
  deadline_ = now + time_limit;
  // A timer that fires early sets itself again, which spares a scrape three system calls.
  if (deadline_ < timer_.expiry()) watch_deadline();
}

void Connection::watch_deadline() {
  timer_.expires_at(deadline_);
  timer_.async_wait([this, self = shared_from_this()](const boost::system::error_code& cancelled) {
    if (cancelled || phase_ == Phase::kClosed) return;
    if (Clock::now() < deadline_) {
      watch_deadline();
    } else {
      close();
    }
  });
}

void Connection::start(std::shared_ptr<const TlsContext> tls) {
  tls_ = std::move(tls);
  if (!tls_) {
    await_request(limits_.request_time, limits_.idle_grace);
    return;
  }
  enter(Phase::kSilent, limits_.request_time, limits_.idle_grace);
  transport_.peek(input_.front(), then(&Connection::on_first_byte));
}

void Connection::on_first_byte(std::size_t) {
  if (input_.front() != kTlsHandshakeRecord) {
    refuse(text_response(400, "This port speaks HTTPS, and the request was plain HTTP."));
    return;
  }
  enter(Phase::kHandshake, limits_.request_time, limits_.busy_grace);
  transport_.shake_hands(*tls_, then(&Connection::on_handshake));
}

void Connection::on_handshake(std::size_t) {
  await_request(limits_.request_time, limits_.busy_grace);
}

void Connection::await_request(Duration time_limit, Duration grace) {
  enter(Phase::kSilent, time_limit, grace);
  if (input_size_ == 0) {
    read_more();
  } else {
    on_read(0);  // The client sent this request behind the last.
  }
}

void Connection::read_more() {
  transport_.read_some(std::span{input_}.subspan(input_size_), then(&Connection::on_read));
}

void Connection::on_read(std::size_t bytes) {
  input_size_ += bytes;
  auto outcome = parse_request({input_.data(), input_size_}, input_.size());
  if (auto* refusal = std::get_if<Response>(&outcome)) {
    refuse(std::move(*refusal));
  } else if (auto* parsed = std::get_if<ParsedRequest>(&outcome)) {
    std::shift_left(input_.data(), input_.data() + input_size_,
                    static_cast<std::ptrdiff_t>(parsed->size));
    input_size_ -= parsed->size;
    keep_alive_ = parsed->request.keep_alive;
    takes_chunks_ = parsed->request.takes_chunks;
    wants_body_ = parsed->request.method != "HEAD";
    enter(Phase::kAnswering, kLongestScrapeTime + limits_.write_time, limits_.busy_grace);
    owner_.on_request(std::move(parsed->request), shared_from_this());
  } else {
    // The time limit runs from the first byte: dripping more does not extend it.
    if (phase_ == Phase::kSilent) enter(Phase::kReading, limits_.request_time, limits_.idle_grace);
    read_more();
  }
}

void Connection::refuse(Response response) {
  keep_alive_ = false;
  wants_body_ = true;
  respond(std::move(response));
}

void Connection::respond(Response response) {
  if (phase_ == Phase::kClosed) return;
  keep_alive_ &= !response.stream || takes_chunks_;
  head_ = response_head(response, owner_.site_headers(), keep_alive_, takes_chunks_);
  if (wants_body_) {
    body_ = std::move(response.body);
    stream_ = std::move(response.stream);
  }
  enter(Phase::kWriting, limits_.write_time, limits_.busy_grace);
  transport_.write(head_, body_ ? *body_ : std::string_view{}, then(&Connection::write_next_piece));
}

void Connection::write_next_piece(std::size_t) {
  if (!stream_) return on_written(0);
  std::string piece = stream_();
  if (piece.empty()) stream_ = nullptr;
  head_ = takes_chunks_ ? fmt::format("{:x}\r\n", piece.size()) : "";
  body_ = std::make_shared<const std::string>(std::move(piece) + (takes_chunks_ ? "\r\n" : ""));
  deadline_ = Clock::now() + limits_.write_time;
  transport_.write(head_, *body_, then(&Connection::write_next_piece));
}

void Connection::on_written(std::size_t) {
  body_.reset();
  if (keep_alive_) {
    await_request(limits_.idle_time, limits_.idle_grace);
    return;
  }
  // Closing with input unread sends a reset, which can destroy the response on its way.
  enter(Phase::kLingering, kLingerTime, limits_.idle_grace);
  transport_.finish_sending(then(&Connection::discard_input));
}

void Connection::discard_input(std::size_t) {
  transport_.read_some(input_, then(&Connection::discard_input));
}

void Connection::drop_if_sending(const std::string& body) {
  if (body_.get() == &body) close();
}

void Connection::retire() {
  keep_alive_ = false;
  if (phase_ != Phase::kAnswering && phase_ != Phase::kWriting) close();
}

void Connection::close() {
  if (phase_ == Phase::kClosed) return;
  const auto self = shared_from_this();
  if (std::exchange(phase_, Phase::kClosed) == Phase::kWriting) {
    transport_.reset();
  } else {
    transport_.close();
  }
  stream_ = nullptr;
  timer_.cancel();
  owner_.on_closed(*this);
}

}  // namespace pmu
