#pragma once

#include <boost/asio/steady_timer.hpp>

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "daemon/http/eviction.h"
#include "daemon/http/http_limits.h"
#include "daemon/http/listen.h"
#include "daemon/http/message.h"
#include "daemon/http/transport.h"

namespace pmu {

class Connection;

/// The server, as a connection sees it. A closed connection never calls it again.
class ConnectionOwner {
 public:
  virtual ~ConnectionOwner() = default;

  virtual void on_request(Request request, const std::shared_ptr<Connection>& connection) = 0;
  virtual void on_closed(const Connection& connection) = 0;
  virtual const Headers& site_headers() const = 0;
};

/// One client's requests and responses, in turn, each step under its time limit.
class Connection : public Client, public std::enable_shared_from_this<Connection> {
 public:
  Connection(boost::asio::io_context& io, Accepted accepted, const HttpLimits& limits,
             ConnectionOwner& owner);

  /// `tls` is null for plain HTTP.
  void start(std::shared_ptr<const TlsContext> tls);
  void respond(Response response) override;
  void drop_if_sending(const std::string& body) override;
  /// Takes no further request, but finishes the one in hand.
  void retire();
  void close();

  const std::string& peer() const { return peer_; }
  Occupant occupant() const;

 private:
  using Clock = std::chrono::steady_clock;
  enum class Phase { kSilent, kHandshake, kReading, kAnswering, kWriting, kLingering, kClosed };

  /// A callback that keeps the connection alive, closes it on an error, and else takes `step`.
  Transport::Done then(void (Connection::*step)(std::size_t bytes));
  void enter(Phase phase, Duration time_limit, Duration grace);
  void watch_deadline();

  void on_first_byte(std::size_t);
  void on_handshake(std::size_t);
  void await_request(Duration time_limit, Duration grace);
  void read_more();
  void on_read(std::size_t bytes);
  void refuse(Response response);
  void write_next_piece(std::size_t);
  void on_written(std::size_t);
  void discard_input(std::size_t);

  ConnectionOwner& owner_;
  HttpLimits limits_;
  std::string peer_;
  std::shared_ptr<const TlsContext> tls_;
  Transport transport_;

  Phase phase_ = Phase::kSilent;
  Clock::time_point deadline_;
  Clock::time_point safe_until_;
  boost::asio::steady_timer timer_;

  std::vector<char> input_;
  std::size_t input_size_ = 0;
  bool keep_alive_ = false;
  bool wants_body_ = true;
  bool takes_chunks_ = true;
  std::string head_;
  std::function<std::string()> stream_;
  std::shared_ptr<const std::string> body_;
};

}  // namespace pmu
