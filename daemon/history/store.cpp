#include "daemon/history/store.h"

#include <fmt/format.h>

#include <algorithm>

namespace pmu {
namespace {

constexpr std::int64_t kApplicationId = 0x504d5548;  // "PMUH"
constexpr std::int64_t kFormatVersion = 1;

// Small pages waste little on blocks of a kilobyte or two. Vacuuming lets the file shrink.
constexpr const char* kBeforeTheFirstTable = "PRAGMA page_size = 1024; PRAGMA auto_vacuum = FULL";

// `age` is the time for which the store has been written to. Blocks expire by it, so that a clock
// that is stepped forwards cannot wipe them.
constexpr const char* kTables = R"(
  CREATE TABLE blocks (number INTEGER PRIMARY KEY, age INTEGER, collector BLOB, first INTEGER,
                       last INTEGER, started INTEGER, interval INTEGER, names BLOB, samples BLOB);
  CREATE UNIQUE INDEX by_time ON blocks (last, first, started, collector))";

/// Times outside this are damage, and would overflow.
bool is_plausible(Milliseconds first, Milliseconds last, Milliseconds interval) {
  return first.count() >= 0 && last >= first && last < std::chrono::years{8000} &&
         interval.count() > 0 && interval < std::chrono::days{1};
}

}  // namespace

Result<Store> Store::open(const std::string& folder, bool may_create) {
  const std::string path = folder + "/" + kStoreName;
  auto database = Database::open(path, may_create);
  if (!database) return database.error();
  const auto application = database->number("PRAGMA application_id");
  if (!application) return application.error();
  const auto version = database->number("PRAGMA user_version");
  if (!version) return version.error();
  if (*version > kFormatVersion) {
    return Error{Reason::kNotSupported,
                 fmt::format("{} has format {}, and this version knows only format {}", path,
                             *version, kFormatVersion),
                 "upgrade pmu-exporter, or give `history.path` another folder", 0,
                 Cause::kNewerFormat};
  }
  const auto tables = database->number("SELECT count(*) FROM sqlite_schema");
  if (!tables) return tables.error();
  if (*tables > 0 && (*application != kApplicationId || *version != kFormatVersion)) {
    return Error{Reason::kInvalid, path + " is not a history"}.with_cause(Cause::kDamagedFile);
  }
  const auto tuned = database->run_all(
      "PRAGMA cache_size = -128; PRAGMA secure_delete = OFF; PRAGMA synchronous = FULL");
  if (!tuned) return tuned.error();
  return Store{*std::move(database), *tables == 0};
}

Result<void> Store::verify() {
  std::string verdict;
  auto done = database_.run("PRAGMA quick_check(1)", {},
                            [&](const Database::Row& row) { verdict = row.bytes(0); });
  if (!done || verdict == "ok") return done;
  return Error{Reason::kInvalid, fmt::format("{} is damaged", kStoreName)}.with_cause(
      Cause::kDamagedFile);
}

Result<std::int64_t> Store::drop_oldest(Milliseconds horizon, std::int64_t most_bytes) {
  std::int64_t number = 0;
  std::int64_t bytes = 0;
  auto done = database_.run(
      "SELECT number, 1 + length(names) + length(samples) "
      "FROM (SELECT * FROM blocks ORDER BY number LIMIT 1), "
      "pragma_page_count, pragma_freelist_count, pragma_page_size "
      "WHERE age < ? OR (page_count - freelist_count) * page_size > ?",
      {horizon.count(), most_bytes}, [&](const Database::Row& row) {
        number = row.number(0);
        bytes = row.number(1);
      });
  if (done && bytes > 0) done = database_.run("DELETE FROM blocks WHERE number = ?", {number});
  if (!done) return done.error();
  return bytes;
}

