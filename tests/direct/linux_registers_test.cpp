#include "collectors/opener/engine/linux_registers.h"

#include <gmock/gmock.h>

#include "collectors/base/file.h"
#include "tests/direct/fake_registers.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

using testing::HasSubstr;

/// Plain files stand for the devices.
class RegisterFiles : public testing::Test {
 protected:
  ScratchFolder root;
  direct::LinuxRegisters registers{
      {root.path() + "/sys", root.path() + "/dev", root.path() + "/proc"}};
};

TEST_F(RegisterFiles, EachSpaceIsReachedAtItsOwnWidth) {
  root.write("proc/iomem", "00000000-00000fff : System RAM\n");
  const std::string zeros(8192, '\0');
  const std::vector<std::pair<std::string, Register>> spaces = {
      {root.write("dev/cpu/4/msr", zeros), msr(1, 0x700)},
      {root.write("sys/bus/pci/devices/0000:7e:02.1/config", zeros), pci("7e:02.1", 0x350)},
      {root.write("dev/mem", zeros), mmio(0x1008)},
      {root.path() + "/dev/mem", {direct::Space::kMmio, 0, 0x1044, 4}}};
  for (const auto& [path, target] : spaces) {
    ASSERT_TRUE(registers.write(target, 0x6867666564636261));
    const bool wide = target.bytes == 8;
    EXPECT_STREQ(read_bytes(path, 8192)->c_str() + target.address, wide ? "abcdefgh" : "abcd");
    EXPECT_EQ(*registers.read(target), wide ? 0x6867666564636261 : 0x64636261);
  }
}

TEST_F(RegisterFiles, AMissingDriverIsNamed) {
  const Error error = registers.read(msr(0, 0x611)).error();
  EXPECT_EQ(error.reason, Reason::kNotPresent);
  EXPECT_THAT(error.fix, HasSubstr("modprobe msr"));
}

TEST_F(RegisterFiles, AConfigurationFileThatEndsEarlyIsADenialAndNotAZero) {
  root.write("sys/bus/pci/devices/0000:7e:02.1/config", std::string(64, '\0'));
  const Error error = registers.read(pci("7e:02.1", 0x350)).error();
  EXPECT_EQ(error.reason, Reason::kPermissionDenied);
  EXPECT_THAT(error.fix, HasSubstr("CAP_SYS_ADMIN"));
}

TEST_F(RegisterFiles, MemoryIsNeverMapped) {
  root.write("dev/mem", std::string(8192, '\0'));
  root.write("proc/iomem", "00000000-00000fff : Reserved\n00001000-0009ffff : System RAM\n");
  EXPECT_THAT(registers.write(mmio(0x1008), 1).error().message, HasSubstr("which is memory"));
  EXPECT_TRUE(registers.read(mmio(0x8)));
  EXPECT_FALSE(registers.read(mmio(0xffc)));
}

}  // namespace
}  // namespace pmu::test
