#include "tests/collectors/vocabulary.h"

namespace pmu::test {
namespace {

constexpr const char* kThrottled = "pmu_package_throttled_seconds_total";
constexpr const char* kSmis = "pmu_smis_total";

std::optional<double> throttled(Rig& rig, const std::string& cause, int socket = 0) {
  return rig.sample(kThrottled, of_socket(socket, {{"cause", cause}}));
}

TEST(Throttling, IsTheShareOfThePowerControllersClock) {
  for (const auto& [platform, clock] : {std::pair{"haswell-ep", 0x00},
                                        {"icelake-sp", 0x00},
                                        {"sapphirerapids", 0x01},
                                        {"sierraforest", 0x01}}) {
    Rig rig{platform, only("throttling")};
    rig.host.set_rate({.pmu = "uncore_pcu", .config = clock}, 8e8);
    rig.host.set_rate({.pmu = "uncore_pcu", .config = 0x05}, 4e8);
    rig.host.set_rate({.pmu = "uncore_pcu", .config = 0x04}, 8e7);
    rig.tick(10s);
    EXPECT_THAT(throttled(rig, "power"), is_about(5)) << platform;
    EXPECT_THAT(throttled(rig, "thermal"), is_about(1)) << platform;
    EXPECT_EQ(throttled(rig, "prochot"), 0.0) << platform;
  }
}

TEST(Throttling, OneHotDieOfFiveIsNotAveragedAway) {
  Rig rig{"graniterapids", only("throttling")};
  rig.host.set_rate({.pmu = "uncore_pcu", .config = 0x01}, 1e9);
  rig.host.set_rate({.pmu = "uncore_pcu_2", .config = 0x04}, 1e9);
  rig.tick(10s);
  EXPECT_THAT(throttled(rig, "thermal"), is_about(10));
}

TEST(Throttling, WithoutThePowerControllerOneCpusFileStandsForItsPackage) {
  const auto file_of = [](int cpu) {
    return "/sys/devices/system/cpu/cpu" + std::to_string(cpu) +
           "/thermal_throttle/package_throttle_total_time_ms";
  };
  Rig rig{"icelake-sp", only("throttling"), [&](FakeHost& host) {
            host.unload_driver("uncore_pcu");
            for (int cpu = 0; cpu < 8; ++cpu) host.set_file(file_of(cpu), "7000");
          }};
  for (int cpu = 4; cpu < 8; ++cpu) rig.host.set_file(file_of(cpu), "9500");
  rig.tick();
  EXPECT_EQ(throttled(rig, "thermal", 0), 0.0);
  EXPECT_EQ(throttled(rig, "thermal", 1), 2.5);
  EXPECT_EQ(throttled(rig, "power"), std::nullopt);
  EXPECT_EQ(rig.reason("throttling"), "not_present");
}

TEST(Smis, CountOnceAndHaveNoLabel) {
  for (const auto& [platform, event] :
       {std::pair{"icelake-sp", Select{.pmu = "msr", .config = 0x04}},
        {"zen4", Select{.pmu = "cpu", .config = 0x2b}}}) {
    Rig rig{platform, only("throttling")};
    rig.host.count(event, 3);
    rig.tick();
    EXPECT_EQ(rig.sample(kSmis), 3.0) << platform;
    EXPECT_THAT(rig.labels(kSmis), ElementsAre(IsEmpty())) << platform;
  }
}

TEST(Smis, AreWithheldInAGuest) {
  for (const char* platform : {"icelake-sp", "zen4"}) {
    FakeMachine guest = server(platform);
    guest.processor.hypervisor = true;
    Rig rig{guest, only("throttling")};
    rig.tick();
    EXPECT_EQ(rig.sample(kSmis), std::nullopt) << platform;
  }
}

void load_hsmp(FakeHost& host) { host.set_file("/sys/class/misc/hsmp_cdev/dev", "10:122"); }

/// Milan has PROCHOT and a peak of 204 GB/s, of which 17 are in use. Genoa adds the limit's cause.
void answer_as_milan(FakeHost& host) {
  load_hsmp(host);
  for (const int socket : {0, 1}) {
    host.set_hsmp_answer(socket, 0x0b, 0);
    host.set_hsmp_answer(socket, 0x14, 204 << 20 | 17 << 8 | 8);
  }
}

void answer_as_genoa(FakeHost& host) {
  answer_as_milan(host);
  for (const int socket : {0, 1}) host.set_hsmp_answer(socket, 0x19, 3700U << 16 | 0x10);
}

TEST(Hsmp, IsSampledEachSecondThoughNobodyScrapes) {
  Rig rig{"zen4", only("throttling"), answer_as_genoa};
  rig.idle(20s);
  rig.host.set_hsmp_answer(1, 0x19, 2100U << 16 | 0x08);
  rig.host.set_hsmp_answer(1, 0x0b, 1);
  rig.idle(7s);
  answer_as_genoa(rig.host);
  rig.tick(20s);
  EXPECT_THAT(throttled(rig, "power", 1), is_about(7));
  EXPECT_THAT(throttled(rig, "prochot", 1), is_about(7));
  EXPECT_EQ(throttled(rig, "thermal", 1), 0.0);
  EXPECT_EQ(throttled(rig, "power", 0), 0.0);
  EXPECT_EQ(rig.reason("throttling"), "ok");
}

TEST(Hsmp, OneSampleDoesNotStandForALongStall) {
  Rig rig{"zen4", only("throttling"), answer_as_genoa};
  rig.host.set_hsmp_answer(0, 0x0b, 1);
  rig.host.advance(600s);
  rig.tick(3s);
  EXPECT_THAT(throttled(rig, "prochot"), testing::Optional(testing::DoubleNear(3, 1.01)));
  EXPECT_GT(rig.health("throttling").errors, 0);
}

TEST(Hsmp, GivesMilanItsPeakAndProchot) {
  Rig rig{"zen3", {}, answer_as_milan};
  rig.tick();
  EXPECT_EQ(rig.sample("pmu_memory_peak_bytes_per_second", of_socket(1, {{"origin", "hsmp"}})),
            204e9);
  EXPECT_EQ(throttled(rig, "prochot"), 0.0);
  EXPECT_EQ(throttled(rig, "power"), std::nullopt);
  EXPECT_EQ(rig.reason("throttling"), "ok");
}

TEST(Hsmp, ItsFilesNeedNoDeviceAndFollowTheirUid) {
  const std::string first = "/sys/devices/platform/AMDI0097:00/";
  const std::string second = "/sys/devices/platform/AMDI0097:01/";
  Rig rig{"zen5", only("throttling"), [&](FakeHost& host) {
            load_hsmp(host);
            for (const std::string& folder : {first, second}) {
              host.set_file(folder + "firmware_node/uid", folder == first ? "ID01" : "ID00");
              host.set_file(folder + "prochot_status", "0");
              host.set_file(folder + "pwr_current_active_freq_limit_source",
                            folder == first ? "cHTC-Active\nPPT Limit" : "OPN Max");
            }
          }};
  rig.tick(4s);
  EXPECT_THAT(throttled(rig, "thermal", 1), is_about(4));
  EXPECT_THAT(throttled(rig, "power", 1), is_about(4));
  EXPECT_EQ(throttled(rig, "power", 0), 0.0);
}

TEST(Hsmp, ADeviceThatIsHiddenNamesTheDropInAndCostsNoSmis) {
  Rig rig{"zen4", only("throttling"), load_hsmp};
  rig.tick();
  EXPECT_TRUE(rig.health("throttling").up);
  EXPECT_THAT(rig.health("throttling").status.fix, HasSubstr("hsmp.conf"));
  EXPECT_EQ(rig.sample(kSmis), 0.0);
  EXPECT_EQ(throttled(rig, "power"), std::nullopt);
}

}  // namespace
}  // namespace pmu::test
