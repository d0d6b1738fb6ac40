#include <gmock/gmock.h>
#include <sys/resource.h>

#include <future>
#include <random>
#include <thread>

#include "daemon/exposition/process_metrics.h"
#include "daemon/http/eviction.h"
#include "daemon/http/wire_format.h"
#include "tests/http/test_server.h"

namespace pmu::test {
namespace {

using namespace std::chrono_literals;

/// Makes a page of 2 MB, several times what the sockets hold.
constexpr int kManySeries = 16'000;

double process_value(std::string_view name) {
  const auto snapshot = ProcessMetrics{}.read();
  const auto family = std::ranges::find(*snapshot->layout, name, &Family::name);
  return snapshot->values.at(family - snapshot->layout->begin());
}

/// Sets the soft limit on descriptors for as long as it lives.
class DescriptorLimit {
 public:
  explicit DescriptorLimit(rlim_t count) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit wanted{count, before_.rlim_max};
    is_set = ::setrlimit(RLIMIT_NOFILE, &wanted) == 0;
  }
  ~DescriptorLimit() { ::setrlimit(RLIMIT_NOFILE, &before_); }
  bool is_set;

 private:
  rlimit before_{};
};

std::vector<TestClient> crowd(const TestServer& server, int count, std::string_view bytes) {
  std::vector<TestClient> clients;
  for (int i = 0; i < count; ++i) clients.emplace_back(server.connect()).send(bytes);
  return clients;
}

TEST(BadRequests, GetA4xxAndAreDisconnected) {
  const std::string huge(2 << 20, 'a');
  const std::vector<std::pair<std::string, int>> cases = {
      {get_request("/" + huge), 414},
      {get_request("/", "X: " + huge + "\r\n"), 431},
      {get_request("/", "Content-Length: 999999999999\r\n") + huge, 413},
      {get_request("/", "Transfer-Encoding: chunked\r\n") + "1\r\na\r\n0\r\n\r\n", 413},
      {get_request("/", "Transfer-Encoding: odd\r\n") + get_request("/"), 413},
      {"POST / HTTP/1.1\r\nContent-Length: 30\r\n\r\n" + get_request("/"), 405},
      {get_request("/", "Content-Length: -1\r\n"), 400},
      {get_request("/", "Content-Length: 1\r\nContent-Length: 2\r\n"), 400},
      {get_request("/", "No colon\r\n"), 400},
      {get_request("/a b"), 400},
      {"GET / HTTP/1.1\n\n", 400},
      {"GET /\r\n\r\n", 400},
      {"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400},
      {"\x16\x03\x01\x02\x01\x01", 400},
      {std::string(9000, '\n'), 431},
  };
  const TestServer server;
  for (const auto& [request, status] : cases) {
    TestClient client = server.connect();
    client.send(request);
    EXPECT_EQ(client.receive().status, status) << request.substr(0, 70);
    EXPECT_EQ(client.receive().status, 0) << request.substr(0, 70);
  }
  EXPECT_EQ(server.get("/metrics").status, 200);
}

TEST(BadRequests, TheHeaderLimitIsExact) {
  const TestServer server;
  const std::size_t room = HttpLimits{}.header_bytes - get_request("/", "X: \r\n").size();
  EXPECT_EQ(server.get("/", "X: " + std::string(room, 'a') + "\r\n").status, 200);
  EXPECT_EQ(server.get("/", "X: " + std::string(room + 1, 'a') + "\r\n").status, 431);
}

TEST(BadRequests, NoDamageGivesAnythingButARequestOrA4xx) {
  std::mt19937 random{1};
  for (int i = 0; i < 5000; ++i) {
    std::string bytes = get_request("/metrics?a=%41", "Content-Length: 0\r\nA: b\r\n c\r\n");
    for (int j = 0; j <= i % 3; ++j) bytes[random() % bytes.size()] = static_cast<char>(random());
    const auto outcome = parse_request(bytes, bytes.size());
    if (const auto* refusal = std::get_if<Response>(&outcome)) {
      ASSERT_EQ(refusal->status / 100, 4);
    } else {
      ASSERT_LE(std::get<ParsedRequest>(outcome).size, bytes.size());
    }
  }
}

TEST(TimeLimits, AnIdleConnectionIsClosed) {
  const TestServer server{{.limits = {.idle_time = 50ms, .request_time = 1h}}};
  TestClient client = server.connect();
  EXPECT_EQ(client.get("/").status, 200);
  EXPECT_TRUE(client.sees_close());
}

TEST(TimeLimits, DrippingARequestDoesNotExtendItsTime) {
  const TestServer server{{.limits = {.request_time = 200ms}}};
  EXPECT_TRUE(server.connect().sees_close());
  TestClient client = server.connect();
  int sent = 0;
  for (; sent < 1000 && !client.has_bytes(); ++sent) {
    client.send("A");
    std::this_thread::sleep_for(10ms);
  }
  EXPECT_LT(sent, 1000);
  EXPECT_EQ(client.receive().status, 0);
}

TEST(TimeLimits, AClientThatDoesNotReadIsDisconnected) {
  const HttpLimits limits{.live_pages = 1, .write_time = 200ms, .page_time = 1h};
  const TestServer server{{.limits = limits, .series = kManySeries}};
  TestClient stalled = server.connect();
  stalled.send(get_request("/metrics"));
  stalled.await_bytes();
  TestClient next = server.connect();
  next.send("HEAD /metrics HTTP/1.1\r\n\r\n");
  EXPECT_EQ(next.receive(false).status, 200);
  EXPECT_EQ(stalled.receive().status, 0);
}

TEST(Crowds, AScrapeSucceedsBeside1000IdleConnections) {
  const DescriptorLimit limit{2048};
  if (!limit.is_set) GTEST_SKIP() << "too few descriptors are allowed";
  for (const char* sent : {"", "GET /metrics HT"}) {
    const TestServer server{{.limits = {.request_time = 1h}}};
    const double before = process_value("process_open_fds");
    const auto idle = crowd(server, 1000, sent);
    EXPECT_EQ(server.get("/metrics").status, 200);
    EXPECT_LE(process_value("process_open_fds"), before + 1000 + HttpLimits{}.connections);
  }
}

TEST(Crowds, AScrapeInProgressOutlastsIdleNewcomers) {
  TestServer server{{.limits = {.connections = 4, .busy_grace = 0ms}}};
  server.provider.holding = true;
  TestClient scraper = server.connect();
  scraper.send(get_request("/metrics"));
  server.await_scrapes(1);
  const auto idle = crowd(server, 30, "");
  EXPECT_EQ(server.get("/-/healthy").status, 200);
  server.provider.held();
  EXPECT_EQ(scraper.receive().status, 200);
}

TEST(Crowds, AScrapeSucceedsBeside200ThatNeverRead) {
  const TestServer server{{.limits = {.write_time = 1h}, .series = kManySeries}};
  const std::size_t page_size = server.get("/metrics").body.size();
  [[maybe_unused]] const double before = process_value("process_resident_memory_bytes");
  const auto stalled = crowd(server, 200, get_request("/metrics"));
  const Reply reply = server.get("/metrics");
  EXPECT_EQ(reply.status, 200);
  EXPECT_GE(reply.body.size(), page_size);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They keep freed memory.
  EXPECT_LT(process_value("process_resident_memory_bytes") - before,
            30.0 * static_cast<double>(page_size));
#endif
}

TEST(Crowds, ClientsThatLeaveMidResponseFreeTheirPages) {
  const HttpLimits limits{.live_pages = 1, .write_time = 1h, .page_time = 1h};
  const TestServer server{{.limits = limits, .series = kManySeries}};
  for (int i = 0; i < 5; ++i) {
    TestClient leaver = server.connect();
    leaver.send(get_request("/metrics"));
    leaver.await_bytes();
  }
  EXPECT_EQ(server.get("/metrics").status, 200);
}

TEST(Crowds, AStalledClientsPageGoesToAWaitingScrape) {
  const HttpLimits limits{.live_pages = 1, .write_time = 1h, .page_time = 50ms};
  const TestServer server{{.limits = limits, .series = kManySeries}};
  TestClient stalled = server.connect();
  stalled.send(get_request("/metrics"));
  stalled.await_bytes();
  EXPECT_EQ(server.get("/metrics").status, 200);
  EXPECT_EQ(stalled.receive().status, 0);
}

TEST(Crowds, WaitingScrapesEachGetTheirOwnKindOfPageWhole) {
  TestServer server{{.limits = {.live_pages = 1, .page_time = 1h}, .series = kManySeries}};
  TestClient slow = server.connect();
  slow.send(get_request("/metrics"));
  slow.await_bytes();
  std::vector<std::future<Reply>> replies;
  for (const std::string name : {"core", "memory", "core", "memory"}) {
    replies.push_back(std::async(
        std::launch::async, [&server, name] { return server.get("/metrics?collect[]=" + name); }));
  }
  server.await_scrapes(5);
  EXPECT_THAT(slow.receive().body, testing::EndsWith("\"my set\",id=\"15999\"} 1\n"));
  for (std::size_t i = 0; i < replies.size(); ++i) {
    const std::string body = replies[i].get().body;
    EXPECT_EQ(std::ranges::count(body, '\n'), kManySeries + 2);
    EXPECT_EQ(body.find("memory") != std::string::npos, i % 2 == 1);
  }
}

TEST(Eviction, TheLongestIdleGoesFirstOnceItsGraceIsOver) {
  const std::chrono::steady_clock::time_point now{1h};
  EXPECT_EQ(
      choose_eviction({{"a", false, now - 9s}, {"a", true, now - 1s}, {"b", true, now - 2s}}, now),
      2);
  EXPECT_EQ(choose_eviction({{"a", false, now - 9s}, {"a", true, now + 1ms}}, now), std::nullopt);
}

TEST(Eviction, ABusyTableLosesOneOfItsHeaviestUser) {
  const std::chrono::steady_clock::time_point now{1h};
  const Occupant scrape{"prometheus", false, now - 9s};
  EXPECT_EQ(choose_eviction({scrape, {"hog", false, now - 1s}, {"hog", false, now - 2s}}, now), 2);
  EXPECT_EQ(choose_eviction({scrape, {"hog", false, now + 1s}, {"hog", false, now + 1s}}, now),
            std::nullopt);
}

}  // namespace
}  // namespace pmu::test
