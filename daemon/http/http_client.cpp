#include "daemon/http/http_client.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <limits>

#include "collectors/base/text.h"
#include "daemon/http/request_fields.h"

namespace pmu {
namespace {

std::string base64_of(std::string_view bytes) {
  const std::vector<unsigned char> plain{bytes.begin(), bytes.end()};
  std::vector<unsigned char> coded(plain.size() / 3 * 4 + 5);
  const int size = ::EVP_EncodeBlock(coded.data(), plain.data(), static_cast<int>(plain.size()));
  return {coded.begin(), coded.begin() + size};
}

/// One request on a connection of its own.
class Exchange {
 public:
  Exchange(const DaemonUrl& url, Duration patience) : url_(url), patience_(patience) {
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  Result<void> send(const std::string& route) {
    boost::system::error_code error;
    const auto addresses = boost::asio::ip::tcp::resolver{io_}.resolve(url_.host, url_.port, error);
    if (!error)
      error = await([&](auto done) { async_connect(tls_.next_layer(), addresses, done); });
    if (!error && url_.uses_tls) {
      ::SSL_CTX_set_default_verify_paths(context_.native_handle());
      ::SSL_ctrl(tls_.native_handle(), SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                 std::string{url_.host}.data());
      tls_.set_verify_mode(boost::asio::ssl::verify_peer);
      tls_.set_verify_callback(boost::asio::ssl::host_name_verification{url_.host});
      error = await(
          [&](auto done) { tls_.async_handshake(boost::asio::ssl::stream_base::client, done); });
    }
    const std::string origin = url_.text();
    const std::string request = fmt::format(
        "GET {}{} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n{}\r\n", url_.prefix, route,
        split(origin, '/').at(2),
        url_.credentials.empty() ? ""
                                 : "Authorization: Basic " + base64_of(url_.credentials) + "\r\n");
    if (!error)
      error = on_stream([&](auto& stream, auto done) {
        async_write(stream, boost::asio::buffer(request), done);
      });
    return error ? failure(error) : Result<void>{};
  }

  /// The headers are known after the first call.
  Result<std::string_view> read_piece() {
    auto& body = parser_.get().body();
    body.data = piece_.data();
    body.size = piece_.size();
    const auto error = on_stream([&](auto& stream, auto done) {
      boost::beast::http::async_read(stream, buffer_, parser_, done);
    });
    if (error && error != boost::beast::http::error::need_buffer) return failure(error);
    return std::string_view{piece_.data(), piece_.size() - body.size};
  }

  const auto& response() const { return parser_.get(); }
  bool is_done() const { return parser_.is_done(); }

 private:
  /// Asio's blocking calls have no time limit, so each step is asynchronous, and is waited for.
  template <typename Start>
  boost::system::error_code await(const Start& start) {
    outcome_ = boost::asio::error::timed_out;
    start([this](boost::system::error_code error, const auto&... /*rest*/) { outcome_ = error; });
    io_.restart();
    io_.run_for(patience_);
    return outcome_;
  }

  template <typename Start>
  boost::system::error_code on_stream(const Start& start) {
    return await(
        [&](auto done) { url_.uses_tls ? start(tls_, done) : start(tls_.next_layer(), done); });
  }

  Error failure(boost::system::error_code error) const {
    const bool is_tls = error.category() == boost::asio::error::get_ssl_category();
    return {
        Reason::kReadFailed, fmt::format("{}: {}", url_.text(), error.message()),
        is_tls ? "if its certificate is from your own authority, name that in SSL_CERT_FILE" : "",
        is_tls ? 0 : error.value()};
  }

  const DaemonUrl& url_;
  Duration patience_;
  boost::asio::io_context io_{1};
  boost::asio::ssl::context context_{boost::asio::ssl::context::tls_client};
  boost::asio::ssl::stream<boost::asio::ip::tcp::socket> tls_{io_, context_};
  boost::beast::flat_buffer buffer_;
  boost::beast::http::response_parser<boost::beast::http::buffer_body> parser_;
  std::array<char, 16 << 10> piece_{};
  boost::system::error_code outcome_;
};

}  // namespace

Result<Headers> http_get(const DaemonUrl& url, const std::string& route, Duration patience,
                         const std::function<Result<void>(std::string_view)>& take) {
  Exchange exchange{url, patience};
  if (auto sent = exchange.send(route); !sent) return sent.error();
  do {
    const auto piece = exchange.read_piece();
    if (!piece) return piece.error();
    const auto& response = exchange.response();
    const unsigned status = response.result_int();
    if (status != 200) {
      const bool is_ours = response["Content-Type"].starts_with("text/plain");
      return Error{
          Reason::kInvalid,
          printable(fmt::format("{} answers {}{}{}", url.text(), status, is_ours ? ": " : "",
                                is_ours ? trim(piece->substr(0, 2048)) : "")),
          status == 401 ? "give them in the URL, as user:password@node" : ""};
    }
    if (response["Content-Type"].starts_with("text/html"))
      return invalid(
          url.text() +
          " answers with a web page, such as a proxy's sign-in, and not as pmu-exporter");
    if (auto taken = take(*piece); !taken) return taken.error();
  } while (!exchange.is_done());

  Headers headers;
  for (const auto& field : exchange.response())
    headers.emplace_back(field.name_string(), field.value());
  return headers;
}

}  // namespace pmu
