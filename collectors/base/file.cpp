#include "collectors/base/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace pmu {

constexpr int kBlockSize = 16384;

Result<std::string> read_bytes(const std::string& path, std::size_t limit) {
  const UniqueFd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) {
    const int code = errno;
    return system_error(code, "open " + path);
  }
  return read_bytes(file, path, limit);
}

Result<std::string> read_bytes(const UniqueFd& file, const std::string& path, std::size_t limit) {
  std::string bytes;
  // A string that grows by doubling would hold up to twice the file.
  if (struct stat status{}; ::fstat(file.get(), &status) == 0 && status.st_size > kBlockSize) {
    bytes.reserve(std::min<std::size_t>(status.st_size, limit + kBlockSize));
  }
  std::array<char, kBlockSize> block;
  while (bytes.size() <= limit) {
    const ssize_t size = ::read(file.get(), block.data(), block.size());
    if (size == 0) return bytes;
    if (size > 0) {
      bytes.append(block.data(), size);
    } else if (const int code = errno; code != EINTR) {
      return system_error(code, "read " + path);
    }
  }
  return invalid(fmt::format("{}: larger than the limit of {} KiB", path, limit / 1024));
}

Result<std::string> read_text(const std::string& path, std::size_t limit) {
  auto text = read_bytes(path, limit);
  if (!text) return text;
  if (text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff")) {
    return invalid(path + ": saved as UTF-16; save it as UTF-8");
  }
  if (text->starts_with("\xef\xbb\xbf")) text->erase(0, 3);
  return text;
}

}  // namespace pmu
