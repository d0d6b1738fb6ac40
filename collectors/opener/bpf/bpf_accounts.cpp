#include "collectors/opener/bpf/bpf_accounts.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <unordered_map>

#include "collectors/host/descriptor_opener.h"
#include "collectors/opener/bpf/layout.h"

namespace pmu {

std::string_view accounts_program();  // The build generates it.

namespace {

static_assert(MOST_COLUMNS == kMostCgroupColumns && MOST_LEVELS == kMostCgroupLevels);

constexpr std::uint32_t kMostLineages = 8192;
constexpr std::array kAccountMaps = {"accounts_0", "accounts_1"};
constexpr std::array kLineageMaps = {"lineages_0", "lineages_1"};

using BpfObject = std::unique_ptr<bpf_object, void (*)(bpf_object*)>;

/// libbpf refuses options whose padding is not zero.
template <typename Options>
Options empty_options() {
  Options options;
  std::memset(&options, 0, sizeof(options));
  options.sz = sizeof(options);
  return options;
}

std::uint32_t account_bytes(const AccountsShape& shape) {
  return (1 + shape.columns) * sizeof(std::uint64_t);
}

/// A bank has an entry for each pair of a cgroup and a CPU that have met since it was emptied.
std::uint32_t accounts_in_a_bank(const AccountsShape& shape) {
  constexpr std::uint64_t kForEachCpu = 1024;
  constexpr std::uint64_t kMostBytes = 12 << 20;
  constexpr std::uint64_t kKernelsBytesEach = 80;
  return static_cast<std::uint32_t>(
      std::min(std::max<std::uint64_t>(shape.cpus, 8) * kForEachCpu,
               kMostBytes / (kKernelsBytesEach + account_bytes(shape))));
}

Error explain_load(int code) {
  Error error = system_error(code, "load the BPF program");
  if (code == EPERM || code == EACCES || code == ENOSYS) {
    error.fix = "it needs CAP_BPF and CAP_PERFMON, and a seccomp filter that allows bpf()";
  } else if (code == EINVAL || code == ENOENT) {
    error.reason = Reason::kNotSupported;
    error.fix = "it needs Linux 5.15 or later, with CONFIG_BPF_EVENTS";
  }
  return error;
}

/// Takes all entries out of a hash map, and gives each key and value as 64-bit words.
Result<void> empty_map(const bpf_map* map, const auto& take) {
  constexpr std::uint32_t kBatch = 1024;
  const std::size_t key_words = bpf_map__key_size(map) / sizeof(std::uint64_t);
  const std::size_t value_words = bpf_map__value_size(map) / sizeof(std::uint64_t);
  std::vector<std::uint64_t> keys(kBatch * key_words);
  std::vector<std::uint64_t> values(kBatch * value_words);
  std::uint32_t position = 0;
  for (bool is_first = true;; is_first = false) {
    std::uint32_t count = kBatch;
    const int code =
        -bpf_map_lookup_and_delete_batch(bpf_map__fd(map), is_first ? nullptr : &position,
                                         &position, keys.data(), values.data(), &count, nullptr);
    if (code != 0 && code != ENOENT) return system_error(code, "read the cgroups' accounts");
    for (std::size_t i = 0; i < count; ++i) {
      take(std::span{keys}.subspan(i * key_words, key_words),
           std::span{values}.subspan(i * value_words, value_words));
    }
    if (code == ENOENT) return {};
  }
}

class BpfAccounts final : public CgroupAccounts {
 public:
  BpfAccounts(BpfObject object, AccountsShape shape)
      : object_(std::move(object)), shape_(std::move(shape)) {}

  Result<void> load() {
    const int cpus = libbpf_num_possible_cpus();
    if (cpus <= 0) return system_error(-cpus, "count the possible CPUs");
    bpf_map__set_initial_value(map(".rodata"), &shape_.columns, sizeof(shape_.columns));
    bpf_map__set_max_entries(map("counters"), cpus * shape_.columns);
    for (const char* name : kAccountMaps) {
      bpf_map__set_max_entries(map(name), accounts_in_a_bank(shape_));
      bpf_map__set_value_size(map(name), account_bytes(shape_));
    }
    for (const char* name : kLineageMaps) bpf_map__set_max_entries(map(name), kMostLineages);
    if (const int code = -bpf_object__load(object_.get()); code != 0) return explain_load(code);

    for (const auto& [name, tracepoint] : {std::pair{"on_mkdir", "cgroup_mkdir"},
                                           {"on_rmdir", "cgroup_rmdir"},
                                           {"on_move", "cgroup_attach_task"}}) {
      const int link = bpf_raw_tracepoint_open(tracepoint, program(name));
      if (link < 0) return explain_load(-link);
      attachments_.emplace_back(link);
    }
    return {};
  }

  Result<void> watch(CpuId cpu, std::uint32_t first_counter,
                     const std::vector<int>& events) override {
    if (cpu.value < 0 || events.size() > shape_.columns || watched_.contains(cpu.value)) {
      return invalid("the BPF program was not loaded for these counters");
    }
    for (std::uint32_t slot = cpu.value * shape_.columns; const int event : events) {
      const int code =
          event < 0 ? 0
                    : -bpf_map_update_elem(bpf_map__fd(map("counters")), &slot, &event, BPF_ANY);
      if (code != 0) return system_error(code, "give a counter to the BPF program");
      ++slot;
    }
    watched_[cpu.value] = {first_counter, events.size()};
    if (auto started = flush(cpu); !started) return started;
    return attach_to_switches(cpu);
  }

