#include <gmock/gmock.h>
#include <openssl/tls1.h>

#include "tests/http/credentials.h"
#include "tests/http/test_server.h"

namespace pmu::test {
namespace {

using testing::HasSubstr;

constexpr std::array kRoutes = {"/metrics", "/", "/-/healthy", "/-/ready", "/none"};

class Tls : public testing::Test {
 protected:
  static std::string config(const std::string& more = "") {
    return "tls_server_config:\n  cert_file: tls/server.crt\n  key_file: tls/server.key\n" + more;
  }
  static std::string verifying(const std::string& type = "RequireAndVerifyClientCert") {
    return "  client_auth_type: " + type + "\n  client_ca_file: ca.crt\n";
  }
  ServerOptions options(const std::string& more = "") const {
    return {.web_config = config(more),
            .files = {{"tls/server.crt", host.certificate},
                      {"tls/server.key", host.key},
                      {"ca.crt", authority.certificate}}};
  }
  ClientTls as(const Identity& identity = {}) const { return {authority.certificate, identity}; }

  const Identity authority = make_authority("ours");
  const Identity other_authority = make_authority("theirs");
  const Identity host = issue(authority, "IP:127.0.0.1");
  const Identity member = issue(authority, "DNS:prometheus.test");
  const Identity stranger = issue(other_authority, "DNS:prometheus.test");
};

TEST_F(Tls, ServesLargePagesOnAKeptConnection) {
  ServerOptions large = options();
  large.series = 5000;
  const TestServer server{large};
  TestClient client = server.connect();
  ASSERT_TRUE(client.start_tls(as()));
  EXPECT_THAT(client.get("/metrics").body, testing::EndsWith("id=\"4999\"} 1\n"));
  EXPECT_THAT(client.get("/metrics", "Connection: close\r\n").body, testing::EndsWith("} 2\n"));
  EXPECT_TRUE(client.sees_close());
}

TEST_F(Tls, PlainHttpIsToldWhatIsWrong) {
  const TestServer server{options()};
  for (const char* route : kRoutes) {
    const Reply reply = server.get(route);
    EXPECT_EQ(reply.status, 400);
    EXPECT_THAT(reply.body, HasSubstr("HTTPS"));
  }
  EXPECT_EQ(server.status_over(as()), 200);
}

TEST_F(Tls, AScrapeSucceedsBesideUnfinishedHandshakes) {
  ServerOptions patient = options();
  patient.limits.request_time = std::chrono::hours{1};
  const TestServer server{patient};
  std::vector<TestClient> crowd;
  for (int i = 0; i < 200; ++i)
    crowd.emplace_back(server.connect()).send(i < 100 ? "" : "\x16\x03");
  EXPECT_EQ(server.status_over(as()), 200);
}

TEST_F(Tls, AnOversizedRequestStillGetsItsAnswer) {
  const TestServer server{options()};
  EXPECT_EQ(server.status_over(as(), "/" + std::string(1 << 20, 'a')), 414);
}

TEST_F(Tls, WithoutAGoodClientCertificateEveryRouteIsRefused) {
  const TestServer server{options(verifying())};
  for (const int version : {TLS1_2_VERSION, TLS1_3_VERSION}) {
    EXPECT_EQ(server.status_over({authority.certificate, member, version}), 200);
    for (const Identity& bad : {Identity{}, stranger, issue(authority, "DNS:expired.test", -60)}) {
      for (const char* route : kRoutes) {
        EXPECT_EQ(server.status_over({authority.certificate, bad, version}, route), 0) << route;
      }
    }
  }
}

TEST_F(Tls, EachClientAuthTypeMeansWhatItDoesInGo) {
  // The statuses for no certificate, a stranger's and a member's.
  const std::map<std::string, std::array<int, 3>> expected = {
      {"  client_auth_type: NoClientCert\n", {200, 200, 200}},
      {"  client_auth_type: RequestClientCert\n", {200, 200, 200}},
      {"  client_auth_type: RequireAnyClientCert\n", {0, 200, 200}},
      {verifying("VerifyClientCertIfGiven"), {200, 0, 200}},
  };
  for (const auto& [rule, statuses] : expected) {
    const TestServer server{options(rule)};
    EXPECT_THAT(statuses,
                testing::ElementsAre(server.status_over(as()), server.status_over(as(stranger)),
                                     server.status_over(as(member))))
        << rule;
  }
}

TEST_F(Tls, OnlyAllowedNamesGetIn) {
  const TestServer server{options(
      verifying() + "  client_allowed_sans: [prometheus.test, '::1', 'spiffe://a/b', a@b.test]\n")};
  for (const char* names : {"DNS:x.test,DNS:prometheus.test", "IP:0:0:0:0:0:0:0:1",
                            "URI:spiffe://a/b", "email:a@b.test"}) {
    EXPECT_EQ(server.status_over(as(issue(authority, names))), 200) << names;
  }
  for (const char* names :
       {"DNS:prometheus.test.evil", "DNS:*.test", "IP:127.0.0.1", "RID:1.2.3"}) {
    EXPECT_EQ(server.status_over(as(issue(authority, names))), 0) << names;
  }
  EXPECT_EQ(server.status_over(as(stranger)), 0);
}

TEST_F(Tls, VersionsCiphersAndCurvesAreEnforced) {
  const std::string& ours = authority.certificate;
  const TestServer newest{options("  min_version: TLS13\n  curve_preferences: [CurveP384]\n")};
  EXPECT_EQ(newest.status_over(as()), 200);
  EXPECT_EQ(newest.status_over({.authority = ours, .max_version = TLS1_2_VERSION}), 0);
  EXPECT_EQ(newest.status_over({.authority = ours, .curves = "X25519:P-256"}), 0);

  const TestServer older{options(
      "  max_version: TLS12\n  cipher_suites: [TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384]\n")};
  EXPECT_EQ(older.status_over({.authority = ours, .ciphers = "ECDHE-ECDSA-AES256-GCM-SHA384"}),
            200);
  EXPECT_EQ(older.status_over({.authority = ours, .ciphers = "ECDHE-ECDSA-AES128-GCM-SHA256"}), 0);
}

TEST_F(Tls, AReloadTakesARenewedCertificateAndKeepsTheOldOnFailure) {
  TestServer server{options()};
  const Identity renewed = issue(other_authority, "IP:127.0.0.1");
  server.folder.write("tls/server.crt", renewed.certificate);
  EXPECT_THAT(server.reload(config()).error().message, HasSubstr("does not belong"));
  EXPECT_EQ(server.status_over(as()), 200);

  server.folder.write("tls/server.key", renewed.key);
  EXPECT_TRUE(server.reload(config()));
  EXPECT_EQ(server.status_over(as()), 0);
  EXPECT_EQ(server.status_over({other_authority.certificate}), 200);
}

TEST_F(Tls, AKeptConnectionEndsWhenTheRulesThatLetItInDo) {
  TestServer server{options(verifying())};
  TestClient client = server.connect();
  ASSERT_TRUE(client.start_tls(as(member)));
  EXPECT_TRUE(server.reload(config(verifying())));
  EXPECT_EQ(client.get("/metrics").status, 200);

  server.folder.write("ca.crt", other_authority.certificate);
  EXPECT_TRUE(server.reload(config(verifying())));
  EXPECT_EQ(client.get("/metrics").status, 0);
  EXPECT_EQ(server.status_over(as(stranger)), 200);
}

TEST_F(Tls, AReloadTurnsItOnButNeverOff) {
  TestServer server{{.files = options().files}};
  TestClient plain = server.connect();
  EXPECT_EQ(plain.get("/").status, 200);
  EXPECT_TRUE(server.reload(config()));
  EXPECT_EQ(plain.get("/").status, 0);
  EXPECT_THAT(server.reload("").error().message, HasSubstr("does not turn off"));
  EXPECT_EQ(server.get("/").status, 400);
  EXPECT_EQ(server.status_over(as()), 200);
}

}  // namespace
}  // namespace pmu::test
