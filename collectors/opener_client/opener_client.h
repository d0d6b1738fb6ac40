#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "collectors/direct/counter_service.h"
#include "collectors/host/descriptor_opener.h"
#include "collectors/opener_client/channel.h"

namespace pmu {

namespace wire {
struct Request;
struct Reply;
}  // namespace wire

/// The opener, as the process without privilege sees it. Any thread may call it.
class OpenerClient final : public DescriptorOpener, public direct::CounterService {
 public:
  /// `privileges` are the opener's.
  OpenerClient(Channel channel, std::string sysfs, Privileges privileges);

  /// Only a file that this process may not open goes to the opener.
  Result<UniqueFd> open_file(const std::string& path, bool for_writing) override;
  Result<std::vector<UniqueFd>> open_perf_group(const SourceSpec& spec) override;
  Result<double> count_known_loop() override;
  Privileges privileges() override { return privileges_; }

  Result<std::vector<direct::FoundUnit>> survey(const std::string& map) override;
  Result<direct::GroupId> open(const SourceSpec& spec) override;
  Result<Reading> read(direct::GroupId group) override;
  void close(direct::GroupId group) override;

  const Channel& channel() const { return channel_; }

 private:
  Result<wire::Reply> call(const wire::Request& request,
                           std::vector<UniqueFd>* descriptors = nullptr);
  Result<Message> exchange(const Message& request);

  std::mutex mutex_;  // One request is under way at a time.
  Channel channel_;
  std::string sysfs_;
  Privileges privileges_;
};

}  // namespace pmu
