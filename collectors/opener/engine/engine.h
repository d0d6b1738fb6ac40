#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "collectors/direct/counter_service.h"
#include "collectors/host/host.h"
#include "collectors/opener/engine/freeze_watch.h"
#include "collectors/opener/engine/group.h"
#include "collectors/opener/engine/journal.h"
#include "collectors/opener/engine/located_box.h"

namespace pmu::direct {

class BoxSchedule;

/// Counts on the registers themselves. It runs in the privileged process, on one thread, and takes
/// every request for hostile. Destroying it gives back every counter.
class Engine : public CounterService {
 public:
  Engine(Host& host, RegisterSpaces& spaces, std::string journal_folder);

  Result<std::vector<FoundUnit>> survey(const std::string& map) override;
  Result<GroupId> open(const GroupSpec& spec) override;
  Result<Reading> read(GroupId group) override;
  void close(GroupId group) override;

  /// Does what must be done between reads, and gives the time by which to call it again.
  Duration tend();

 private:
  struct KnownBox {
    const Unit* unit = nullptr;
    LocatedBox site;
  };

  Result<void> load_map(const std::string& name, const Machine& machine);
  Result<std::unique_ptr<Group>> open_group(const KnownBox& box, const GroupSpec& spec);
  bool others_count_in(int socket);

  Host& host_;
  RegisterSpaces& spaces_;
  Journal journal_;
  std::optional<RegisterMap> map_;
  std::map<std::string, KnownBox> boxes_;
  std::map<int, FreezeWatch> watches_;  ///< By socket.
  /// Has an entry for each programmable box that has been cleared of leftovers.
  std::map<std::string, std::weak_ptr<BoxSchedule>> schedules_;
  std::map<GroupId, std::pair<std::string, std::unique_ptr<Group>>> groups_;
  GroupId last_id_ = 0;
  Duration due_ = Duration::max();
};

}  // namespace pmu::direct
