#include "daemon/http/web_config.h"

#include <gmock/gmock.h>

#include "collectors/base/text.h"
#include "tests/http/credentials.h"
#include "tests/http/test_server.h"

namespace pmu::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string with_line_ends(const std::string& text, const std::string& line_end) {
  std::string changed;
  for (const char letter : text) changed += letter == '\n' ? line_end : std::string{letter};
  return changed;
}

class WebConfig : public testing::Test {
 protected:
  WebConfig() {
    folder.write("a.crt", host.certificate);
    folder.write("a.key", host.key);
  }
  /// Empty if the file is accepted.
  std::string complaint(const std::string& text) const {
    const auto status = check_http_settings({.web_config_file = folder.write("web.yml", text)});
    return status ? "" : describe(status.error());
  }

  const std::string tls = "tls_server_config:\n  cert_file: a.crt\n  key_file: a.key\n";
  const Identity authority = make_authority("ours");
  const Identity host = issue(authority, "IP:127.0.0.1");
  ScratchFolder folder;
};

TEST_F(WebConfig, WhatIsHarmlessToIgnoreLoadsWithAWarning) {
  for (const std::string& text :
       {std::string{"http_server_config: {http2: true}"}, tls + "  min_version: TLS10",
        tls + "  cert: other",
        tls + "  client_auth_type: RequireClientCert\n  client_ca_file: a.crt"}) {
    const auto config = load_web_config(folder.write("web.yml", text));
    ASSERT_TRUE(config) << config.error().message;
    EXPECT_EQ(config->warnings.size(), 1) << text;
  }
  EXPECT_THAT(complaint(tls + "  max_version: TLS11"), HasSubstr("TLS12"));
}

TEST_F(WebConfig, TheRateLimitHoldsForAllRoutesTogether) {
  TestServer server{{.web_config = "rate_limit: {interval: 1h, burst: 2}"}};
  EXPECT_EQ(server.get("/metrics").status, 200);
  EXPECT_EQ(server.get("/-/healthy").status, 200);
  EXPECT_EQ(server.get("/metrics").status, 429);
}

TEST(RateLimit, RefillsByOneEachIntervalAndNoFurtherThanTheBurst) {
  const RateLimit limit{std::chrono::seconds{2}, 2};
  Duration owed{};
  std::string answers;
  for (const int second : {10, 10, 10, 11, 12, 12, 100, 100, 100})
    answers += limit.admits(std::chrono::seconds{second}, owed) ? 'y' : 'n';
  EXPECT_EQ(answers, "yynnynyyn");
}

TEST_F(WebConfig, EmptyPartsAskForNothing) {
  for (const char* text : {"", "# later\n", "---\n", "tls_server_config:\nbasic_auth_users: {}\n",
                           "tls_server_config: {}\nhttp_server_config: {http2: false}\n"}) {
    EXPECT_EQ(TestServer{{.web_config = text}}.get("/").status, 200) << text;
  }
}

TEST_F(WebConfig, FilesSavedOnWindowsAndPemInPlaceWork) {
  const std::string text = "tls_server_config:\n  cert_file: a.crt\n  key: |\n    " +
                           with_line_ends(host.key, "\n    ") + "\n";
  const auto windows = [](const std::string& unix_text) {
    return "\xef\xbb\xbf" + with_line_ends(unix_text, "\r\n");
  };
  const TestServer server{
      {.web_config = windows(text), .files = {{"a.crt", windows(host.certificate)}}}};
  EXPECT_EQ(server.status_over({authority.certificate}), 200);
}

TEST_F(WebConfig, OneFileMayHoldTheKeyAndTheChain) {
  folder.write("all.pem", host.key + host.certificate + authority.certificate);
  EXPECT_EQ(
      complaint("tls_server_config: {cert_file: all.pem, key_file: " + folder.path() + "/all.pem}"),
      "");
}

