#include <fmt/core.h>

#include <clocale>
#include <cstdlib>
#include <locale>

#include "tests/collectors/vocabulary.h"
#include "tests/support/files.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace pmu::test {
namespace {

FakeMachine from_the_future(const char* platform) {
  FakeMachine machine = server(platform);
  machine.processor.family = 99;
  machine.processor.model = 1;
  return machine;
}

TEST(UnknownCpu, GetsTheKernelsGenericEvents) {
  for (const auto& [like, event] : {std::pair{"icelake-sp", kInstructions},
                                    {"zen4", kInstructions},
                                    {"neoverse", {"armv8_pmuv3", 0x08}}}) {
    Rig rig{from_the_future(like)};
    rig.host.count(event, 10);
    rig.tick();
    EXPECT_EQ(rig.sum(kInstructionsTotal), 80) << like;
    EXPECT_EQ(rig.sum("pmu_cpu_cycles_total"), 0) << like;
    EXPECT_TRUE(rig.health("core").up) << like;
  }
}

TEST(UnknownCpu, TakesItsCodesFromTheAliases) {
  FakeMachine machine = from_the_future("icelake-sp");
  machine.pmu("cpu").events["instructions"] = "event=0x77,umask=0x02";
  Rig rig{machine, only("core")};
  rig.host.count({"cpu", 0x0277}, 10);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 80);
}

TEST(UnknownCpu, GetsMemoryTrafficThroughTheScaleOfAnAlias) {
  Rig rig{from_the_future("icelake-sp")};
  rig.host.count(kIceLakeReads.box(0), 1'000'000);
  rig.host.count(kPackageEnergy, kCountsInAJoule);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 64'000'000);
  EXPECT_EQ(rig.sample(kJoules, domain("package", 0)), 1);
}

TEST(UnknownCpu, AddsSubChannelsThatTheKernelNames) {
  Rig rig{from_the_future("graniterapids"), only("memory")};
  rig.host.count({"uncore_imc_0", 0xcf05}, 1000);
  rig.host.count({"uncore_imc_0", 0xcf06}, 1000);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 128'000);
}

TEST(UnknownCpu, AnAliasThatMayBeOneSchedulerOfTwoIsNotBelieved) {
  Rig rig{from_the_future("sapphirerapids"), only("memory")};
  EXPECT_THAT(rig.samples(), IsEmpty());
  EXPECT_EQ(rig.reason("memory"), "not_supported");
  EXPECT_THAT(rig.health("memory").status.message, HasSubstr("may count only a part"));
}

TEST(UnknownCpu, GuessesNoUncoreEvent) {
  Rig rig{from_the_future("icelake-sp")};
  EXPECT_THAT(rig.survey().platform.registers, IsEmpty());
  for (const char* family : {"uncore_cha", "uncore_upi", "uncore_iio"}) {
    EXPECT_THAT(rig.host.open_groups({family}), IsEmpty());
  }
  for (const char* name : {"topdown", "cache", "interconnect", "io"}) {
    EXPECT_EQ(rig.reason(name), "not_supported") << name;
  }
}

TEST(OldKernel, UnitsThatItNamesByTypeNumberAreFound) {
  FakeMachine machine = server("sapphirerapids");
  machine.remove("uncore_imc");
  machine.add(uncore_pmu("uncore_type_6"), {0, 1});
  Rig rig{machine, only("memory")};
  rig.host.count({"uncore_type_6", 0xcf05}, 1000);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 128'000);
}

TEST(OldKernel, IceLakeChannelsThatItNumbersWithoutGapsAllCount) {
  FakeMachine machine = server("icelake-sp");
  for (const char* number : {"8", "9", "10", "11"})
    machine.remove(std::string{"uncore_imc_"} + number);
  Rig rig{machine, only("memory", {.granularity = "channel"}), [](FakeHost& host) {
            host.set_rate({"uncore_imc", 0}, 1600e6);
            host.set_rate(kIceLakeReads, 1000);
          }};
  rig.host.count(kIceLakeFreeReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kPeak, of_socket(0)), 204.8e9);
  // A channel's number does not give its controller here, so the controllers' own counters serve.
  EXPECT_EQ(rig.sum(kReadBytes, ddr(0)), 4e9);
  EXPECT_THAT(rig.labels(kReadBytes), Each(Not(Contains(Key("channel")))));
}

