#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/direct/direct_backend.h"
#include "collectors/host/cgroup_accounts.h"
#include "collectors/host/descriptor_opener.h"

namespace pmu {

class OpenerClient;

struct PrivilegeNeeds {
  std::string sysfs = "/sys";  ///< Where it is mounted.
  bool direct = false;         ///< Some collector uses direct access.
  bool bpf = false;            ///< Some collector may count cgroups with BPF.
  bool serves = false;         ///< This process will face the network.
};

/// Keeps strong capabilities away from the process that serves HTTP. Where they are needed they
/// stay with the opener, a child process that also does all direct access, and loads BPF.
class Separation {
 public:
  /// Call it before any thread starts. A process that serves is left with CAP_PERFMON,
  /// CAP_NET_BIND_SERVICE and CAP_DAC_READ_SEARCH at most.
  static Result<std::unique_ptr<Separation>> start(const PrivilegeNeeds& needs);

  Separation(const Separation&) = delete;
  Separation& operator=(const Separation&) = delete;
  ~Separation() { end_opener(); }

  /// Waits for the opener to give every counter back and end. Sources that are still open then
  /// fail.
  void end_opener();

  /// Null if this process may open things itself. Its privileges are the opener's.
  DescriptorOpener* descriptors();
  AccountsOpener accounts() const { return accounts_; }
  DirectBackend& direct() { return *direct_; }
  /// The capabilities went with it, so only a restart helps.
  bool opener_died() const;

 private:
  Separation();
  Result<void> start_opener(const PrivilegeNeeds& needs, const std::vector<int>& capabilities);

  pid_t opener_ = 0;
  std::shared_ptr<OpenerClient> client_;
  bool opens_for_us_ = false;
  AccountsOpener accounts_;
  std::optional<DirectBackend> direct_;  // Never empty.
};

}  // namespace pmu
