#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "collectors/base/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace pmu {

/// One connection to an SQLite file, with errors as values. One thread uses it at a time.
class Database {
 public:
  /// Bytes are bound as a blob, and must outlive the call.
  using Parameters = std::initializer_list<std::variant<std::int64_t, std::string_view>>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t number(int column) const;
    std::string bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// A file that may not be written is opened for reading.
  static Result<Database> open(const std::string& path, bool may_create);

  /// Runs one statement.
  Result<void> run(std::string_view sql, Parameters parameters = {},
                   const std::function<void(const Row&)>& each_row = {});
  /// Runs statements in turn, until one fails.
  Result<void> run_all(const std::string& sql);
  /// The first column of the last row, or 0 if there is no row.
  Result<std::int64_t> number(std::string_view sql);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  Database(sqlite3* connection, std::string path)
      : connection_(connection), path_(std::move(path)) {}
  Error failure(int status) const;

  std::unique_ptr<sqlite3, Close> connection_;
  std::string path_;
};

/// The cause that an errno gives a failed write.
Cause cause_of_disk_error(int code);

}  // namespace pmu
