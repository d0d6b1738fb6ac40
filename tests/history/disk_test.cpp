#include <sqlite3.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <random>
#include <thread>

#include "collectors/base/file.h"
#include "daemon/history/store.h"
#include "tests/history/fake_clock_history.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

/// The faults are put below SQLite, in the system call with which it writes.
class Disk : public testing::Test {
 protected:
  static inline std::atomic<int> failure = 0;
  static inline std::atomic<bool> hangs = false;
  static inline std::atomic<std::uintmax_t> most_bytes = 0;
  static inline std::string watched;

  void SetUp() override {
    watched = folder.path();
    most_bytes = 0;
    replace_write(reinterpret_cast<sqlite3_syscall_ptr>(write_at));
  }
  void TearDown() override {
    failure = 0;
    hangs = false;
    replace_write(nullptr);
  }

  std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& file : std::filesystem::directory_iterator{folder.path()})
      names.push_back(file.path());
    std::ranges::sort(names);
    return names;
  }
  std::string file() const { return folder.path() + "/history.db"; }
  std::size_t stored_points() const {
    return answer_from_store(folder.path(), {.to = 2 * kStart})->points;
  }
  void fill(int seconds) const {
    FedHistory fed{config};
    fed.grow(10, seconds);
  }

  ScratchFolder folder;
  HistoryConfig config{.path = folder.path()};

 private:
  static void replace_write(sqlite3_syscall_ptr call) {
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    system->xSetSystemCall(system, "pwrite64", call);
  }

  static ssize_t write_at(int descriptor, const void* bytes, std::size_t size, off_t offset) {
    while (hangs) std::this_thread::sleep_for(10ms);
    if (failure != 0) {
      errno = failure;
      return -1;
    }
    const ssize_t written = ::pwrite(descriptor, bytes, size, offset);
    std::uintmax_t all = 0;
    for (const auto& each : std::filesystem::directory_iterator{watched}) all += each.file_size();
    most_bytes = std::max<std::uintmax_t>(most_bytes, all);
    return written;
  }
};

TEST_F(Disk, ARestartIsAGapAndNoSampleComesTwice) {
  fill(100);
  FedHistory fed{config, kStart + 100s};
  fed.grow(20, 70);
  fed.save();
  fed.grow(20, 30);
  const auto points = fed.points();
  ASSERT_EQ(points.size(), 200);
  EXPECT_EQ(points[99].peak, 10);
  EXPECT_TRUE(std::isnan(points[100].peak));
  EXPECT_EQ(points[170].peak, 20);
}

TEST_F(Disk, KeepsWhatKeepSaysEvenIfTheClockLeapsAYear) {
  config.keep = 2h;
  FedHistory fed{config};
  for (int part = 0; part < 18; ++part) {
    if (part == 15) fed.step_clock(365 * 24h);
    fed.grow(10, 600);
    fed.save();
  }
  EXPECT_NEAR(static_cast<double>(fed.points().size()), 7200 + 33, 33);
}

TEST_F(Disk, NeverHoldsMoreThanMaxBytesWithItsJournal) {
  config.max_bytes = kLeastStoreBytes;
  FedHistory fed{config};
  std::mt19937_64 random{1};
  for (int part = 0; part < 30; ++part) {
    for (int second = 0; second < (part % 5 == 0 ? 3000 : 60); ++second)
      fed.grow(static_cast<double>(random() >> 30));
    fed.save();
    ASSERT_EQ(fed.reason(), "ok");
  }
  EXPECT_LE(most_bytes, config.max_bytes);
  EXPECT_GT(most_bytes, config.max_bytes / 2);
  EXPECT_EQ(answer_from_store(folder.path(), {.to = 2 * kStart})
                ->series.begin()
                ->second.points.back()
                .time,
            fed.points().back().time);
}

TEST_F(Disk, OneThatIsFullOrReadOnlyFallsBackOnMemoryAndCatchesUp) {
  FedHistory fed{config};
  std::size_t samples = 0;
  for (const auto& [code, reason] :
       {std::pair{ENOSPC, "disk_full"}, {EROFS, "read_only"}, {EIO, "failed"}}) {
    fed.save();
    failure = code;
    fed.grow(10, 100);
    samples += 100;
    fed.save();
    EXPECT_EQ(fed.reason(), reason);
    EXPECT_EQ(fed.points().size(), samples);

    failure = 0;
    fed.save();
    EXPECT_EQ(fed.reason(), "ok");
    EXPECT_EQ(stored_points(), samples);
  }
}

