#include "daemon/config/logging.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "collectors/base/text.h"
#include "daemon/process/streams.h"
#include "daemon/process/worker.h"

namespace pmu {
namespace {

constexpr const char* kLoggerName = "pmu-exporter";
constexpr const char* kTextPattern = "%Y-%m-%dT%H:%M:%S.%eZ %l: %*";
constexpr const char* kJsonPattern = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","msg":%*})";

class SafeMessage final : public spdlog::custom_flag_formatter {
 public:
  explicit SafeMessage(bool quoted) : quoted_(quoted) {}

  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string_view text{message.payload.data(), message.payload.size()};
    line.append(quoted_ ? json_string(text) : printable(text));
  }

  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<SafeMessage>(quoted_);
  }

 private:
  bool quoted_;
};

/// spdlog's own asynchronous logger cannot tell of a failed write, and waits for ever at exit.
class StandardErrorSink final : public spdlog::sinks::base_sink<std::mutex>,
                                public std::enable_shared_from_this<StandardErrorSink> {
 public:
  /// Gives the former writer. With none, whoever logs writes the line.
  std::unique_ptr<Worker> exchange_writer(std::unique_ptr<Worker> writer) {
    const std::scoped_lock lock{mutex_};
    return std::exchange(writer_, std::move(writer));
  }

  std::uint64_t lost_lines() const { return lost_lines_; }

 private:
  static constexpr std::size_t kMostWaitingBytes = std::size_t{1} << 20;

  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t buffer;
    formatter_->format(message, buffer);
    std::string line{buffer.data(), buffer.size()};
    if (!writer_) return write(line);
    if (waiting_bytes_ > kMostWaitingBytes) {
      ++lost_lines_;
      return;
    }
    waiting_bytes_ += line.size();
    writer_->post([self = shared_from_this(), line = std::move(line)] {
      self->write(line);
      self->waiting_bytes_ -= line.size();
    });
  }

  void flush_() override {}

  void write(std::string_view line) {
    if (!write_all(STDERR_FILENO, line, "the log")) ++lost_lines_;
  }

  std::unique_ptr<Worker> writer_;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  std::atomic<std::uint64_t> lost_lines_ = 0;
};

const std::shared_ptr<StandardErrorSink>& sink() {
  static const auto only = std::make_shared<StandardErrorSink>();
  return only;
}

}  // namespace

BackgroundLog::BackgroundLog() { sink()->exchange_writer(std::make_unique<Worker>()); }
BackgroundLog::~BackgroundLog() { sink()->exchange_writer(nullptr); }

std::uint64_t lost_log_lines() { return sink()->lost_lines(); }

void configure_logging(const LogConfig& config) {
  if (!spdlog::get(kLoggerName)) {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(kLoggerName, sink()));
  }
  const bool json = config.format == "json";
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<SafeMessage>('*', json).set_pattern(json ? kJsonPattern : kTextPattern);
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(config.level));
}

}  // namespace pmu