TEST(OldKernel, TopDownIsAbsentWhereItDoesNotKnowTheRegister) {
  for (const char* platform : {"icelake-sp", "graniterapids"}) {
    FakeMachine machine = server(platform);
    std::erase_if(machine.pmu("cpu").events,
                  [](const auto& alias) { return alias.first.starts_with("topdown"); });
    Rig rig{machine, only("topdown")};
    EXPECT_THAT(rig.samples(), IsEmpty());
    EXPECT_EQ(rig.reason("topdown"), "not_present");
    EXPECT_EQ(rig.host.descriptors(), 0);
  }
}

TEST(OldKernel, AFieldThatIsTooNarrowRefusesTheEvent) {
  FakeMachine machine = server("icelake-sp");
  machine.remove("uncore_cha");
  machine.add(uncore_pmu("uncore_cha", "config:8-15"), {0, 1});
  Rig rig{machine, only("cache")};
  EXPECT_EQ(rig.sum("pmu_llc_read_misses_total"), std::nullopt);
  EXPECT_THAT(rig.health("cache").status.message, HasSubstr("does not fit"));
  EXPECT_TRUE(rig.health("cache").up);
}

/// Makes the process's locale one with a decimal comma, which it compiles since few machines have
/// one installed.
class DecimalComma : public testing::Test {
 protected:
  void SetUp() override {
    std::string characters = "<code_set_name> ASCII\nCHARMAP\n";
    for (int code = 0; code < 128; ++code)
      characters += fmt::format("<U{0:04X}> \\x{0:02x}\n", code);
    const auto command = fmt::format(
        "localedef --quiet -c -f {} -i {} {}/comma",
        folder_.write("characters", characters + "END CHARMAP\n"),
        folder_.write("source",
                      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                      "END LC_NUMERIC\n"),
        folder_.path());
#ifdef __SANITIZE_ADDRESS__
    const __lsan::ScopedDisabler glibc_leaks_locpath;
#endif
    ::setenv("LOCPATH", folder_.path().c_str(), 1);
    if (std::system(command.c_str()) < 0 || std::setlocale(LC_NUMERIC, "comma") == nullptr) {
      GTEST_SKIP() << "localedef made no locale";
    }
    std::locale::global({std::locale::classic(), "comma", std::locale::numeric});
  }

  void TearDown() override {
    std::locale::global(std::locale::classic());
    ::unsetenv("LOCPATH");
  }

 private:
  ScratchFolder folder_;
};

TEST_F(DecimalComma, ChangesNoScaleAndNoFactor) {
  ASSERT_EQ(std::strtod("1,5", nullptr), 1.5);
  Rig unknown{from_the_future("icelake-sp"), only("memory")};
  unknown.host.count(kIceLakeReads.box(0), 1'000'000);
  unknown.tick();
  EXPECT_EQ(unknown.sample(kReadBytes, ddr(0)), 64'000'000);

  Rig known{"icelake-sp", only("memory"), [](FakeHost& host) {
              host.set_rate({"uncore_imc", 0}, 1466.5e6);
              host.set_rate(kIceLakeReads, 1000);
            }};
  EXPECT_EQ(known.sample(kPeak, of_socket(0)), 8 * 8 * 2933e6);
}

TEST(HostText, NamesThatAreNotUtf8ChangeNothingElse) {
  FakeMachine machine = server("icelake-sp");
  machine.processor.name = "Xeon\xae";
  machine.add_pci_device("0000:01", 2, "0000:31:00.0", "nv\xff");
  machine.add_pci_device("0000:01", 2, "0000:31:00.1", "nv\xfe");
  Rig rig{machine, only("io")};
  EXPECT_EQ(rig.survey().platform.name, "icelake-sp");
  EXPECT_EQ(rig.sample("pmu_io_port_info", {{"device", "0000:31:00.0"}}), 1);
  EXPECT_EQ(rig.sample("pmu_io_port_info", {{"device", "0000:31:00.1"}}), 1);
}

}  // namespace
}  // namespace pmu::test
