#include "tests/http/test_server.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <gtest/gtest.h>

#include <future>
#include <stdexcept>
#include <thread>

namespace pmu::test {

FakeProvider::FakeProvider(int series) {
  for (const CollectorState& state : FakeProvider::states()) {
    Family family{.name = "n_total", .help = "Help."};
    for (int i = 0; i < series; ++i) {
      family.series.push_back({{"collector", state.name}, {"id", std::to_string(i)}});
    }
    layouts_[state.name] = std::make_shared<const Layout>(Layout{std::move(family)});
  }
}

std::vector<CollectorState> FakeProvider::states() const {
  return {{"core"}, {"memory", Reason::kBusy, "<script>caf\xe9", "ask \"Q&A\""}, {"my set"}};
}

void FakeProvider::scrape(std::vector<std::string> collectors, Duration allowed, ScrapeDone done) {
  last_allowed = allowed;
  if (collectors.empty()) collectors = {"core", "memory", "my set"};
  Snapshots snapshots;
  for (const std::string& name : collectors) {
    const auto& layout = layouts_.at(name);
    snapshots.push_back(std::make_shared<const Snapshot>(
        Snapshot{layout, std::vector<double>(layout->front().series.size(), scrapes + 1)}));
  }
  if (holding) {
    held = std::bind_front(std::move(done), std::move(snapshots));
  } else {
    done(std::move(snapshots));
  }
  ++scrapes;
}

struct TestServer::Loop {
  boost::asio::io_context io;
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  std::jthread thread;

  void call(const std::function<void()>& function) {
    std::packaged_task<void()> task{function};
    const auto finished = task.get_future();
    boost::asio::post(io, [task = std::move(task)]() mutable { task(); });
    finished.wait();
  }
};

TestServer::TestServer(const ServerOptions& options)
    : provider(options.series), loop_(std::make_unique<Loop>()) {
  for (const auto& [name, bytes] : options.files) folder.write(name, bytes);
  HttpSettings settings{.listen_addresses = options.addresses,
                        .telemetry_path = options.telemetry_path,
                        .web_config_file = folder.write("web.yml", options.web_config),
                        .limits = options.limits};
  if (options.listening_socket >= 0)
    settings.listening_sockets.emplace_back(options.listening_socket);
  auto server = HttpServer::start(loop_->io, std::move(settings), provider);
  if (!server) throw std::runtime_error{describe(server.error())};
  server_ = *std::move(server);
  addresses_ = server_->addresses();
  loop_->thread = std::jthread{[this] { loop_->io.run(); }};
}

/// The thread ends only when no work is left, so every test shows that the server leaves none.
TestServer::~TestServer() {
  stop();
  loop_->work.reset();
  loop_->thread.join();
}

void TestServer::stop() {
  loop_->call([this] { server_.reset(); });
}

Reply TestServer::get(std::string_view target, std::string_view headers) const {
  return connect().get(target, headers);
}

int TestServer::status_over(const ClientTls& tls, std::string_view target) const {
  TestClient client = connect();
  return client.start_tls(tls) ? client.get(target).status : 0;
}

Result<void> TestServer::reload(std::string_view web_config) {
  folder.write("web.yml", web_config);
  const auto access = load_web_access(folder.path() + "/web.yml");
  if (!access) return access.error();
  Result<void> result;
  loop_->call([&] { result = server_->adopt(**access); });
  return result;
}

void TestServer::await_scrapes(int count) {
  for (int i = 0; i < 20'000 && provider.scrapes < count; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  ASSERT_GE(provider.scrapes, count);
}

}  // namespace pmu::test