Result<void> Store::append_in_transaction(const Blocks& blocks, const HistoryConfig& limits) {
  // The journal holds what a transaction overwrites, and counts towards the limit too.
  const auto max_bytes = static_cast<std::int64_t>(limits.max_bytes);
  const std::int64_t for_the_journal = std::max<std::int64_t>(max_bytes / 8, 28 << 10);
  std::int64_t dropped = 0;
  for (const auto& block : blocks) {
    const BlockHead& head = block->head;
    const auto bytes = static_cast<std::int64_t>(block->bytes());
    if (bytes > for_the_journal / 4) {
      return Error{Reason::kInvalid,
                   fmt::format("a minute of {} takes {} bytes, which is too much for `max_bytes`",
                               head.collector, bytes),
                   "raise `history.max_bytes`, or add less", 0, Cause::kDiskFull};
    }
    if (!age_offset_) {
      const auto newest = database_.number("SELECT age FROM blocks ORDER BY number DESC LIMIT 1");
      if (!newest) return newest.error();
      age_offset_ = Milliseconds{*newest} - head.started;
    }
    const Milliseconds age = *age_offset_ + head.ended();
    const std::int64_t room = max_bytes - for_the_journal - bytes - bytes / 8 - 4096;
    while (true) {
      const auto freed = drop_oldest(age - std::chrono::ceil<Milliseconds>(limits.keep), room);
      if (!freed) return freed.error();
      if (*freed == 0) break;
      dropped += *freed;
      if (dropped < for_the_journal / 8) continue;
      if (auto done = database_.run_all("COMMIT; BEGIN IMMEDIATE"); !done) return done;
      dropped = 0;
    }
    auto done =
        database_.run("INSERT OR IGNORE INTO blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                      {age.count(), head.collector, head.first.count(), head.last().count(),
                       head.started.count(), head.interval.count(), block->names, block->values});
    if (!done) return done;
  }
  return {};
}

Result<void> Store::append(const Blocks& blocks, const HistoryConfig& limits) {
  // Setting the version is a write, so even an empty list shows whether the disk takes one.
  auto done = database_.run_all(fmt::format(
      "{}; BEGIN IMMEDIATE; {}; PRAGMA application_id = {}; PRAGMA user_version = {}",
      is_new_ ? kBeforeTheFirstTable : "", is_new_ ? kTables : "", kApplicationId, kFormatVersion));
  if (done) done = append_in_transaction(blocks, limits);
  if (done) done = database_.run("COMMIT");
  if (done) {
    is_new_ = false;
  } else {
    (void)database_.run("ROLLBACK");
  }
  return done;
}

Result<std::vector<std::int64_t>> Store::find(Milliseconds from, Milliseconds to) {
  std::vector<std::int64_t> numbers;
  if (is_new_) return numbers;
  const auto done =
      database_.run("SELECT number FROM blocks INDEXED BY by_time WHERE last >= ? AND first <= ?",
                    {from.count(), to.count()},
                    [&](const Database::Row& row) { numbers.push_back(row.number(0)); });
  if (!done) return done.error();
  std::ranges::sort(numbers);
  return numbers;
}

Result<Blocks> Store::read(std::span<const std::int64_t> numbers) {
  Blocks blocks;
  if (numbers.empty()) return blocks;
  const auto done = database_.run(
      fmt::format("SELECT collector, first, last, started, interval, names, samples FROM blocks "
                  "WHERE number IN ({}) ORDER BY number",
                  fmt::join(numbers, ",")),
      {}, [&](const Database::Row& row) {
        BlockHead head{row.bytes(0), Milliseconds{row.number(1)}, Milliseconds{row.number(3)},
                       Milliseconds{row.number(4)}};
        const Milliseconds last{row.number(2)};
        if (!is_plausible(head.first, last, head.interval)) return;
        head.rows = 2 + (last - head.first) / head.interval;
        blocks.push_back(
            std::make_shared<const Block>(std::move(head), row.bytes(5), row.bytes(6)));
      });
  if (!done) return done.error();
  return blocks;
}

}  // namespace pmu
