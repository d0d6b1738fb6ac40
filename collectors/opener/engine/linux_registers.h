#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "collectors/base/unique_fd.h"
#include "collectors/opener/engine/register_space.h"

namespace pmu::direct {

/// Reaches registers through /dev/cpu/N/msr, PCI configuration files and /dev/mem. Nothing is
/// opened before it is used, or for writing before it is written to.
class LinuxRegisters : public RegisterSpaces {
 public:
  /// Where those folders are mounted.
  struct Folders {
    std::string sys = "/sys";
    std::string dev = "/dev";
    std::string proc = "/proc";
  };

  explicit LinuxRegisters(Folders folders) : folders_(std::move(folders)) {}

  Result<std::uint64_t> read(const Register& target) override;
  Result<void> write(const Register& target, std::uint64_t value) override;

 private:
  struct Unmap {
    void operator()(void* page) const;
  };
  using FileKey = std::tuple<Space, std::uint64_t, bool>;

  std::string path_of(const Register& target) const;
  Result<int> file_of(const Register& target, bool writing);
  Result<volatile void*> map(const Register& target, bool writing);
  Result<void> refuse_ram(std::uint64_t address) const;
  Error failure(int code, const Register& target, bool writing);

  Folders folders_;
  std::map<FileKey, UniqueFd> files_;
  std::map<std::pair<std::uint64_t, bool>, std::unique_ptr<void, Unmap>> pages_;
};

}  // namespace pmu::direct
