#include "daemon/process/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "daemon/process/streams.h"

namespace pmu {

namespace fs = std::filesystem;

Result<Output> Output::open(const std::string& path, Kind kind) {
  Output output{path, kind};
  if (path.empty()) return output;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  // These name a descriptor that someone else holds, even where it leads to a regular file.
  const bool is_borrowed =
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
  const bool is_dangling_link = !fs::exists(status) && fs::is_symlink(path, error);
  if (is_borrowed || is_dangling_link || (fs::exists(status) && !fs::is_regular_file(status))) {
    output.file_ = UniqueFd{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)};
    if (!output.file_) return output.failure(errno);
    return output;
  }

  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) return output.failure(error.value());
  output.target_ = target;
  const fs::path written = fs::exists(status) ? target : target.parent_path() / ".";
  if (::faccessat(AT_FDCWD, written.c_str(), W_OK, AT_EACCESS) != 0) return output.failure(errno);
  return output;
}

Result<void> Output::write(std::string_view text) {
  if (path_.empty()) return write_standard_output(text);
  return file_ ? append(text) : replace_file(text);
}

Result<void> Output::replace_file(std::string_view text) {
  const std::string draft =
      fs::path{target_}.replace_filename(fmt::format(".pmu-exporter-{:x}", std::random_device{}()));
  file_ = UniqueFd{::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
  if (!file_) return errno == EACCES || errno == EROFS ? overwrite_file(text) : failure(errno);
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  if (replaces) {
    // Only root can give a file away, and for anyone else the mode is enough.
    std::ignore = ::fchown(file_.get(), old.st_uid, old.st_gid);
    ::fchmod(file_.get(), old.st_mode & ACCESSPERMS);
  }

  Result<void> done = append(text);
  if (done && replaces && kind_ == Kind::kStream) {
    ::unlink(draft.c_str());  // It has shown that there is room.
    return overwrite_file(text);
  }
  if (done && (::fsync(file_.get()) != 0 || ::rename(draft.c_str(), target_.c_str()) != 0)) {
    done = errno == EBUSY || errno == EPERM ? overwrite_file(text) : failure(errno);
  }
  ::unlink(draft.c_str());
  return done;
}

/// It also serves a file that may be written but not replaced, such as one that is mounted into a
/// container.
Result<void> Output::overwrite_file(std::string_view text) {
  file_ = UniqueFd{::open(target_.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)};
  if (!file_) return failure(errno);
  return append(text);
}

Result<void> Output::append(std::string_view text) {
  const off_t whole = ::lseek(file_.get(), 0, SEEK_CUR);
  auto written = write_all(file_.get(), text, path_);
  if (!written && !target_.empty()) std::ignore = ::ftruncate(file_.get(), whole);
  return written;
}

}  // namespace pmu
