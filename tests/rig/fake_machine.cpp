#include "tests/rig/fake_machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace pmu::test {

bool is_of(std::string_view name, std::string_view pmu) {
  return name == pmu || (name.starts_with(pmu) && name[pmu.size()] == '_' &&
                         name.find_first_not_of("0123456789", pmu.size() + 1) == name.npos);
}

std::vector<int> box_of(const FakePmu& pmu, const FakeCpu& cpu) {
  switch (pmu.span) {
    case FakePmu::Span::kCpu:
      return {cpu.id};
    case FakePmu::Span::kCore:
      return {cpu.socket, cpu.die, cpu.core};
    case FakePmu::Span::kNode:
      return {cpu.node};
    case FakePmu::Span::kDie:
      return {cpu.socket, cpu.die};
    default:
      return {cpu.socket};
  }
}

void FakeMachine::add(const FakePmu& pmu, const std::vector<int>& numbers) {
  for (const int number : numbers) pmus.emplace_back(pmu).name += fmt::format("_{}", number);
}

std::vector<FakePmu> FakeMachine::remove(std::string_view pmu) {
  const auto chosen = [&](const FakePmu& each) { return is_of(each.name, pmu); };
  std::vector<FakePmu> taken;
  std::ranges::copy_if(pmus, std::back_inserter(taken), chosen);
  std::erase_if(pmus, chosen);
  return taken;
}

FakePmu& FakeMachine::pmu(std::string_view name) {
  const auto found = std::ranges::find(pmus, name, &FakePmu::name);
  if (found == pmus.end()) throw std::invalid_argument(fmt::format("no PMU {}", name));
  return *found;
}

void FakeMachine::add_dimm(int megatransfers, bool fitted, char type) {
  // SMBIOS 3.x, section 7.18: type, length, size, memory type, rated and configured speed.
  std::string raw(0x28, '\0');
  const auto put_word = [&](std::size_t at, int value) {
    raw[at] = static_cast<char>(value & 0xff);
    raw[at + 1] = static_cast<char>(value >> 8);
  };
  put_word(0x00, 17 | 0x28 << 8);
  put_word(0x0c, fitted ? 16384 : 0);
  raw[0x12] = type;
  put_word(0x15, 6400);
  put_word(0x20, megatransfers);
  const std::string folder = "/sys/firmware/dmi/entries";
  files.set_bytes(fmt::format("{}/17-{}/raw", folder, files.names(folder).size()), raw);
}

void FakeMachine::add_pci_device(const std::string& root_bus, int root_device,
                                 const std::string& address, const std::string& driver) {
  const std::string port = fmt::format("{}:{:02x}.0", root_bus, root_device);
  const std::string folder = "/sys/bus/pci/devices/";
  files.link(folder + port, fmt::format("../../../devices/pci{}/{}", root_bus, port));
  files.set(folder + port + "/class", "0x060400");
  files.link(folder + address,
             fmt::format("../../../devices/pci{}/{}/{}", root_bus, port, address));
  files.set(folder + address + "/class", "0x010802");
  files.set(folder + address + "/vendor", "0x1b36");
  files.set(folder + address + "/device", "0x0010");
  files.link(folder + address + "/driver", "../../../../bus/pci/drivers/" + driver);
}

}  // namespace pmu::test
