#include "tests/rig/fake_host.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "collectors/base/text.h"
#include "tests/rig/machine_tree.h"

namespace pmu::test {

/// Groups that are `shared` and alike have one of these between them.
struct FakeHost::Events {
  Events(FakeHost& owner, FakePerf::Handle opened) : host(owner), group(opened) {
    host.descriptors_ += group->spec.counters.size();
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() {
    host.descriptors_ -= group->spec.counters.size();
    host.perf_.close(group);
  }

  FakeHost& host;
  FakePerf::Handle group;
};

class FakeHost::Group final : public PerfGroup {
 public:
  explicit Group(std::shared_ptr<Events> events)
      : events_(std::move(events)),
        host_(events_->host),
        group_(events_->group),
        start_(group_->reading) {}

  ~Group() override {
    const std::lock_guard lock{host_.mutex_};
    events_.reset();
  }

  int descriptor(std::size_t event) const override {
    const CounterSpec& counter = group_->spec.counters.at(event);
    return counter.cpu_clock ? FakeAccounts::kClock
                             : static_cast<int>(counter.encoding.config[0] & 0xffff);
  }

  Result<void> read(Reading& reading) override {
    std::unique_lock lock{host_.mutex_};
    ++host_.calls_.reads;
    const auto is_free = [this] { return !host_.blocked_ || !group_->has(*host_.blocked_); };
    if (!is_free()) {
      ++host_.blocked_reads_;
      host_.blocking_changed_.notify_all();
      host_.blocking_changed_.wait(lock, is_free);
      --host_.blocked_reads_;
    }
    if (auto done = host_.perf_.read(*group_, reading); !done) return done;
    reading.enabled -= start_.enabled;
    reading.running -= start_.running;
    for (std::size_t i = 0; i < reading.values.size(); ++i)
      reading.values[i].count -= start_.values[i].count;
    if (host_.reads_another_die(*group_)) {
      // That die's registers have nothing to do with this one's, and go on rising.
      for (Value& value : reading.values) value.count += std::uint64_t(host_.calls_.reads) << 32;
    }
    return {};
  }

 private:
  std::shared_ptr<Events> events_;
  FakeHost& host_;
  FakePerf::Handle group_;
  Reading start_;
};

class FakeHost::File final : public NumberFile {
 public:
  File(FakeHost& host, std::string path) : host_(host), path_(std::move(path)) {
    if (is_a_source()) ++host_.descriptors_;
  }

  ~File() override {
    const std::lock_guard lock{host_.mutex_};
    if (is_a_source()) --host_.descriptors_;
  }

  Result<std::int64_t> read() override {
    const std::lock_guard lock{host_.mutex_};
    const auto text = host_.machine_.files.bytes(path_);
    if (!text) return system_error(ENODEV, "read " + path_);
    if (const auto number = parse_double(*text)) return static_cast<std::int64_t>(*number);
    return Error{Reason::kReadFailed, fmt::format("{} reads '{}'", path_, trim(*text))};
  }

 private:
  /// The kernel's settings are watched through descriptors that a plan leaves in reserve.
  bool is_a_source() const {
    return !path_.starts_with("/proc/sys/") && !path_.starts_with("/sys/kernel/");
  }