TEST_F(Disk, OneThatHangsHoldsUpNeitherSamplesNorQueries) {
  FedHistory fed{config};
  fed.save();
  hangs = true;
  fed.grow(10, 100);
  fed.save();
  fed.grow(10, 100);
  EXPECT_EQ(fed.points().size(), 200);
  while (fed.reason() != "slow") std::this_thread::sleep_for(10ms);
  EXPECT_TRUE(fed.history.answer({.to = 2 * kStart})->lacks_the_disk);

  hangs = false;
  while (fed.reason() != "ok") std::this_thread::sleep_for(10ms);
  fed.save();
  EXPECT_EQ(stored_points(), 200);
}

TEST_F(Disk, ADamagedStoreIsSetAsideWhole) {
  fill(3000);
  const std::string good = *read_bytes(file(), 1 << 20);
  for (const std::string& bad : {"Not a database" + good, good.substr(0, good.size() / 2),
                                 good.substr(0, 2048) + std::string(good.size() - 2048, 'x')}) {
    for (const std::string& name : files()) std::filesystem::remove(name);
    folder.write("history.db", bad);
    FedHistory fed{config};
    fed.grow(10, 5);
    fed.save();
    EXPECT_EQ(fed.reason(), "ok");
    EXPECT_EQ(fed.history.disk_status()->set_aside, 1);
    EXPECT_EQ(stored_points(), 5);
    EXPECT_EQ(*read_bytes(files().at(1), 1 << 20), bad);
  }
}

TEST_F(Disk, AStoreOfANewerFormatIsLeftAlone) {
  fill(100);
  ASSERT_TRUE(Database::open(file(), false)->run("PRAGMA user_version = 2"));
  const std::string before = *read_bytes(file(), 1 << 20);
  {
    FedHistory fed{config};
    fed.grow(10, 5);
    fed.save();
    EXPECT_EQ(fed.reason(), "newer_format");
    EXPECT_EQ(fed.points().size(), 5);
  }
  EXPECT_EQ(*read_bytes(file(), 1 << 20), before);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Disk, APowerCutAtAnyWriteLosesOnlyThatMinute) {
  fill(600);
  // What the files hold at a write is what a cut just then would leave.
  static std::vector<std::unique_ptr<ScratchFolder>> cuts;
  sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
  const auto copy_and_write = +[](int descriptor, const void* bytes, std::size_t size,
                                  off_t offset) {
    std::filesystem::copy(watched, cuts.emplace_back(std::make_unique<ScratchFolder>())->path());
    return ::pwrite(descriptor, bytes, size, offset);
  };
  system->xSetSystemCall(system, "pwrite64", reinterpret_cast<sqlite3_syscall_ptr>(copy_and_write));
  {
    FedHistory fed{config, kStart + 600s};
    fed.save();  // Otherwise the first write would come whenever the store had opened.
    fed.grow(10, 60);
  }
  system->xSetSystemCall(system, "pwrite64", nullptr);

  ASSERT_GT(cuts.size(), 10);
  for (const auto& cut : std::exchange(cuts, {})) {
    EXPECT_THAT(answer_from_store(cut->path(), {.to = 2 * kStart})->points,
                testing::AnyOf(600, 660));
  }
}

TEST_F(Disk, ASecondDaemonKeepsOutOfTheStore) {
  const FedHistory first{config};
  first.save();
  FedHistory second{config};
  second.grow(10, 5);
  second.save();
  EXPECT_EQ(second.reason(), "in_use");
  EXPECT_EQ(stored_points(), 0);
}

TEST_F(Disk, AStoreThatIsDeletedIsMadeAgain) {
  FedHistory fed{config};
  fed.save();
  std::filesystem::remove(file());
  fed.grow(10, 5);
  fed.save();
  EXPECT_EQ(stored_points(), 5);
}

TEST(StoredHistory, OfFormat1OpensWhole) {
  const auto answer =
      answer_from_store(source_path("tests/released/history-1"), {.to = 2 * kStart});
  ASSERT_TRUE(answer) << answer.error().message;
  EXPECT_EQ(text_of(*answer),
            *read_bytes(source_path("tests/released/history-1/answer.json"), 1 << 20));
}

}  // namespace
}  // namespace pmu::test