TEST_F(WebConfig, HeadersGoOnEveryResponse) {
  const TestServer server{{.web_config = R"(
http_server_config:
  headers:
    Strict-Transport-Security: max-age=31536000
    X-Frame-Options: DENY
    X-Content-Type-Options: nosniff
)"}};
  for (const char* target : {"/metrics", "/none", "/not http"}) {
    Reply reply = server.get(target);
    EXPECT_EQ(reply.headers["strict-transport-security"], "max-age=31536000");
    EXPECT_EQ(reply.headers["x-frame-options"], "deny");
    EXPECT_EQ(reply.headers["x-content-type-options"], "nosniff");
  }
}

TEST_F(WebConfig, EachMistakeIsRefusedWithItsLineAndCause) {
  folder.write("locked.key", with_passphrase(host.key));
  folder.write("cut.crt", host.certificate + authority.certificate.substr(0, 200));
  folder.write("empty.crt", "");
  const std::string verify = "  client_auth_type: RequireAndVerifyClientCert\n";
  const std::string headers = "http_server_config:\n  headers:\n    ";
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"basic_auth_user: {}", 1, "did you mean 'basic_auth_users'?"},
      {"rate_limit: {brust: 3}", 1, "did you mean 'burst'?"},
      {headers + "Content-Length: 0", 3, "unknown key"},
      {headers + "X-Frame-Options: allow", 3, "deny, sameorigin"},
      {headers + R"(X-XSS-Protection: "1\r\nSet-Cookie: a")", 3, "one line"},
      {"tls_server_config:\n  cert_file: a.crt", 1, "needs key_file"},
      {"tls_server_config:\n  min_version: TLS13", 1, "needs cert_file"},
      {"tls_server_config:\n  cert_file: none.crt", 2, "none.crt: No such file"},
      {"tls_server_config:\n  cert_file: empty.crt", 2, "is empty"},
      {"tls_server_config:\n  cert_file: /dev/zero", 2, "larger than the limit"},
      {"tls_server_config:\n  cert_file: a.key\n  key_file: a.crt", 2, "holds no certificate"},
      {"tls_server_config:\n  cert_file: cut.crt\n  key_file: a.key", 2, "damaged certificate"},
      {"tls_server_config:\n  cert_file: a.crt\n  key_file: a.crt", 3, "holds no private key"},
      {"tls_server_config:\n  cert_file: a.crt\n  key_file: locked.key", 3, "passphrase"},
      {tls + "  min_version: SSL3", 4, "TLS12, TLS13"},
      {tls + "  min_version: TLS13\n  max_version: TLS12", 5, "below min_version"},
      {tls + "  cipher_suites: [AES128-SHA]", 4, "unknown cipher suite"},
      {tls + "  cipher_suites: [TLS_ECDHE_ECDSA_WITH_NULL_SHA]", 4, "unknown cipher suite"},
      {tls + "  curve_preferences: [P256]", 4, "CurveP256"},
      {tls + "  client_auth_type: Require", 4, "RequireAndVerifyClientCert"},
      {tls + verify, 4, "needs client_ca_file"},
      {tls + "  client_ca_file: a.crt", 1, "would not be used"},
      {tls + "  client_allowed_sans: [a]", 4, "needs client_auth_type"},
      {tls + verify + "  client_ca_file: a.crt\n  client_allowed_sans: []", 6, "lists no name"},
      {"basic_auth_users:\n  alice:", 2, "bcrypt hash"},
      {"basic_auth_users:\n  alice: $2y$31$" + std::string(53, 'a'), 2, "from 4 to 17"},
  };
  for (const auto& [text, line, cause] : cases) {
    EXPECT_THAT(complaint(text), testing::AllOf(HasSubstr("web.yml:" + std::to_string(line) + ": "),
                                                HasSubstr(cause)))
        << text;
  }
}

TEST_F(WebConfig, NoComplaintQuotesASecret) {
  const std::string hash = bcrypt("x");
  const std::vector<std::string> texts = {
      "alice:SECRET",
      "basic_auth_users: SECRET",
      "basic_auth_users:\n  alice:SECRET",
      "basic_auth_users:\n  alice: SECRET",
      "basic_auth_users:\n  alice: [SECRET]",
      "basic_auth_users:\n  - alice: SECRET",
      "basic_auth_users:\n  alice: *SECRET",
      "basic_auth_users:\n  alice: !SECRET",
      "basic_auth_users:\n  alice: \"SECRET",
      "basic_auth_users:\n  alice: " + hash + "SECRET",
      "basic_auth_users: {alice:SECRET}",
      "basic_auth_users:\nalice: SECRET",
      "tls_server_config: SECRET",
      "tls_server_config: {cert_file: a.crt, key: SECRET}",
      "tls_server_config: {cert_file: a.crt, key_file: '-----BEGIN PRIVATE KEY----- SECRET'}",
      "-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----\n",
  };
  for (const std::string& text : texts) {
    EXPECT_THAT(complaint(text), testing::AllOf(HasSubstr("web.yml:"), Not(HasSubstr("SECRET")),
                                                Not(HasSubstr(hash))))
        << text;
  }
}

}  // namespace
}  // namespace pmu::test
