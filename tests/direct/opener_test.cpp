#include <gmock/gmock.h>
#include <linux/perf_event.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <latch>
#include <random>
#include <thread>

#include "collectors/base/file.h"
#include "collectors/host/linux_host.h"
#include "collectors/host/topology.h"
#include "collectors/opener/capabilities.h"
#include "collectors/opener/guarded_opener.h"
#include "collectors/opener/opener_server.h"
#include "collectors/opener/separation.h"
#include "collectors/opener_client/opener_client.h"
#include "collectors/opener_client/protocol.h"
#include "tests/direct/bench.h"

namespace pmu::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

PerfGroupSpec perf_events(const std::vector<std::uint64_t>& configs) {
  return {.counters = events_on("", configs).counters};
}

/// Gives for each event a file that holds its config.
class FileForEachEvent final : public DescriptorOpener {
 public:
  Result<UniqueFd> open_file(const std::string& path, bool for_writing) override {
    return LocalOpener{}.open_file(path, for_writing);
  }
  Result<std::vector<UniqueFd>> open_perf_group(const PerfGroupSpec& spec) override {
    if (spec.pmu == "stuck") {
      is_stuck.count_down();
      released.wait();
    }
    std::vector<UniqueFd> files;
    for (const auto& counter : spec.counters) {
      const std::string text = std::to_string(counter.encoding.config[0]);
      const std::string modifier = spec.excludes_guests ? ":H" : "";
      files.push_back(*open_file(folder_.write(text, text + spec.cgroup + modifier), false));
    }
    return files;
  }
  Result<double> count_known_loop() override { return 0.25; }
  Privileges privileges() override { return {}; }

  std::latch is_stuck{1};
  std::latch released{1};

 private:
  ScratchFolder folder_;
};

/// The real server, on a thread, above fakes.
class Opener : public testing::Test {
 protected:
  Opener() {
    auto ends = *OpenerChannels::make_pair();
    client = std::make_shared<OpenerClient>(std::move(ends.first), sysfs.path(), Privileges{});
    server = std::jthread{
        [this, engine = &bench.engine(), end = std::move(ends.second.registers)]() mutable {
          Channel channel = std::move(end);
          serve_registers(channel, engine, bench.host);
        }};
    descriptor_server = std::jthread{[this, end = std::move(ends.second.descriptors)]() mutable {
      serve_descriptors(end, guarded, {});
    }};
  }
  ~Opener() override {
    client->channels().registers.finish();
    client->channels().descriptors.finish();
  }

  Bench bench{"icelake-sp"};
  ScratchFolder sysfs;
  FileForEachEvent files;
  GuardedOpener guarded{files, sysfs.path()};
  std::shared_ptr<OpenerClient> client;
  std::jthread server;
  std::jthread descriptor_server;
};

TEST_F(Opener, DirectBoxesArePmusLikeTheKernels) {
  const auto pmus = DirectBackend{client}.pmus(*discover_topology(bench.host, false), "icelake-sp");
  const auto link = std::ranges::find(pmus, "uncore_upi_0", &Pmu::name);
  ASSERT_NE(link, pmus.end());
  EXPECT_EQ(link->limits.counters, 4);
  EXPECT_EQ(link->boxes.at(1).labels,
            (Labels{{"socket", "1"}, {"numa_node", "1"}, {"peer_socket", "0"}}));
  EXPECT_THAT(std::ranges::find(pmus, "uncore_m2m", &Pmu::name)->fault.value().fix,
              HasSubstr("BIOS"));
}

