#include "collectors/opener/engine/linux_registers.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/opener/engine/pci_address.h"

namespace pmu::direct {
namespace {

constexpr std::uint64_t kPageSize = 4096;

std::string fix_for(Reason reason, Space space, bool writing) {
  if (reason == Reason::kNotPresent) {
    if (space == Space::kMsr) return "load the driver with 'modprobe msr'";
    return space == Space::kMmio ? "use a kernel with CONFIG_DEVMEM, or the perf backend" : "";
  }
  if (reason != Reason::kPermissionDenied) return "";
  if (space == Space::kMmio) {
    return "/dev/mem needs CAP_SYS_RAWIO, CAP_DAC_OVERRIDE and a kernel that is not locked down; "
           "where a driver holds the range, also iomem=relaxed";
  }
  return fmt::format("this needs {} and CAP_DAC_OVERRIDE{}",
                     space == Space::kMsr ? "CAP_SYS_RAWIO" : "CAP_SYS_ADMIN",
                     writing ? ", and a kernel that is not locked down" : "");
}

}  // namespace

void LinuxRegisters::Unmap::operator()(void* page) const { ::munmap(page, kPageSize); }

std::string LinuxRegisters::path_of(const Register& target) const {
  if (target.space == Space::kMsr) return fmt::format("{}/cpu/{}/msr", folders_.dev, target.device);
  if (target.space == Space::kMmio) return folders_.dev + "/mem";
  return fmt::format("{}/bus/pci/devices/{}/config", folders_.sys,
                     PciAddress::unpack(target.device).text());
}

Error LinuxRegisters::failure(int code, const Register& target, bool writing) {
  Error error = system_error(code, fmt::format("{} {:#x} in {}", writing ? "write" : "read",
                                               target.address, path_of(target)));
  error.fix = fix_for(error.reason, target.space, writing);
  // The file of a device that has gone stays dead even if the device returns.
  if (error.reason == Reason::kNotPresent) files_.erase({target.space, target.device, writing});
  return error;
}

Result<int> LinuxRegisters::file_of(const Register& target, bool writing) {
  UniqueFd& file = files_[{target.space, target.device, writing}];
  if (file) return file.get();
  const std::string path = path_of(target);
  // O_SYNC makes a mapping of /dev/mem uncached.
  file.reset(::open(path.c_str(), (writing ? O_RDWR : O_RDONLY) | O_SYNC | O_CLOEXEC));
  if (file) return file.get();
  const int code = errno;
  Error error = system_error(code, "open " + path);
  error.fix = fix_for(error.reason, target.space, writing);
  return error;
}

// Addresses come from firmware, and not every kernel keeps /dev/mem away from memory.
Result<void> LinuxRegisters::refuse_ram(std::uint64_t address) const {
  const auto ranges = read_bytes(folders_.proc + "/iomem", std::size_t{4} << 20);
  if (!ranges) return ranges.error();
  for (const auto line : split(*ranges, '\n')) {
    if (!line.ends_with(" : System RAM")) continue;
    const auto ends = split(split(line, ':').front(), '-');
    const auto first = parse_unsigned("0x" + std::string{ends.front()});
    const auto last = parse_unsigned("0x" + std::string{ends.back()});
    if (first && last && *first <= address && address <= *last) {
      return invalid(fmt::format("firmware puts registers at {:#x}, which is memory", address));
    }
  }
  return {};
}

Result<volatile void*> LinuxRegisters::map(const Register& target, bool writing) {
  if (target.address % target.bytes != 0) return failure(EINVAL, target, writing);
  const std::uint64_t start = target.address / kPageSize * kPageSize;
  auto& page = pages_[{start, writing}];
  if (!page) {
    const auto file = file_of(target, writing);
    if (!file) return file.error();
    if (auto allowed = refuse_ram(start); !allowed) return allowed.error();
    void* mapped = ::mmap(nullptr, kPageSize, PROT_READ | (writing ? PROT_WRITE : 0), MAP_SHARED,
                          *file, static_cast<off_t>(start));
    if (mapped == MAP_FAILED) return failure(errno, target, writing);
    page.reset(mapped);
  }
  return static_cast<volatile void*>(static_cast<char*>(page.get()) + (target.address - start));
}

Result<std::uint64_t> LinuxRegisters::read(const Register& target) {
  if (target.space == Space::kMmio) {
    const auto mapped = map(target, false);
    if (!mapped) return mapped.error();
    if (target.bytes == 4) return std::uint64_t{*static_cast<volatile std::uint32_t*>(*mapped)};
    return std::uint64_t{*static_cast<volatile std::uint64_t*>(*mapped)};
  }
  const auto file = file_of(target, false);
  if (!file) return file.error();
  std::uint64_t value = 0;
  const ssize_t got = ::pread(*file, &value, target.bytes, static_cast<off_t>(target.address));
  if (got == target.bytes) return value;
  // Without CAP_SYS_ADMIN a configuration file just ends after 64 bytes.
  return failure(got < 0 ? errno : EACCES, target, false);
}

Result<void> LinuxRegisters::write(const Register& target, std::uint64_t value) {
  if (target.space == Space::kMmio) {
    const auto mapped = map(target, true);
    if (!mapped) return mapped.error();
    if (target.bytes == 4) {
      *static_cast<volatile std::uint32_t*>(*mapped) = static_cast<std::uint32_t>(value);
    } else {
      *static_cast<volatile std::uint64_t*>(*mapped) = value;
    }
    return {};
  }
  const auto file = file_of(target, true);
  if (!file) return file.error();
  const ssize_t put = ::pwrite(*file, &value, target.bytes, static_cast<off_t>(target.address));
  if (put == target.bytes) return {};
  return failure(put < 0 ? errno : EIO, target, true);
}

}  // namespace pmu::direct
