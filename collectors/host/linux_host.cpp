#include "collectors/host/linux_host.h"

#include <dirent.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <thread>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/host/affinity.h"
#include "collectors/host/sysfs.h"

namespace pmu {
namespace {

// Enough for /proc/cpuinfo with thousands of CPUs.
constexpr std::size_t kFileLimit = std::size_t{16} << 20;

/// The kernel's struct hsmp_message, whose header only x86 has.
struct HsmpMessage {
  std::uint32_t id = 0;
  std::uint16_t arguments = 0;
  std::uint16_t answers = 1;
  std::array<std::uint32_t, 8> words{};
  std::uint16_t socket = 0;
};

class LinuxNumberFile final : public NumberFile {
 public:
  LinuxNumberFile(UniqueFd file, std::string path)
      : file_(std::move(file)), path_(std::move(path)) {}

  Result<std::int64_t> read() override {
    std::array<char, 32> bytes;
    const ssize_t size = ::pread(file_.get(), bytes.data(), bytes.size(), 0);
    if (const int code = errno; size < 0) return system_error(code, "read " + path_);
    const auto text = sysfs::without_padding({bytes.data(), static_cast<std::size_t>(size)});
    std::int64_t value = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), value);
    if (problem == std::errc{} && end == text.end()) return value;
    return Error{Reason::kReadFailed, fmt::format("{} reads '{}'", path_, printable(text))};
  }

 private:
  UniqueFd file_;
  std::string path_;
};

Result<void> for_each_entry(DescriptorOpener& opener, const std::string& path,
                            const std::function<void(const dirent&)>& visit) {
  auto file = opener.open_file(path, false);
  if (!file) return file.error();
  const std::unique_ptr<DIR, int (*)(DIR*)> folder{::fdopendir(file->get()), ::closedir};
  if (const int code = errno; !folder) return system_error(code, "list " + path);
  file->release();

  while (const dirent* entry = ::readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(*entry);
  }
  return {};
}

}  // namespace

LinuxHost::LinuxHost(DescriptorOpener& opener, MountPoints mounts, AccountsOpener accounts)
    : opener_(opener), mounts_(std::move(mounts)), accounts_(std::move(accounts)) {}

std::string LinuxHost::mounted(const std::string& path) const {
  if (path.starts_with("/sys/")) return mounts_.sysfs + path.substr(4);
  if (path.starts_with("/proc/")) return mounts_.procfs + path.substr(5);
  return path;
}

Result<std::string> LinuxHost::read_file(const std::string& path) {
  const std::string real = mounted(path);
  const auto file = opener_.open_file(real, false);
  if (!file) return file.error();
  return read_bytes(*file, real, kFileLimit);
}

Result<void> LinuxHost::write_file(const std::string& path, std::string_view text) {
  const std::string real = mounted(path);
  const auto file = opener_.open_file(real, true);
  if (!file) return file.error();
  if (::write(file->get(), text.data(), text.size()) >= 0) return {};
  const int code = errno;
  return system_error(code, "write " + real);
}

Result<std::vector<std::string>> LinuxHost::list_folder(const std::string& path) {
  std::vector<std::string> names;
  const auto listed = for_each_entry(
      opener_, mounted(path), [&](const dirent& entry) { names.emplace_back(entry.d_name); });
  if (!listed) return listed.error();
  std::ranges::sort(names);
  return names;
}

Result<std::vector<Subfolder>> LinuxHost::list_subfolders(const std::string& path) {
  std::vector<Subfolder> folders;
  const auto listed = for_each_entry(opener_, mounted(path), [&](const dirent& entry) {
    if (entry.d_type == DT_DIR) folders.push_back({entry.d_name, entry.d_ino});
  });
  if (!listed) return listed.error();
  return folders;
}

Result<std::string> LinuxHost::read_link(const std::string& path) {
  const std::string real = mounted(path);
  std::array<char, PATH_MAX> target;
  const ssize_t size = ::readlink(real.c_str(), target.data(), target.size());
  if (const int code = errno; size < 0) return system_error(code, "read the link " + real);
  return std::string{target.data(), static_cast<std::size_t>(size)};
}

Result<std::unique_ptr<PerfGroup>> LinuxHost::open_perf_group(const PerfGroupSpec& spec) {
  PerfGroupSpec real = spec;
  real.cgroup = mounted(spec.cgroup);
  return perf_groups_.open(real);
}

Result<std::unique_ptr<CgroupAccounts>> LinuxHost::open_cgroup_accounts(
    const AccountsShape& shape) {
  if (!accounts_) return Error{Reason::kNotSupported, "BPF cannot be reached from here"};
  return accounts_({shape.columns, shape.cpus, mounted(shape.some_cgroup)});
}

Result<std::unique_ptr<NumberFile>> LinuxHost::open_number_file(const CounterSpec& spec) {
  auto file = opener_.open_file(mounted(spec.path), false);
  if (!file) return file.error();
  return std::make_unique<LinuxNumberFile>(*std::move(file), mounted(spec.path));
}

Result<std::uint32_t> LinuxHost::ask_hsmp(int socket, std::uint32_t message) {
  // Opened for reading, the device takes queries and no settings.
  const auto device = opener_.open_file("/dev/hsmp", false);
  if (!device) return device.error();
  HsmpMessage query{.id = message, .socket = static_cast<std::uint16_t>(socket)};
  if (::ioctl(device->get(), _IOWR(0xf8, 0, HsmpMessage), &query) == 0) return query.words[0];
  const int code = errno;
  return system_error(code, fmt::format("ask /dev/hsmp for message {:#x}", message));
}

std::optional<CpuId> LinuxHost::current_cpu() { return CpuId{::sched_getcpu()}; }

void LinuxHost::run_on(std::span<const CpuId> cpus, const std::function<void()>& work) {
  run_on_cpus(cpus, work);
}

bool LinuxHost::run_only_on(std::span<const CpuId> cpus, const std::function<void()>& work) {
  return run_only_on_cpus(cpus, work);
}

Duration LinuxHost::now() { return std::chrono::steady_clock::now().time_since_epoch(); }

void LinuxHost::sleep(Duration duration) { std::this_thread::sleep_for(duration); }

Privileges LinuxHost::privileges() {
  Privileges has = opener_.privileges();
  has.can_use_sudo = can_use_sudo_;
  return has;
}

std::size_t LinuxHost::raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

Result<double> LinuxHost::count_known_loop() { return opener_.count_known_loop(); }

}  // namespace pmu