  Result<Bookings> drain(const std::vector<CpuId>& cpus) override {
    const std::size_t full = std::exchange(bank_, 1 - bank_);
    for (const CpuId cpu : cpus) {
      if (!watched_.contains(cpu.value)) continue;
      // A CPU that has just gone offline has nothing more to book.
      if (auto done = flush(cpu); !done && done.error().code != ENXIO) return done.error();
    }
    const program_status before = std::exchange(at_last_drain_, status());
    Bookings bookings{.refused = at_last_drain_.refused - before.refused};
    if (auto taken = take_bank(full, bookings.usage); !taken) return taken.error();
    return bookings;
  }

  Result<Notice> notice() override {
    const program_status now = status();
    return Notice{
        .cgroup_changes = now.cgroup_changes,
        .needs_reading = now.accounts - at_last_drain_.accounts > accounts_in_a_bank(shape_) / 2 ||
                         now.lineages - at_last_drain_.lineages > kMostLineages / 2};
  }

 private:
  struct Columns {
    std::uint32_t first_counter = 0;
    std::size_t count = 0;
  };

  bpf_map* map(const char* name) const { return bpf_object__find_map_by_name(object_.get(), name); }
  int program(const char* name) const {
    return bpf_program__fd(bpf_object__find_program_by_name(object_.get(), name));
  }

  program_status status() const {
    const std::uint32_t first = 0;
    program_status found{};
    bpf_map_lookup_elem(bpf_map__fd(map("status")), &first, &found);
    return found;
  }

  Result<void> flush(CpuId cpu) const {
    const std::uint64_t bank = bank_;
    auto run = empty_options<bpf_test_run_opts>();
    run.ctx_in = &bank;
    run.ctx_size_in = sizeof(bank);
    run.flags = BPF_F_TEST_RUN_ON_CPU;
    run.cpu = cpu.value;
    const int code = -bpf_prog_test_run_opts(program("flush"), &run);
    if (code == 0) return {};
    return system_error(code, fmt::format("run the BPF program on CPU {}", cpu.value));
  }

  /// The event `cgroup-switches` goes by the perf_event controller. Where that does not follow
  /// cgroup v2, the event would stay silent, and every switch of tasks must serve.
  bool sees_cgroup_switches(CpuId cpu) const {
    return !shape_.some_cgroup.empty() &&
           LocalOpener{}.open_perf_group(
               {.cpu = cpu, .cgroup = shape_.some_cgroup + "/", .counters = {{.cpu_clock = true}}});
  }

  Result<void> attach_to_switches(CpuId cpu) {
    if (!switch_event_) {
      switch_event_ = sees_cgroup_switches(cpu) ? PERF_COUNT_SW_CGROUP_SWITCHES
                                                : PERF_COUNT_SW_CONTEXT_SWITCHES;
    }
    perf_event_attr attributes{
        .type = PERF_TYPE_SOFTWARE, .size = sizeof(attributes), .config = *switch_event_};
    attributes.sample_period = 1;
    attributes.pinned = 1;
    UniqueFd event{static_cast<int>(
        ::syscall(SYS_perf_event_open, &attributes, -1, cpu.value, -1, PERF_FLAG_FD_CLOEXEC))};
    if (!event || ::ioctl(event.get(), PERF_EVENT_IOC_SET_BPF, program("on_switch")) != 0) {
      const int code = errno;
      return system_error(code, fmt::format("attach the BPF program to CPU {}", cpu.value));
    }
    attachments_.push_back(std::move(event));
    return {};
  }

  Result<void> take_bank(std::size_t bank, std::vector<CgroupUsage>& usage) const {
    std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> lineages;
    auto taken = empty_map(map(kLineageMaps.at(bank)), [&](auto key, auto ids) {
      lineages[key[0]].assign(ids.begin(), std::ranges::find(ids, 0));
    });
    if (!taken) return taken;

    std::map<std::pair<std::uint64_t, std::uint32_t>, std::size_t> positions;
    return empty_map(map(kAccountMaps.at(bank)), [&](auto key, auto account) {
      const Columns columns = watched_.at(static_cast<int>(key[1]));
      const auto [position, is_new] =
          positions.try_emplace({key[0], columns.first_counter}, usage.size());
      if (is_new) usage.push_back({lineages[key[0]], columns.first_counter});
      CgroupUsage& sum = usage[position->second];
      sum.counts.resize(columns.count);
      sum.nanoseconds += account[0];
      for (std::size_t i = 0; i < columns.count; ++i) sum.counts[i] += account[1 + i];
    });
  }

  BpfObject object_;
  AccountsShape shape_;
  std::vector<UniqueFd> attachments_;
  std::map<int, Columns> watched_;  // By CPU.
  std::optional<std::uint64_t> switch_event_;
  std::size_t bank_ = 0;  // The one that the CPUs write to.
  program_status at_last_drain_{};
};

}  // namespace

Result<std::unique_ptr<CgroupAccounts>> open_bpf_accounts(const AccountsShape& shape) {
  if (shape.columns == 0 || shape.columns > MOST_COLUMNS) return explain_load(E2BIG);
  // libbpf keeps what it learns of the kernel in variables that no lock guards.
  static std::mutex mutex;
  const std::scoped_lock lock{mutex};
  libbpf_set_print(nullptr);
  const std::string_view bytes = accounts_program();
  auto options = empty_options<bpf_object_open_opts>();
  options.object_name = "pmu";
  BpfObject object{bpf_object__open_mem(bytes.data(), bytes.size(), &options), bpf_object__close};
  if (!object) return explain_load(errno);
  auto accounts = std::make_unique<BpfAccounts>(std::move(object), shape);
  if (auto loaded = accounts->load(); !loaded) return loaded.error();
  return accounts;
}

}  // namespace pmu
