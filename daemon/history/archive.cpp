#include "daemon/history/archive.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <future>
#include <mutex>

#include "collectors/base/unique_fd.h"
#include "daemon/history/store.h"

namespace pmu {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr Duration kSaveEvery = std::chrono::minutes{1};

Error disk_error(int code, const std::string& what) {
  return system_error(code, what).with_cause(cause_of_disk_error(code));
}

/// Two daemons in one store would each give the other's samples for their own.
Result<UniqueFd> lock_folder(const std::string& path) {
  std::error_code made;
  std::filesystem::create_directories(path, made);
  if (made) return disk_error(made.value(), "make " + path);
  UniqueFd folder{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (const int code = errno; !folder) return disk_error(code, "open " + path);
  if (::flock(folder.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return folder;
  return Error{Reason::kBusy, "another pmu-exporter keeps its history in " + path,
               "give each one a `history.path` of its own"};
}

}  // namespace

std::string_view DiskStatus::reason() const {
  if (fault.reason == Reason::kOk) return "ok";
  if (fault.cause == Cause::kDiskFull) return "disk_full";
  if (fault.cause == Cause::kReadOnlyDisk) return "read_only";
  if (fault.cause == Cause::kNewerFormat) return "newer_format";
  if (fault.reason == Reason::kTimeout) return "slow";
  return fault.reason == Reason::kBusy ? "in_use" : "failed";
}

class Archive::State : public std::enable_shared_from_this<State> {
 public:
  State(HistoryConfig first, std::shared_ptr<Recent> recent)
      : config(std::move(first)), recent_(std::move(recent)) {}

  /// Runs a job on the archive's thread, and notes how long the disk keeps it.
  template <typename Job>
  auto timed(const Job& job) {
    set_busy(SteadyClock::now());
    auto outcome = job();
    set_busy(std::nullopt);
    return outcome;
  }

  void save() {
    const Blocks blocks = recent_->unsaved();
    auto saved = timed([&] { return append(blocks); });
    if (!saved && saved.error().cause == Cause::kDamagedFile) {
      saved = timed([&] { return set_aside(saved.error()); });
      if (saved) saved = timed([&] { return append(blocks); });
    }
    if (saved) recent_->mark_saved(blocks);
    must_reopen_ = !saved;
    std::error_code missing;
    const std::uintmax_t bytes = std::filesystem::file_size(file(), missing);
    report(saved ? Error{Reason::kOk} : saved.error(), missing ? 0 : bytes);
  }

  void save_each_minute(boost::asio::io_context& io) {
    try {
      if (!timer_) timer_.emplace(io, SteadyClock::now());
    } catch (const boost::system::system_error& error) {
      return report(system_error(error.code().value(), "make a timer for writing the history"), 0);
    }
    timer_->expires_at(std::max(timer_->expiry() + kSaveEvery, SteadyClock::now()));
    timer_->async_wait([weak = weak_from_this(), &io](const boost::system::error_code& cancelled) {
      const auto self = weak.lock();
      if (cancelled || !self) return;
      self->save();
      self->save_each_minute(io);
    });
  }

  void close() {
    timer_.reset();
    save();
    store.reset();
    lock_ = {};
  }

  /// Damage that a query meets is looked for, and set aside, at the next write.
  void note_damage() { must_reopen_ = true; }

  DiskStatus status() const {
    const std::scoped_lock lock{mutex_};
    DiskStatus now = status_;
    if (busy_since_ && SteadyClock::now() - *busy_since_ > kPatience)
      now.fault = {Reason::kTimeout, "the disk with the history is slow to answer"};
    return now;
  }

  // Only the archive's thread uses these.
  HistoryConfig config;
  std::optional<Store> store;

 private:
  std::string file() const { return config.path + "/" + kStoreName; }

  void set_busy(std::optional<SteadyClock::time_point> since) {
    const std::scoped_lock lock{mutex_};
    busy_since_ = since;
  }

  Result<void> append(const Blocks& blocks) {
    std::error_code ignored;
    if (!store || must_reopen_ || !std::filesystem::exists(file(), ignored)) {
      store.reset();
      lock_ = {};
      auto locked = lock_folder(config.path);
      if (!locked) return locked.error();
      lock_ = *std::move(locked);
      auto opened = Store::open(config.path, true);
      if (!opened) return opened.error();
      store = *std::move(opened);
      // A full disk fails every minute, and is no reason to read the whole file each time.
      if (status().fault.reason == Reason::kOk || !was_verified_) {
        if (auto whole = store->verify(); !whole) return whole;
        was_verified_ = true;
      }
    }
    return store->append(blocks, config);
  }

  Result<void> set_aside(const Error& why) {
    store.reset();
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    const std::string name =
        fmt::format("{}.damaged-{}", file(), std::chrono::floor<Milliseconds>(now).count());
    std::error_code failure;
    std::filesystem::rename(file(), name, failure);
    if (failure) return disk_error(failure.value(), why.message + ", and cannot be renamed");
    std::filesystem::rename(file() + "-journal", name + "-journal", failure);
    spdlog::warn("{}; it is set aside as {}, and a new history begins", why.message, name);
    const std::scoped_lock lock{mutex_};
    ++status_.set_aside;
    return {};
  }

  void report(Error fault, std::uint64_t bytes) {
    const std::scoped_lock lock{mutex_};
    const std::string_view before = status_.reason();
    status_.fault = std::move(fault);
    status_.bytes = bytes;
    if (status_.reason() == before) return;
    if (status_.fault.reason == Reason::kOk) return spdlog::info("the history is on disk again");
    spdlog::warn("only the last hour of history is kept, in memory: {}", describe(status_.fault));
  }

  std::shared_ptr<Recent> recent_;
  UniqueFd lock_;
  std::optional<boost::asio::steady_timer> timer_;
  bool must_reopen_ = false;
  bool was_verified_ = false;

  mutable std::mutex mutex_;
  DiskStatus status_;
  std::optional<SteadyClock::time_point> busy_since_;
};

Archive::Archive(HistoryConfig config, std::shared_ptr<Recent> recent)
    : state_(std::make_shared<State>(std::move(config), std::move(recent))) {
  worker_.post([state = state_, &io = worker_.io()] {
    state->save();
    state->save_each_minute(io);
  });
}

Archive::~Archive() {
  const bool is_slow = status().fault.reason == Reason::kTimeout;
  worker_.post([state = std::move(state_)] { state->close(); });
  worker_.finish(is_slow ? Duration::zero() : kPatience);
}

void Archive::set_limits(const HistoryConfig& config) {
  worker_.post([state = state_, config] { state->config = config; });
}

void Archive::save() {
  worker_.post([state = state_] { state->save(); });
}

DiskStatus Archive::status() const { return state_->status(); }

bool Archive::for_each_block(Milliseconds from, Milliseconds to,
                             const std::function<void(const Block&)>& take) const {
  const auto ask = [this]<typename Question>(Question question) {
    using Reply = decltype(question(std::declval<Store&>()));
    if (status().fault.reason == Reason::kTimeout) return Reply{status().fault};
    const auto task = std::make_shared<std::packaged_task<Reply()>>([state = state_, question] {
      if (!state->store) return Reply{state->status().fault};
      Reply answer = state->timed([&] { return question(*state->store); });
      if (!answer && answer.error().cause == Cause::kDamagedFile) state->note_damage();
      return answer;
    });
    auto answer = task->get_future();
    worker_.post([task] { (*task)(); });
    if (answer.wait_for(kPatience) == std::future_status::ready) return answer.get();
    return Reply{Error{Reason::kTimeout, "the disk is slow"}};
  };

  const auto numbers = ask([=](Store& store) { return store.find(from, to); });
  if (!numbers) return false;
  for (auto first = numbers->begin(); first != numbers->end();) {
    const auto last = first + std::min(numbers->end() - first, kBlocksInARead);
    const auto blocks =
        ask([some = std::vector(first, last)](Store& store) { return store.read(some); });
    if (!blocks) return false;
    for (const auto& block : *blocks) take(*block);
    first = last;
  }
  return true;
}

}  // namespace pmu
