#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kPackage = "pmu_package_temperature_celsius";
constexpr const char* kCore = "pmu_core_temperature_celsius";

using Files = std::map<std::string, std::string>;

/// A machine whose only sensors are these files below /sys/class/hwmon. A `device` is a link.
FakeMachine with_sensors(FakeMachine machine, const Files& files) {
  machine.hwmon.clear();
  for (const auto& [name, text] : files) {
    const std::string path = "/sys/class/hwmon/" + name;
    name.ends_with("/device") ? machine.files.link(path, text) : machine.files.set(path, text);
  }
  return machine;
}

TEST(Temperature, TheHottestCoreStandsForItsSocket) {
  Rig rig{"icelake-sp", only("thermal")};
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "-2000");
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp3_input", "71000");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), -2);
  EXPECT_EQ(rig.sample("pmu_core_temperature_celsius", of_socket(1)), 71);

  rig.settings.collectors["thermal"].granularity = "cpu";
  rig.reload();
  EXPECT_EQ(rig.sample("pmu_core_temperature_celsius", of_socket(1, {{"core", "0"}})), 50);
}

TEST(Temperature, SeveralAmdSensorsInASocketStayInIt) {
  FakeMachine machine = server("zen3", {.cores = 4, .threads = 1});
  for (auto& cpu : machine.cpus) cpu.die = cpu.id;
  Rig rig{machine, only("thermal")};
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "61000");
  rig.host.set_file("/sys/class/hwmon/hwmon6/temp1_input", "56000");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(0)), 61);
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), 56);
}

TEST(Temperature, ASensorThatFailsShowsNoOldValue) {
  Rig rig{"zen4", only("thermal")};
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), 50);
  rig.host.remove_file("/sys/class/hwmon/hwmon1/temp1_input");
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_package_temperature_celsius", of_socket(1)), std::nullopt);
  EXPECT_FALSE(rig.health("thermal").up);
}

TEST(Temperature, AGuestsConstantIsNotExported) {
  FakeMachine machine = server("vm");
  machine.hwmon = "coretemp";
  Rig rig{machine, only("thermal")};
  EXPECT_THAT(rig.samples(), IsEmpty());
  EXPECT_EQ(rig.health("thermal").status.fix, "run the exporter on the host");
}

TEST(Temperature, EveryFormOfCoretempFindsItsSocket) {
  const std::vector<Files> forms{{{"hwmon0/name", "coretemp"},
                                  {"hwmon0/temp1_label", "Physical id 1"},
                                  {"hwmon0/temp1_input", "61000"},
                                  {"hwmon0/temp2_label", "Core 1"},
                                  {"hwmon0/temp2_input", "59000"}},
                                 {{"hwmon0/device/name", "coretemp"},
                                  {"hwmon0/device/temp1_label", "Physical id 1"},
                                  {"hwmon0/device/temp1_input", "61000"},
                                  {"hwmon0/device/temp3_label", "Core 1"},
                                  {"hwmon0/device/temp3_input", "59000"}},
                                 {{"hwmon0/name", "coretemp"},
                                  {"hwmon0/device", "../../../coretemp.1"},
                                  {"hwmon0/temp1_input", "61000"},
                                  {"hwmon0/temp2_label", "Core 0"},  // It has no input.
                                  {"hwmon0/temp3_label", std::string{"Core 1 \n\0x", 10}},
                                  {"hwmon0/temp3_input", "59000"}}};
  for (const Files& files : forms) {
    Rig rig{with_sensors(server("icelake-sp"), files), only("thermal")};
    EXPECT_EQ(rig.sample(kPackage, of_socket(1)), 61) << files.begin()->first;
    EXPECT_EQ(rig.sample(kCore, of_socket(1)), 59) << files.begin()->first;
    EXPECT_TRUE(rig.health("thermal").up);
    EXPECT_EQ(rig.reason("thermal"), "not_present");
    EXPECT_THAT(rig.health("thermal").status.message, HasSubstr("socket 0"));
  }
}

TEST(Temperature, CoresWithNoPackageSensorAreShownAndNoDriverIsAdvised) {
  Rig rig{with_sensors(server("icelake-sp"), {{"hwmon0/name", "coretemp"},
                                              {"hwmon0/device", "../../../coretemp.1"},
                                              {"hwmon0/temp2_label", "Core 0"},
                                              {"hwmon0/temp2_input", "59000"}}),
          only("thermal")};
  EXPECT_EQ(rig.sample(kCore, of_socket(1)), 59);
  EXPECT_THAT(describe(rig.health("thermal").status),
              AllOf(HasSubstr("coretemp is loaded"), Not(HasSubstr("modprobe"))));
}

TEST(Temperature, DiesAreNotTakenForSocketsWhenNoUncoreTellsOfThem) {
  FakeMachine machine = server("cascadelake-sp");
  for (auto& cpu : machine.cpus) cpu.die = std::exchange(cpu.core, 0);
  machine.remove("uncore_imc");
  Rig rig{machine, only("thermal")};
  rig.host.set_file("/sys/class/hwmon/hwmon1/temp1_input", "66000");
  rig.tick();
  EXPECT_EQ(rig.sample(kPackage, of_socket(0)), 66);
  EXPECT_EQ(rig.sample(kPackage, of_socket(1)), 50);
}

TEST(Temperature, EveryFormOfK10tempGivesTheDiesOwn) {
  const std::vector<Files> forms{
      {{"hwmon0/name", "k10temp"}, {"hwmon0/temp1_input", "61000"}},
      {{"hwmon0/device/name", "k10temp"}, {"hwmon0/device/temp1_input", "61000"}},
      {{"hwmon0/name", "zenpower"},
       {"hwmon0/device", "../../../0000:00:18.3"},
       {"hwmon0/temp1_label", "Tdie"},
       {"hwmon0/temp1_input", "61000"},
       {"hwmon0/temp2_label", "Tctl"},
       {"hwmon0/temp2_input", "88000"}}};
  for (const Files& files : forms) {
    Rig rig{with_sensors(server("zen3", {.sockets = 1}), files), only("thermal")};
    EXPECT_EQ(rig.sample(kPackage), 61) << files.begin()->first;
    EXPECT_EQ(rig.reason("thermal"), "ok");
  }
}

}  // namespace
}  // namespace pmu::test
