#include "daemon/history/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cerrno>

namespace pmu {

Cause cause_of_disk_error(int code) {
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) return Cause::kDiskFull;
  return code == EROFS || code == EACCES || code == EPERM ? Cause::kReadOnlyDisk : Cause::kOther;
}

std::int64_t Database::Row::number(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::bytes(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {first, first + sqlite3_column_bytes(statement_, column)};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

Error Database::failure(int status) const {
  const bool is_the_systems = status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
  const int code = is_the_systems ? sqlite3_system_errno(connection_.get()) : 0;
  Error error = code != 0 ? system_error(code, path_)
                          : Error{Reason::kReadFailed,
                                  fmt::format("{}: {}", path_, sqlite3_errmsg(connection_.get()))};
  error.cause = cause_of_disk_error(code);
  if (status == SQLITE_FULL) error.cause = Cause::kDiskFull;
  if (status == SQLITE_READONLY) error.cause = Cause::kReadOnlyDisk;
  // Our statements are fixed, so one that is refused has met a table that is not as we made it.
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
    error.cause = Cause::kDamagedFile;
  return error;
}

Result<Database> Database::open(const std::string& path, bool may_create) {
  constexpr int kPatienceMilliseconds = 2000;  // With another process that reads or writes.
  sqlite3* connection = nullptr;
  const int flags =
      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (may_create ? SQLITE_OPEN_CREATE : 0);
  const int status = sqlite3_open_v2(path.c_str(), &connection, flags, nullptr);
  Database database{connection, path};
  if (status != SQLITE_OK) return database.failure(status);
  sqlite3_busy_timeout(connection, kPatienceMilliseconds);
  return database;
}

Result<void> Database::run(std::string_view sql, Parameters parameters,
                           const std::function<void(const Row&)>& each_row) {
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()),
                                  &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner{statement, sqlite3_finalize};
  if (status != SQLITE_OK) return failure(status);
  int position = 0;
  for (const auto& parameter : parameters) {
    if (const auto* bytes = std::get_if<std::string_view>(&parameter)) {
      sqlite3_bind_blob64(statement, ++position, bytes->data(), bytes->size(), SQLITE_STATIC);
    } else {
      sqlite3_bind_int64(statement, ++position, std::get<std::int64_t>(parameter));
    }
  }
  for (status = sqlite3_step(statement); status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (each_row) each_row(Row{statement});
  }
  if (status != SQLITE_DONE) return failure(status);
  return {};
}

Result<void> Database::run_all(const std::string& sql) {
  const int status = sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr);
  if (status != SQLITE_OK) return failure(status);
  return {};
}

Result<std::int64_t> Database::number(std::string_view sql) {
  std::int64_t value = 0;
  const auto done = run(sql, {}, [&](const Row& row) { value = row.number(0); });
  if (!done) return done.error();
  return value;
}

}  // namespace pmu
