#pragma once

#include <string>
#include <string_view>

#include "collectors/base/result.h"
#include "collectors/base/unique_fd.h"

namespace pmu {

/// Where a command's results go. In a file each write appears whole or not at all, and an older
/// file stays until the first write has succeeded.
class Output {
 public:
  enum class Kind {
    kDocument,  ///< It takes the older file's place in one step.
    kStream,    ///< It goes into the older file itself, which `tail -f` may be following.
  };

  /// An empty path is standard output. A path that cannot be written fails here.
  static Result<Output> open(const std::string& path, Kind kind);

  Result<void> write(std::string_view text);

 private:
  Output(std::string path, Kind kind) : path_(std::move(path)), kind_(kind) {}

  Result<void> replace_file(std::string_view text);
  Result<void> overwrite_file(std::string_view text);
  Result<void> append(std::string_view text);
  Error failure(int code) const { return system_error(code, "write " + path_); }

  std::string path_;
  Kind kind_;
  std::string target_;  // The file that the path leads to, through any links.
  UniqueFd file_;       // A regular file is opened at the first write.
};

}  // namespace pmu
