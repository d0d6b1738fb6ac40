#include <gmock/gmock.h>

#include <cerrno>
#include <random>

#include "collectors/formats/builtin_files.h"
#include "tests/direct/bench.h"
#include "tests/rig/servers.h"

namespace pmu::test {
namespace {

using namespace std::chrono_literals;
using direct::Space;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<int> numbers(const direct::FoundUnit& unit, int socket = 0) {
  std::vector<int> found;
  for (const auto& box : unit.boxes) {
    if (box.socket == socket) found.push_back(box.number);
  }
  return found;
}

Register table_word(int entry, int word) { return mmio(table_of(0) + 32 * entry + 8 * word); }

TEST(RegisterMaps, EachPlatformsMapIsForItsProcessorsAndItsTermsAreSafe) {
  const auto platforms = load_platforms({});
  int checked = 0;
  for (const Platform& platform : *platforms) {
    if (platform.registers.empty()) continue;
    SCOPED_TRACE(platform.name);
    const auto map = direct::builtin_register_map(platform.registers);
    ASSERT_TRUE(map) << describe(map.error());
    EXPECT_TRUE(map->describes(server(platform.name).processor));
    for (const auto& unit : map->units) {
      for (const auto& [term, field] : unit.format.terms) {
        const bool in_control = unit.programmable() && field.word == 0;
        EXPECT_EQ(in_control ? field.mask & (1 << 17 | 1 << 20) : 0, 0) << unit.family << term;
      }
    }
    ++checked;
  }
  EXPECT_GE(checked, 9);
}

TEST(RegisterMaps, AMistakeIsReportedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"extends: a\n", "extends itself"},
      {"extends: b\n", "no register map 'b'"},
      {"processors: {}\nunits:\n  x: {find: {locator: msr}, layuot: {}}\n", "a.yaml:3"},
      {"processors: {}\nunits:\n  x: {find: {locator: pci, functions: [0x1 2]}}\n",
       "PCI function"}};
  for (const auto& [text, message] : cases) {
    const auto map = direct::read_register_map("a", [&](const std::string& name) {
      return name == "a" ? std::optional<std::string_view>{text} : std::nullopt;
    });
    EXPECT_THAT(map.error().message, HasSubstr(message));
  }
}

TEST(DirectFinding, AMapIsNeverUsedOnAnotherProcessorOrInAGuest) {
  for (const char* platform : {"skylake-sp", "zen4", "vm"}) {
    FakeHost host{server(platform)};
    FakeRegisters registers;
    direct::Engine engine{host, registers, "/nonexistent"};
    EXPECT_EQ(engine.survey("icelake-sp").error().reason, Reason::kNotSupported);
    EXPECT_EQ(registers.reads, 0);
  }
}

TEST(DirectFinding, BoxesAreNumberedAndWiredAsByTheKernelWithNoWrite) {
  Bench bench{"icelake-sp"};
  EXPECT_EQ(numbers(bench.unit("uncore_cha"), 1).size(), 36);
  EXPECT_THAT(numbers(bench.unit("uncore_imc")), ElementsAre(0, 1, 3, 4, 6, 7, 9, 10));
  const auto links = bench.unit("uncore_upi").boxes;
  EXPECT_EQ(links.at(0).labels, (Labels{{"peer_socket", "1"}}));
  EXPECT_THAT(links.at(1).labels, IsEmpty());
  EXPECT_THAT(bench.registers.written, IsEmpty());

  Bench skylake{"skylake-sp"};
  EXPECT_EQ(skylake.unit("uncore_iio").boxes.at(7).root_bus, "0000:85");
}

TEST(DirectFinding, ADeviceHiddenInOneSocketIsAFaultAndNotAnAbsence) {
  Bench bench{"icelake-sp"};
  bench.hide_function("fe:03.1");
  EXPECT_THAT(numbers(bench.unit("uncore_upi"), 1), ElementsAre(0, 1));
  const auto refused = bench.engine().open(events_on("uncore_upi.1.1", {1}));
  EXPECT_THAT(refused.error().message, HasSubstr("socket 1 shows no PCI device 8086:3441"));
  EXPECT_THAT(bench.registers.written, IsEmpty());
}

TEST(DirectFinding, WithoutOneUboxNoDeviceIsGivenToTheWrongSocket) {
  Bench bench{"icelake-sp"};
  bench.hide_function("7e:00.0");
  EXPECT_THAT(bench.unit("uncore_upi").fault.value().message, HasSubstr("8086:3450"));
  EXPECT_FALSE(bench.unit("uncore_iio").fault);
}

TEST(DirectFinding, UnderLockdownWhatNeedsNoWriteIsStillServed) {
  Bench bench{"sapphirerapids"};
  bench.host.set_file("/sys/kernel/security/lockdown", "none [integrity] confidentiality");
  bench.registers.refused[Space::kMmio] = system_error(EPERM, "open /dev/mem");
  bench.registers.set(msr(0, 0x341e), 1);
  bench.registers.set(msr(1, 0x341e), 1);
  EXPECT_THAT(bench.unit("uncore_ubox").fault.value().message, HasSubstr("locked down"));
  EXPECT_EQ(bench.unit("uncore_imc").fault.value().reason, Reason::kPermissionDenied);
  EXPECT_THAT(numbers(bench.unit("uncore_iio_free_running")), ElementsAre(1));
  EXPECT_FALSE(bench.unit("power").fault);
}

