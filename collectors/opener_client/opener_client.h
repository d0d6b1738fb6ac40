#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "collectors/direct/counter_service.h"
#include "collectors/host/cgroup_accounts.h"
#include "collectors/host/descriptor_opener.h"
#include "collectors/opener_client/channel.h"

namespace pmu {

namespace wire {
struct Request;
struct Reply;
}  // namespace wire

/// One side's ends of the two connections to the opener.
struct OpenerChannels {
  static Result<std::pair<OpenerChannels, OpenerChannels>> make_pair();

  Channel registers;    ///< Requests are answered in turn, because units share their controls.
  Channel descriptors;  ///< Each request brings a socket for its reply, so none waits for another.
};

/// The opener, as the process without privilege sees it. Any thread may call it.
class OpenerClient final : public DescriptorOpener, public direct::CounterService {
 public:
  /// `privileges` are the opener's.
  OpenerClient(OpenerChannels channels, std::string sysfs, Privileges privileges);

  /// Only a file that this process may not open goes to the opener.
  Result<UniqueFd> open_file(const std::string& path, bool for_writing) override;
  Result<std::vector<UniqueFd>> open_perf_group(const PerfGroupSpec& spec) override;
  Result<double> count_known_loop() override;
  Privileges privileges() override { return privileges_; }

  Result<std::vector<direct::FoundUnit>> survey(const std::string& map) override;
  Result<direct::GroupId> open(const direct::GroupSpec& spec) override;
  Result<Reading> read(direct::GroupId group) override;
  void close(direct::GroupId group) override;

  Result<std::unique_ptr<CgroupAccounts>> open_accounts(const AccountsShape& shape);

  const OpenerChannels& channels() const { return channels_; }

 private:
  Result<wire::Reply> call_registers(const wire::Request& request);
  /// Gives the socket on which the reply will come.
  Result<Channel> send_apart(const wire::Request& request);
  Result<wire::Reply> call_descriptors(const wire::Request& request,
                                       std::vector<UniqueFd>& descriptors);

  std::mutex registers_mutex_;    // Held until the reply has come.
  std::mutex descriptors_mutex_;  // Held only while a request is sent.
  OpenerChannels channels_;
  std::string sysfs_;
  Privileges privileges_;
};

}  // namespace pmu
