#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "daemon/http/message.h"

namespace pmu {

struct Incomplete {};

struct ParsedRequest {
  Request request;
  std::size_t size = 0;  ///< The bytes that it took, up to the end of its headers.
};

/// Reads the request at the start of `bytes`, or gives the response that refuses it.
std::variant<Incomplete, ParsedRequest, Response> parse_request(std::string_view bytes,
                                                                std::size_t size_limit);

/// All that comes before the body. `site_headers` replace the response's own of the same name.
/// A stream that is not sent `in_chunks` ends with the connection.
std::string response_head(const Response& response, const Headers& site_headers, bool keep_alive,
                          bool in_chunks = false);

}  // namespace pmu