TEST(DiscoveryTable, TheCountOfSlicesInItsRegisterOverridesTheTable) {
  Bench bench{"sapphirerapids"};
  EXPECT_THAT(numbers(bench.unit("uncore_cha")), ElementsAre(0, 1));
  bench.registers.set(msr(0, 0x2ffe), 1);
  EXPECT_THAT(numbers(bench.unit("uncore_cha")), ElementsAre(0));
  bench.registers.set(msr(0, 0x2ffe), 3);
  EXPECT_THAT(numbers(bench.unit("uncore_cha")), ElementsAre(0, 1, 2));
  const auto group = bench.open(events_on("uncore_cha.0.2", {1}));
  bench.pass(1s);
  EXPECT_THAT(bench.counts(group), ElementsAre(1000));
}

TEST(DiscoveryTable, ACorruptOneGivesAReasonAndNoWriteAndSparesTheOtherSocket) {
  const std::vector<std::tuple<Register, std::uint64_t, std::string>> cases = {
      {table_word(0, 0), ~0ULL, "all ones"},
      {table_word(0, 0), 0, "claims 0 entries"},
      {table_word(0, 0), 4 << 8 | 1023 << 16, "claims 1023 entries"},
      {table_word(0, 0), 1 << 8 | 8 << 16, "entries of 8 bytes"},
      {table_word(1, 0), 3ULL << 62 | 4, "unknown kind of access"},
      {table_word(1, 0), 200 | 2 << 8 | 48 << 16 | 8 << 24, "has 200 counters"},
      {table_word(1, 0), 4 | 2 << 8 | 99 << 16 | 8 << 24, "of 99 bits"},
      {table_word(1, 0), 4 | 2 << 8 | 48 << 16 | 4 << 24, "overlap"},
      {table_word(1, 1), 0xc0000080, "where no counters can be"},
      {table_word(1, 1), ~0ULL - 1, "where no counters can be"},
      {table_word(2, 1), 0x2000, "repeats box"},
      {table_word(2, 2), 0, "repeats box"},
      {pci("6a:03.1", 0x10), 0x100000, "BAR 0"},
      {pci("6a:03.1", 0x14c), 7, "BAR 7"},
      {pci("6a:03.1", 0x100), 0x100 << 20 | 0x0b, "shows no PCI device"}};
  for (const auto& [target, value, message] : cases) {
    SCOPED_TRACE(message);
    Bench bench{"sapphirerapids"};
    bench.registers.set(target, value);
    const auto refused = bench.engine().open(events_on("uncore_cha.0.0", {1}));
    ASSERT_FALSE(refused);
    EXPECT_THAT(refused.error().message, HasSubstr(message));
    EXPECT_THAT(bench.registers.written, IsEmpty());
    EXPECT_TRUE(bench.engine().open(events_on("uncore_cha.1.0", {1})));
  }
}

TEST(DiscoveryTable, AnEntryThatPointsIntoTheOtherSocketIsRefused) {
  Bench bench{"sapphirerapids"};
  bench.registers.set(table_word(3, 1), table_of(1) + 0x122800);
  bench.registers.set(table_word(4, 1), 0xfe << 20 | 12 << 15 | 0x438);
  for (const char* box : {"uncore_imc.0.0", "uncore_m2m.0.0"}) {
    EXPECT_THAT(bench.engine().open(events_on(box, {1})).error().message, HasSubstr("corrupt"));
  }
}

TEST(DiscoveryTable, NoFlippedBitLeadsToAWriteOutsideTheUncoresRanges) {
  Bench bench{"sapphirerapids"};
  std::mt19937_64 random{5};
  int opened = 0;
  for (int round = 0; round < 150; ++round) {
    const Register word =
        table_word(static_cast<int>(random() % 6), static_cast<int>(random() % 3));
    const std::uint64_t good = bench.registers.get(word);
    bench.registers.set(word, good ^ 1ULL << random() % 64);
    const auto units = bench.engine().survey("sapphirerapids");
    for (const auto& unit : *units) {
      for (const auto& box : unit.boxes) {
        const auto group = bench.engine().open(events_on(box.address, {1}));
        if (group) bench.engine().close(*group);
        opened += group ? 1 : 0;
      }
    }
    bench.registers.set(word, good);
  }
  EXPECT_GT(opened, 1000);
  for (const auto& [space, device, address] : bench.registers.written) {
    const bool inside = space == Space::kMsr   ? address >= 0x2000 && address < 0x4000
                        : space == Space::kPci ? address >= 0x40 && address < 0x1000
                                               : address >= table_of(0) && address < table_of(3);
    EXPECT_TRUE(inside) << std::hex << address;
  }
}

}  // namespace
}  // namespace pmu::test
