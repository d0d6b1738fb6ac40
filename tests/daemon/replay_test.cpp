#include "collectors/replay/replay.h"

#include <random>

#include "collectors/base/file.h"
#include "collectors/metrics/collector_set.h"
#include "collectors/replay/recording_file.h"
#include "daemon/commands/record.h"
#include "tests/collectors/vocabulary.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

using Totals = std::map<std::string, double>;

std::string text_of(const std::string& machine) {
  return *read_bytes(source_path("tests/recordings/" + machine + ".rec"), kRecordingSizeLimit);
}

/// A recording that plays on a clock of the test's.
class Playing {
 public:
  explicit Playing(const Recording& recording, const Settings& settings = {})
      : length_(recording.length),
        replay_(recording, clock_),
        collector_set_(replay_, replay_, Surveyor{replay_}.plan_machine(settings)->plan) {}

  /// What each counter grows by when the recording plays through once more.
  Totals play() {
    constexpr int kSteps = 3;
    const Totals before = collector_set_.totals();
    for (int step = 1; step <= kSteps; ++step) {
      clock_.advance(length_ * step / kSteps - length_ * (step - 1) / kSteps);
      collector_set_.read();
    }
    Totals growth;
    for (const auto& [series, total] : collector_set_.totals()) {
      growth[series] = total - (before.contains(series) ? before.at(series) : 0);
    }
    return growth;
  }

  Reason reason(const std::string& name) {
    for (const Collector& collector : collector_set_.collectors()) {
      if (collector.plan().name == name) return collector.health().status.reason;
    }
    return Reason::kDisabled;
  }

 private:
  FakeHost clock_{server("vm")};
  Duration length_;
  Replay replay_;
  CollectorSet collector_set_;
};

void expect_totals(const Totals& replayed, const Totals& recorded) {
  for (const auto& [series, total] : recorded) {
    ASSERT_TRUE(replayed.contains(series)) << series;
    // Residency is a ratio in each interval, so it depends a little on when the readings fall.
    const double tolerance = series.find("cstate") != std::string::npos ? 0.01 : 1e-4;
    EXPECT_NEAR(replayed.at(series), total, total * tolerance) << series;
  }
}

class LabRecording : public testing::TestWithParam<const char*> {};

TEST_P(LabRecording, ReplaysToTheSameTotalsEachTimeRound) {
  const auto recording = parse_recording(text_of(GetParam()), GetParam());
  ASSERT_TRUE(recording) << recording.error().message;
  EXPECT_GT(recording->totals.at("pmu_cpu_instructions_total{numa_node=1,socket=1}"), 1e9);
  Playing playing{*recording};
  for (int round = 0; round < 3; ++round) expect_totals(playing.play(), recording->totals);
}

TEST_P(LabRecording, IsWrittenAsItWasRead) {
  const std::string text = text_of(GetParam());
  EXPECT_TRUE(format_recording(*parse_recording(text, GetParam())) == text);
}

INSTANTIATE_TEST_SUITE_P(Emulated, LabRecording,
                         testing::Values("icx", "clx", "hsx", "spr", "zen4"),
                         [](const auto& machine) { return machine.param; });

TEST(Replay, WhatWasNotRecordedSaysSoAndHasNoSeries) {
  Playing playing{*parse_recording(text_of("clx"), "clx"), only("topdown")};
  EXPECT_THAT(playing.play(), IsEmpty());
  EXPECT_EQ(playing.reason("topdown"), Reason::kNotRecorded);
}

TEST(Recording, KeepsTheCountsAndNoSerialNumber) {
  FakeMachine machine = server("sapphirerapids");
  machine.add_dimm(4800);
  FakeHost host{machine};
  host.set_file("/proc/cpuinfo", "Serial\t: SECRET-1\n" + *host.read_file("/proc/cpuinfo"));
  const std::string dimm = "/sys/firmware/dmi/entries/17-0/raw";
  host.set_file(dimm, *host.read_file(dimm) + "SECRET-2");
  host.set_file("/proc/cmdline", "root=UUID=SECRET-3 isolcpus=managed_irq,8 ip=SECRET-4");
  host.set_rate(kInstructions, 1000);
  Sources sources{host, nullptr};

  const auto saved = parse_recording(format_recording(*make_recording(host, sources, {}, 5s)), "x");
  ASSERT_TRUE(saved) << saved.error().message;
  EXPECT_TRUE(saved->files.contains(dimm));
  EXPECT_EQ(saved->files.at("/proc/cmdline"), "isolcpus=managed_irq,8");
  EXPECT_THAT(saved->files, Each(testing::Pair(testing::_, Not(HasSubstr("SECRET")))));
  EXPECT_EQ(saved->totals.at("pmu_cpu_instructions_total{numa_node=0,socket=0}"), 20'000);
  expect_totals(Playing{*saved}.play(), saved->totals);
}

std::string fault_in(const std::string& text) {
  const auto recording = parse_recording(text, "a.rec");
  return recording ? "" : recording.error().message;
}

TEST(Recording, AFileThatIsCutOffAnywhereSaysSo) {
  const std::string text = text_of("zen4");
  std::mt19937 random{1};
  for (int cut = 0; cut < 100; ++cut) {
    EXPECT_THAT(fault_in(text.substr(0, 30 + random() % (text.size() - 33))), HasSubstr("cut off"));
  }
}

TEST(Recording, AForeignOrNewerOrDamagedFileIsNamed) {
  for (const char* text : {"", "PERFILE2", "collectors: {}\n", "\x1f\x8b\x08"}) {
    EXPECT_THAT(fault_in(text), HasSubstr("a.rec is not a recording"));
  }
  EXPECT_THAT(fault_in("pmu-exporter recording 99\nend\n"), HasSubstr("format 99"));
  EXPECT_THAT(fault_in("pmu-exporter recording 1\nend\n"), HasSubstr("'length'"));
  EXPECT_THAT(fault_in("pmu-exporter recording 1\nlength 1000000000\nsource a b\nread 1 1\nend\n"),
              HasSubstr("a.rec:4"));
}

TEST(Recording, AFileThatWentThroughWindowsMeansTheSame) {
  const std::string clean = text_of("zen4");
  std::string saved = "\xef\xbb\xbf";
  for (const char byte : clean)
    saved += byte == '\n' ? std::string{" \r\n\r\n"} : std::string{byte};
  const ScratchFolder folder;
  const auto recording = load_recording(folder.write("a.rec", saved));
  ASSERT_TRUE(recording) << recording.error().message;
  EXPECT_TRUE(format_recording(*recording) == clean);
}

}  // namespace
}  // namespace pmu::test
