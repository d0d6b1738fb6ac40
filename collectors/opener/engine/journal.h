#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "collectors/base/result.h"
#include "collectors/base/unique_fd.h"

namespace pmu::direct {

/// A file, shared by all instances on the machine, that says what we wrote to which register. A
/// live owner holds a lock on its entry, so an entry without one is the leftover of a process that
/// died.
class Journal {
 public:
  /// The folder should not outlast a boot. It is made when first needed.
  explicit Journal(std::string folder) : folder_(std::move(folder)) {}

  /// Takes a register's entry and gives what a dead owner wrote. Reason::kBusy if its owner
  /// lives.
  Result<std::optional<std::uint64_t>> lock(const std::string& key);
  Result<void> write(const std::string& key, std::optional<std::uint64_t> value);
  void unlock(const std::string& key);

  /// Learns of the entries that other instances have made. It creates nothing.
  void refresh();
  /// Whether anyone has ever claimed the register, as of the last refresh.
  bool knows(const std::string& key) const { return slots_.contains(key); }

 private:
  Result<void> open_file(bool create);
  void read_new_keys();
  Result<void> add_key(const std::string& key);
  Error failure(int code, std::string_view operation) const;

  std::string folder_;
  UniqueFd file_;
  std::map<std::string, std::int64_t> slots_;  // The offset of each key's record.
  std::int64_t end_ = 0;
};

}  // namespace pmu::direct
