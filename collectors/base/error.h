#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

namespace pmu {

/// Why something is not measured: the `reason` label of pmu_collector_status_info.
enum class Reason {
  kOk,
  kNotPresent,
  kNotSupported,
  kPermissionDenied,
  kFdLimit,
  kBusy,
  kYielded,
  kTimeout,
  kNotRecorded,
  kDisabled,
  kInvalid,
  kReadFailed,
};

inline constexpr std::array<std::string_view, 12> kReasonNames = {
    "ok",      "not_present", "not_supported", "permission_denied", "fd_limit", "busy",
    "yielded", "timeout",     "not_recorded",  "disabled",          "invalid",  "read_failed"};

constexpr std::string_view to_string(Reason reason) {
  return kReasonNames.at(static_cast<std::size_t>(reason));
}

/// What code may branch on, where the reason alone does not tell.
enum class Cause {
  kOther,
  kNoEvent,            ///< Nothing in the platform file gives it.
  kRuledOut,           ///< The platform file says that the processor cannot give it.
  kNeedsSwitch,        ///< It is off by design, until the configuration asks for it.
  kUnknownEvent,       ///< No catalog or PMU has an event of that name.
  kNeedsDirectAccess,  ///< The kernel cannot give it, and the registers can.
  kSourceDied,         ///< The source will never read again, unless it is opened anew.
  kDiskFull,
  kReadOnlyDisk,
  kDamagedFile,
  kNewerFormat,
};

struct Error {
  Reason reason = Reason::kInvalid;
  std::string message;  ///< The operation, the object and the cause.
  std::string fix;      ///< What the user can do about it, when known.
  int code = 0;         ///< The errno, if the system reported one.
  Cause cause = Cause::kOther;

  Error with_cause(Cause why) && {
    cause = why;
    return std::move(*this);
  }

  bool operator==(const Error&) const = default;
};

/// Bad input from a user or a file.
Error invalid(std::string message);

/// A failed system call, as "`what`: cause". Capture `code` from errno before anything else runs.
Error system_error(int code, std::string_view what);

/// The same error, with "`context`: " before its message.
Error in_context(std::string_view context, Error error);

/// The message and the fix on one line.
std::string describe(const Error& error);

}  // namespace pmu