  FakeHost& host_;
  std::string path_;
};

FakeHost::FakeHost(FakeMachine machine)
    : machine_(std::move(machine)),
      perf_(machine_, machine_.files.bytes("/proc/sys/kernel/nmi_watchdog") == "1\n") {
  write_topology(machine_, machine_.files);
  write_sensors(machine_, machine_.files);
  write_pmus();
}

void FakeHost::write_pmus() {
  for (const auto& pmu : machine_.pmus) {
    const auto next_type = static_cast<std::uint32_t>(perf_types_.size() + 1);
    write_pmu(machine_, pmu, perf_types_.try_emplace(pmu.name, next_type).first->second,
              machine_.files);
  }
}

Result<void> FakeHost::note_open(const std::string& path) {
  opened_.insert(path);
  const auto denied = denied_files_.find(path);
  if (denied != denied_files_.end() && denied->second != 0) {
    return system_error(denied->second, "open " + path);
  }
  if (!machine_.files.bytes(path)) return system_error(ENOENT, "open " + path);
  return {};
}

bool FakeHost::may_count() const {
  const auto level = machine_.files.bytes("/proc/sys/kernel/perf_event_paranoid");
  const int paranoid = parse_int(level.value_or("")).value_or(2);
  return privileges_.sys_admin || paranoid <= (privileges_.perfmon ? 2 : 0);
}

Result<std::string> FakeHost::read_file(const std::string& path) {
  const std::lock_guard lock{mutex_};
  if (const auto opened = note_open(path); !opened) return opened.error();
  return *machine_.files.bytes(path);
}

Result<void> FakeHost::write_file(const std::string& path, std::string_view text) {
  const std::lock_guard lock{mutex_};
  written_.insert(path);
  if (auto opened = note_open(path); !opened) return opened;
  machine_.files.set_bytes(path, std::string{text});
  return {};
}

Result<std::vector<std::string>> FakeHost::list_folder(const std::string& path) {
  const std::lock_guard lock{mutex_};
  opened_.insert(path);
  auto names = machine_.files.names(path);
  if (names.empty()) return system_error(ENOENT, "open " + path);
  return names;
}

Result<std::vector<Subfolder>> FakeHost::list_subfolders(const std::string& path) {
  const auto names = list_folder(path);
  if (!names) return names.error();
  const std::lock_guard lock{mutex_};
  std::vector<Subfolder> folders;
  for (const auto& name : *names) {
    const std::string entry = fmt::format("{}/{}", path, name);
    if (machine_.files.bytes(entry) || machine_.files.target(entry)) continue;
    folders.push_back({name, folder_ids_.try_emplace(entry, ++last_folder_id_).first->second});
  }
  return folders;
}

Result<std::string> FakeHost::read_link(const std::string& path) {
  const std::lock_guard lock{mutex_};
  opened_.insert(path);
  if (auto target = machine_.files.target(path)) return *std::move(target);
  return system_error(ENOENT, "read the link " + path);
}

Result<std::unique_ptr<PerfGroup>> FakeHost::open_perf_group(const PerfGroupSpec& spec) {
  const std::lock_guard lock{mutex_};
  ++calls_.opens;
  if (!may_count()) return system_error(EACCES, "open " + spec.pmu);
  if (descriptors_ + spec.counters.size() > descriptor_limit_) {
    return system_error(EMFILE, "open " + spec.pmu);
  }
  const auto type = perf_types_.find(spec.pmu);
  if (type == perf_types_.end() || type->second != spec.perf_type) {
    return system_error(ENOENT, "open " + spec.pmu);
  }
  for (const auto& each : spec.shared ? shared_ : decltype(shared_){}) {
    const auto events = each.lock();
    if (!events || events->group->dead) continue;
    const PerfGroupSpec& open = events->group->spec;
    if (open.cpu == spec.cpu && open.counters == spec.counters)
      return std::make_unique<Group>(events);
  }
  const auto group = perf_.open(spec);
  if (!group) return group.error();
  const auto events = std::make_shared<Events>(*this, *group);
  if (spec.shared) shared_.push_back(events);
  return std::make_unique<Group>(events);
}

Result<std::unique_ptr<CgroupAccounts>> FakeHost::open_cgroup_accounts(
    const AccountsShape& /*shape*/) {
  if (!allows_bpf_) return system_error(EPERM, "load the BPF program");
  return accounts_.open();
}

FakeAccounts& FakeHost::allow_bpf() {
  allows_bpf_ = true;
  return accounts_;
}

Result<std::unique_ptr<NumberFile>> FakeHost::open_number_file(const CounterSpec& spec) {
  const std::lock_guard lock{mutex_};
  if (const auto opened = note_open(spec.path); !opened) return opened.error();
  if (descriptors_ >= descriptor_limit_) return system_error(EMFILE, "open " + spec.path);
  return std::make_unique<File>(*this, spec.path);
}

std::optional<CpuId> FakeHost::current_cpu() {
  const std::lock_guard lock{mutex_};
  return current_cpu_;
}

void FakeHost::run_on(std::span<const CpuId> cpus, const std::function<void()>& work) {
  if (!run_only_on(cpus, work)) work();
}

bool FakeHost::run_only_on(std::span<const CpuId> cpus, const std::function<void()>& work) {
  if (const std::lock_guard lock{mutex_}; std::ranges::count(cpus, current_cpu_) == 0) {
    if (is_confined_) return false;
    current_cpu_ = calls_.moves.emplace_back(cpus.back());
  }
  work();
  return true;
}

void FakeHost::confine_to(CpuId cpu) {
  const std::lock_guard lock{mutex_};
  current_cpu_ = cpu;
  is_confined_ = true;
}

/// Linux reads Intel's uncore and RAPL on the caller's CPU if that is in the event's socket.
bool FakeHost::reads_another_die(const OpenGroup& group) const {
  const auto reader = std::ranges::find(machine_.cpus, current_cpu_.value, &FakeCpu::id);
  return machine_.processor.vendor == "GenuineIntel" &&
         (group.spec.pmu == "power" || group.spec.pmu.starts_with("uncore_")) &&
         reader != machine_.cpus.end() && reader->socket == group.cpu.socket &&
         reader->die != group.cpu.die;
}

Duration FakeHost::now() {
  const std::lock_guard lock{mutex_};
  return now_;
}

Privileges FakeHost::privileges() {
  const std::lock_guard lock{mutex_};
  return privileges_;
}

std::size_t FakeHost::raise_descriptor_limit() {
  const std::lock_guard lock{mutex_};
  return descriptor_limit_;
}

Result<std::uint32_t> FakeHost::ask_hsmp(int socket, std::uint32_t message) {
  const std::scoped_lock lock{mutex_};
  if (hsmp_answers_.empty()) return system_error(ENOENT, "open /dev/hsmp");
  const auto answer = hsmp_answers_.find({socket, message});
  if (answer == hsmp_answers_.end()) return system_error(ENOMSG, "ask /dev/hsmp");
  return answer->second;
}

void FakeHost::set_hsmp_answer(int socket, std::uint32_t message, std::uint32_t answer) {
  const std::scoped_lock lock{mutex_};
  hsmp_answers_[{socket, message}] = answer;
}

Result<double> FakeHost::count_known_loop() {
  const std::lock_guard lock{mutex_};
  ++calls_.known_loops;
  if (!may_count()) return system_error(EACCES, "count this thread's instructions");
  return known_loop_share_;
}

void FakeHost::advance(Duration time) {
  const std::lock_guard lock{mutex_};
  now_ += time;
  perf_.advance(time);
  for (auto& [path, file] : rising_files_) {
    file.value = std::fmod(file.value + file.per_second * to_seconds(time), file.wrap);
    machine_.files.set(path, fmt::format("{:.0f}", std::floor(file.value)));
  }
}

void FakeHost::count(const Select& select, std::uint64_t events) {
  const std::lock_guard lock{mutex_};
  perf_.count(select, events);
}

void FakeHost::set_rate(const Select& select, double per_second) {
  const std::lock_guard lock{mutex_};
  perf_.set_rate(select, per_second);
}

void FakeHost::set_share(const Select& select, double share) {
  const std::lock_guard lock{mutex_};
  perf_.set_share(select, share);
}

void FakeHost::deny(const Select& select, int code) {
  const std::lock_guard lock{mutex_};
  perf_.deny(select, code);
}

void FakeHost::fail_reads(const Select& select, int code) {
  const std::lock_guard lock{mutex_};
  perf_.fail_reads(select, code);
}

void FakeHost::block(const Select& select) {
  const std::lock_guard lock{mutex_};
  blocked_ = select;
}

void FakeHost::unblock() {
  const std::lock_guard lock{mutex_};
  blocked_.reset();
  blocking_changed_.notify_all();
}

void FakeHost::wait_until_blocked() {
  std::unique_lock lock{mutex_};
  blocking_changed_.wait(lock, [this] { return blocked_reads_ > 0; });
}

void FakeHost::set_online(int cpu, bool online) {
  const std::lock_guard lock{mutex_};
  for (auto& each : machine_.cpus) {
    if (each.id == cpu) each.online = online;
  }
  write_topology(machine_, machine_.files);
  write_pmus();
  perf_.stop_orphans();
}

void FakeHost::load_driver(const std::vector<FakePmu>& pmus) {
  const std::lock_guard lock{mutex_};
  machine_.pmus.insert(machine_.pmus.end(), pmus.begin(), pmus.end());
  write_pmus();
}

std::vector<FakePmu> FakeHost::unload_driver(const std::string& family) {
  const std::lock_guard lock{mutex_};
  auto pmus = machine_.remove(family);
  for (const auto& pmu : pmus) machine_.files.remove("/sys/bus/event_source/devices/" + pmu.name);
  perf_.stop_orphans();
  return pmus;
}

void FakeHost::set_file(const std::string& path, const std::string& text) {
  const std::lock_guard lock{mutex_};
  machine_.files.set(path, text);
}

void FakeHost::remove_file(const std::string& path) {
  const std::lock_guard lock{mutex_};
  machine_.files.remove(path);
  folder_ids_.erase(path);
  perf_.stop_orphans();
}

void FakeHost::deny_file(const std::string& path, int code) {
  const std::lock_guard lock{mutex_};
  denied_files_[path] = code;
}

void FakeHost::set_file_rate(const std::string& path, double per_second, std::uint64_t wrap) {
  const std::lock_guard lock{mutex_};
  const double value = parse_double(machine_.files.bytes(path).value_or("")).value_or(0);
  rising_files_[path] = {value, per_second, static_cast<double>(wrap)};
}

void FakeHost::set_privileges(Privileges privileges) {
  const std::lock_guard lock{mutex_};
  privileges_ = privileges;
}

void FakeHost::set_descriptor_limit(std::size_t limit) {
  const std::lock_guard lock{mutex_};
  descriptor_limit_ = limit;
}

void FakeHost::set_known_loop_share(Result<double> share) {
  const std::lock_guard lock{mutex_};
  known_loop_share_ = std::move(share);
}

void FakeHost::set_time_in_guests(double share) {
  const std::lock_guard lock{mutex_};
  perf_.set_time_in_guests(share);
}

std::set<std::string> FakeHost::paths_opened() const {
  const std::lock_guard lock{mutex_};
  return opened_;
}

std::set<std::string> FakeHost::paths_written() const {
  const std::lock_guard lock{mutex_};
  return written_;
}

std::vector<PerfGroupSpec> FakeHost::open_groups(const Select& select) const {
  const std::lock_guard lock{mutex_};
  std::vector<PerfGroupSpec> specs;
  for (const auto& group : perf_.groups()) {
    if (group.has(select)) specs.push_back(group.spec);
  }
  return specs;
}

std::size_t FakeHost::descriptors() const {
  const std::lock_guard lock{mutex_};
  return descriptors_;
}

int FakeHost::free_counters(const std::string& pmu, int cpu) const {
  const std::lock_guard lock{mutex_};
  return perf_.free_counters(pmu, cpu);
}

FakeHost::Calls FakeHost::calls() const {
  const std::lock_guard lock{mutex_};
  return calls_;
}

}  // namespace pmu::test