TEST_F(Opener, ASourceHoldsItsCountersUntilItIsDestroyed) {
  auto source = *DirectBackend{client}.open(source_of(events_on("uncore_cha.0.0", {7})));
  bench.registers.advance(2s);
  bench.host.advance(2s);
  Reading reading;
  ASSERT_TRUE(source->read(reading));
  EXPECT_EQ(reading.values.at(0).count, 14'000);
  EXPECT_EQ(reading.running, 2s);
  source.reset();
  EXPECT_EQ(bench.registers.running(), 0);
}

TEST_F(Opener, AGroupThatExcludesGuestsStillDoes) {
  PerfGroupSpec spec = perf_events({5});
  spec.excludes_guests = true;
  EXPECT_EQ(*read_bytes(client->open_perf_group(spec)->at(0), "", 100), "5:H");
}

TEST_F(Opener, EachThreadGetsItsOwnDescriptorsInOrder) {
  std::vector<std::jthread> threads;
  for (const std::uint64_t first : {10, 20, 30}) {
    threads.emplace_back([this, first] {
      for (int round = 0; round < 20; ++round) {
        const auto group = client->open_perf_group(perf_events({first, first + 1}));
        ASSERT_EQ(group->size(), 2);
        EXPECT_EQ(*read_bytes(group->at(1), "", 100), std::to_string(first + 1));
      }
    });
  }
}

TEST_F(Opener, ACallThatIsStuckHoldsUpNoOther) {
  PerfGroupSpec stuck = perf_events({1});
  stuck.pmu = "stuck";
  const std::jthread caller{[&] { EXPECT_TRUE(client->open_perf_group(stuck)); }};
  files.is_stuck.wait();
  EXPECT_TRUE(client->open_perf_group(perf_events({2})));
  EXPECT_TRUE(DirectBackend{client}.open(source_of(events_on("uncore_cha.0.0", {7}))));
  files.released.count_down();
}

TEST_F(Opener, TheKnownLoopRunsWhereThePrivilegeIs) {
  EXPECT_EQ(*LinuxHost(*client, {}).count_known_loop(), 0.25);
}

TEST_F(Opener, OnlyEventsThatCountAreOpened) {
  sysfs.write("bus/event_source/devices/kprobe/type", "9\n");
  PerfGroupSpec spec = perf_events({1});
  for (const std::uint32_t type :
       std::vector<std::uint32_t>{PERF_TYPE_TRACEPOINT, PERF_TYPE_BREAKPOINT, 9}) {
    spec.perf_type = type;
    EXPECT_THAT(client->open_perf_group(spec).error().message, HasSubstr("more than count"));
  }
  spec.perf_type = 10;
  spec.cgroup = "/a";
  EXPECT_EQ(*read_bytes(client->open_perf_group(spec)->at(0), "", 100), "1/a/");
  spec.counters.resize(300);
  EXPECT_THAT(client->open_perf_group(spec).error().message, HasSubstr("more than 253"));
}

TEST_F(Opener, OnlyTheListedFilesAreLentAndOnlyToRead) {
  const std::string energy = sysfs.write("class/powercap/intel-rapl:0/energy_uj", "5");
  EXPECT_TRUE(guarded.open_file(energy, false));
  EXPECT_FALSE(guarded.open_file(energy, true));
  for (const std::string& path :
       {sysfs.write("bus/pci/devices/0000:00:00.0/config", ""), sysfs.write("energy_uj", ""),
        sysfs.path() + "/class/powercap/intel-rapl:0/../../../energy_uj", energy + '\0' + "x"}) {
    EXPECT_THAT(guarded.open_file(path, false).error().message, HasSubstr("does not open"));
  }
}

TEST_F(Opener, ATracepointCannotJoinAGroupThatOnlyCounts) {
  const PerfGroupSpec group{.perf_type = 1, .counters = {{}, {.event = "probe", .perf_type = 2}}};
  EXPECT_THAT(guarded.open_perf_group(group).error().message, HasSubstr("does not open probe"));
}

TEST_F(Opener, WhatIsNoRequestEndsItAndLaterCallsSaySo) {
  ASSERT_EQ(::write(client->channels().registers.descriptor(), "\3\0\0\0abc", 7), 7);
  server.join();
  EXPECT_TRUE(client->channels().registers.hung_up());
  EXPECT_THAT(client->read(1).error().message, HasSubstr("the opener does not answer"));
}

TEST(Wire, ADamagedRequestIsRefusedOrReadWithinItsBytes) {
  const wire::Request request{wire::Call::kOpen, 3, "name", perf_events({3}),
                              events_on("box", {1, 2}, 5)};
  const std::string bytes = wire::pack(request);
  EXPECT_EQ(wire::unpack<wire::Request>(bytes)->registers.counters, request.registers.counters);
  EXPECT_FALSE(wire::unpack<wire::Request>(bytes + "x"));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(wire::unpack<wire::Request>(bytes.substr(0, size)));
  }
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    if (const auto read = wire::unpack<wire::Request>(damaged)) {
      EXPECT_EQ(wire::pack(*read).size(), bytes.size());
    }
  }
}

TEST(Channel, CarriesAMessageLargerThanTheSocketsBuffer) {
  auto ends = *Channel::make_pair();
  const std::string large(Channel::kMostBytes, 'x');
  const std::jthread sender{[&] { EXPECT_TRUE(ends.first.send({large})); }};
  EXPECT_TRUE(ends.second.receive()->bytes == large);
  EXPECT_FALSE(ends.second.send({large + "x"}));
}

// Dropping capabilities is for good, so this runs in a process of its own. No register is touched:
// the opener is asked only for a box that it has not found.
TEST(SeparationDeathTest, AServerKeepsNoStrongCapabilityAndItsOpenerEndsWithIt) {
  const auto serve = [] {
    auto separation = *Separation::start({.direct = true, .serves = true});
    bool right = !has_capability(CAP_SYS_ADMIN) && !has_capability(CAP_SYS_RAWIO) &&
                 !has_capability(CAP_DAC_OVERRIDE) && !has_capability(CAP_SETUID);
    right &= separation->direct().open(source_of(events_on("x", {1}))).error().message ==
             "there is no unit x";
    right &= separation->descriptors() != nullptr && !separation->opener_died();
    separation->end_opener();
    right &= ::wait(nullptr) < 0 && !separation->direct().open(source_of(events_on("x", {1})));
    std::_Exit(right ? 0 : 1);
  };
  EXPECT_EXIT(serve(), testing::ExitedWithCode(0), "");
}

TEST(Separation, DirectAccessCannotBeAddedLater) {
  const auto separation = *Separation::start({});
  EXPECT_EQ(separation->descriptors(), nullptr);
  const auto pmus = separation->direct().pmus({}, "icelake-sp");
  ASSERT_FALSE(pmus.empty());
  for (const Pmu& pmu : pmus) EXPECT_EQ(pmu.fault.value().fix, "restart pmu-exporter");
}

}  // namespace
}  // namespace pmu::test
