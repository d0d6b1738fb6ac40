#include "collectors/opener/engine/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace pmu::direct {
namespace {

/// Records are appended and never move.
struct Record {
  std::array<char, 48> key{};
  std::uint64_t in_use = 0;
  std::uint64_t written = 0;
};

constexpr std::int64_t kRecordSize = sizeof(Record);
/// Far more than the registers of the largest machine. The byte here is locked to append.
constexpr std::int64_t kSizeLimit = kRecordSize << 18;

/// These locks belong to the open file, and go when its process dies.
bool set_lock(int file, int command, short type, std::int64_t offset) {
  struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  return ::fcntl(file, command, &lock) == 0;
}

}  // namespace

Error Journal::failure(int code, std::string_view operation) const {
  Error error = system_error(code, fmt::format("{} {}/claims", operation, folder_));
  // It is not the hardware that is absent.
  if (error.reason == Reason::kNotPresent || code == EROFS)
    error.reason = Reason::kPermissionDenied;
  error.fix = "programmable counters need that folder to be writable";
  return error;
}

Result<void> Journal::open_file(bool create) {
  if (file_) return {};
  if (create && ::mkdir(folder_.c_str(), 0755) != 0 && errno != EEXIST) {
    return failure(errno, "make");
  }
  // The unprivileged process may be able to write to the folder: follow no link that it left.
  const UniqueFd folder{::open(folder_.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  if (!folder) return failure(errno, "open");
  UniqueFd file{::openat(folder.get(), "claims",
                         O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | (create ? O_CREAT : 0),
                         0600)};
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) return failure(errno, "open");
  if (!S_ISREG(status.st_mode) || status.st_nlink != 1) return failure(EPERM, "open");
  file_ = std::move(file);
  return {};
}

void Journal::read_new_keys() {
  Record record;
  while (end_ < kSizeLimit && ::pread(file_.get(), &record, kRecordSize, end_) == kRecordSize) {
    slots_.emplace(std::string{record.key.data(), ::strnlen(record.key.data(), record.key.size())},
                   end_);
    end_ += kRecordSize;
  }
}

void Journal::refresh() {
  if (open_file(false)) read_new_keys();
}

Result<void> Journal::add_key(const std::string& key) {
  if (key.size() > Record{}.key.size()) return failure(ENAMETOOLONG, "add to");
  if (auto opened = open_file(true); !opened) return opened;
  if (!set_lock(file_.get(), F_OFD_SETLKW, F_WRLCK, kSizeLimit)) return failure(errno, "lock");
  read_new_keys();
  Result<void> added;
  if (!knows(key) && end_ >= kSizeLimit) added = failure(EFBIG, "add to");
  if (!knows(key) && added) {
    slots_[key] = end_;
    added = write(key, std::nullopt);
    if (added) {
      end_ += kRecordSize;
    } else {
      slots_.erase(key);
    }
  }
  set_lock(file_.get(), F_OFD_SETLK, F_UNLCK, kSizeLimit);
  return added;
}

Result<std::optional<std::uint64_t>> Journal::lock(const std::string& key) {
  if (!knows(key)) {
    if (auto added = add_key(key); !added) return added.error();
  }
  const std::int64_t offset = slots_.at(key);
  if (!set_lock(file_.get(), F_OFD_SETLK, F_WRLCK, offset)) {
    if (errno != EAGAIN && errno != EACCES) return failure(errno, "lock");
    return Error{Reason::kBusy, "another pmu-exporter holds " + key};
  }
  Record record;
  const bool whole = ::pread(file_.get(), &record, kRecordSize, offset) == kRecordSize;
  return whole && record.in_use != 0 ? std::optional{record.written} : std::nullopt;
}

Result<void> Journal::write(const std::string& key, std::optional<std::uint64_t> value) {
  Record record{.in_use = value ? 1U : 0U, .written = value.value_or(0)};
  key.copy(record.key.data(), record.key.size());
  const ssize_t put = ::pwrite(file_.get(), &record, kRecordSize, slots_.at(key));
  if (put == kRecordSize) return {};
  return failure(put < 0 ? errno : ENOSPC, "write");
}

void Journal::unlock(const std::string& key) {
  set_lock(file_.get(), F_OFD_SETLK, F_UNLCK, slots_.at(key));
}

}  // namespace pmu::direct
