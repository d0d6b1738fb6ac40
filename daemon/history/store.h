#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/history/database.h"
#include "daemon/history/history_config.h"
#include "daemon/history/recent.h"

namespace pmu {

inline constexpr const char* kStoreName = "history.db";
inline constexpr std::ptrdiff_t kBlocksInARead = 64;

/// The blocks on disk. One thread uses it at a time, and any call can block.
class Store {
 public:
  /// It writes nothing, so a store of a newer format stays as it is.
  static Result<Store> open(const std::string& folder, bool may_create);

  /// Reads the whole file, and fails if any of it is damaged.
  Result<void> verify();
  /// Adds the blocks, and drops the oldest ones as the limits demand. Adding one twice is harmless.
  Result<void> append(const Blocks& blocks, const HistoryConfig& limits);

  /// The numbers of the blocks that have anything of that time, in the order of their writing.
  Result<std::vector<std::int64_t>> find(Milliseconds from, Milliseconds to);
  /// Those that have been dropped meanwhile are left out.
  Result<Blocks> read(std::span<const std::int64_t> numbers);

 private:
  Store(Database database, bool is_new) : database_(std::move(database)), is_new_(is_new) {}

  Result<void> append_in_transaction(const Blocks& blocks, const HistoryConfig& limits);
  /// Gives the bytes that it freed, or 0 if the oldest block can stay.
  Result<std::int64_t> drop_oldest(Milliseconds horizon, std::int64_t most_bytes);

  Database database_;
  bool is_new_;
  std::optional<Milliseconds> age_offset_;  // The store's own clock less the monotonic one.
};

}  // namespace pmu
