#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pmu {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// The parts of a request that the server acts on. A header that was not sent is empty.
struct Request {
  std::string method;
  std::string target;
  std::string accept_encoding;
  std::string authorization;
  std::string scrape_timeout;
  bool keep_alive = false;
  bool has_body = false;
  bool takes_chunks = true;  ///< HTTP/1.0 does not.
};

struct Response {
  int status = 200;
  Headers headers;
  std::shared_ptr<const std::string> body;
  /// In place of a body: it gives the next piece of one, and an empty piece at the end.
  std::function<std::string()> stream;
};

/// A response of one line, which a browser shows as text whatever it holds.
inline Response text_response(int status, std::string_view line) {
  return {status,
          {{"Content-Type", "text/plain; charset=utf-8"}, {"X-Content-Type-Options", "nosniff"}},
          std::make_shared<const std::string>(std::string{line} + "\n")};
}

/// Whoever waits for the response to a request. Hold it weakly: it may be disconnected meanwhile.
class Client {
 public:
  virtual ~Client() = default;

  virtual void respond(Response response) = 0;
  /// Disconnects, if this is the body that is still going out.
  virtual void drop_if_sending(const std::string& body) = 0;
};

}  // namespace pmu
