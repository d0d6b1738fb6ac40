#include "daemon/http/wire_format.h"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>

namespace pmu {
namespace {

namespace http = boost::beast::http;

/// Repeated lines are one list (RFC 9110, section 5.3).
std::string header(const http::fields& fields, const char* name) {
  std::string joined;
  for (auto [line, end] = fields.equal_range(name); line != end; ++line) {
    if (!joined.empty()) joined += ',';
    joined.append(line->value().data(), line->value().size());
  }
  return joined;
}

Response too_large(std::string_view bytes, std::size_t size_limit) {
  const bool target_is_whole = bytes.find('\n') != std::string_view::npos;
  return text_response(
      target_is_whole ? 431 : 414,
      fmt::format("A request's line and headers may take {} bytes at most.", size_limit));
}

}  // namespace

std::variant<Incomplete, ParsedRequest, Response> parse_request(std::string_view bytes,
                                                                std::size_t size_limit) {
  bytes = bytes.substr(0, size_limit);
  // Empty lines may come before a request (RFC 9112, section 2.2).
  const std::size_t start = std::min(bytes.find_first_not_of("\r\n"), bytes.size());

  http::request_parser<http::empty_body> parser;
  parser.header_limit(std::numeric_limits<std::uint32_t>::max());
  parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // No body is ever read.
  boost::system::error_code error;
  const std::size_t size =
      parser.put(boost::asio::buffer(bytes.data() + start, bytes.size() - start), error);
  if (error == http::error::need_more) {
    if (bytes.size() == size_limit) return too_large(bytes, size_limit);
    return Incomplete{};
  }
  if (error) return text_response(400, fmt::format("Not an HTTP/1 request: {}.", error.message()));

  const auto& message = parser.get();
  const bool has_body = !parser.is_done() || message.count(http::field::transfer_encoding) > 0;
  return ParsedRequest{{.method = std::string{message.method_string()},
                        .target = std::string{message.target()},
                        .accept_encoding = header(message, "Accept-Encoding"),
                        .authorization = header(message, "Authorization"),
                        .scrape_timeout = header(message, "X-Prometheus-Scrape-Timeout-Seconds"),
                        .keep_alive = parser.keep_alive() && !has_body,
                        .has_body = has_body,
                        .takes_chunks = message.version() > 10},
                       start + size};
}

std::string response_head(const Response& response, const Headers& site_headers, bool keep_alive,
                          bool in_chunks) {
  const auto phrase = http::obsolete_reason(http::int_to_status(response.status));
  const std::string length = response.body
                                 ? fmt::format("Content-Length: {}\r\n", response.body->size())
                             : in_chunks ? "Transfer-Encoding: chunked\r\n"
                                         : "";
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}Connection: {}\r\n", response.status,
                                 std::string_view{phrase.data(), phrase.size()}, length,
                                 keep_alive ? "keep-alive" : "close");
  const auto add = [&head](const std::string& name, const std::string& value) {
    fmt::format_to(std::back_inserter(head), "{}: {}\r\n", name, value);
  };
  for (const auto& [name, value] : response.headers) {
    const auto replacement = std::ranges::find(site_headers, name, &Headers::value_type::first);
    if (replacement == site_headers.end()) add(name, value);
  }
  for (const auto& [name, value] : site_headers) add(name, value);
  return head + "\r\n";
}

}  // namespace pmu
