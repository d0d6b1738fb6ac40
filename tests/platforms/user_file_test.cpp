#include "collectors/base/file.h"
#include "collectors/formats/builtin_files.h"
#include "collectors/formats/embedded.h"
#include "daemon/commands/check_report.h"
#include "tests/collectors/vocabulary.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

const Processor kIceLake{"GenuineIntel", 6, 0x6a, 6};
const std::string kAmendsIceLake = "name: icelake-sp\nextends: icelake-sp\n";

/// What `check` prints.
std::string report_of(const FakeMachine& machine, const Settings& settings = {}) {
  FakeHost host{machine};
  Sources sources{host, nullptr};
  const CheckReport report =
      check_report(host, sources, *Surveyor{host}.plan_machine(settings), {});
  return report.summary + report.details;
}

class UserFile : public testing::Test {
 protected:
  Settings with(const std::string& text) {
    return {.platform_files = {folder.write("mine.yaml", text)}};
  }

  /// An example in the guide, by its position.
  static std::string example(int position) {
    const std::string guide = *read_text(source_path("docs/adding-a-cpu.md"), 1 << 20);
    const std::string opening = "```yaml\n";
    std::size_t start = 0;
    for (int i = 0; i <= position; ++i) start = guide.find(opening, start) + opening.size();
    return guide.substr(start, guide.find("```", start) - start);
  }

  ScratchFolder folder;
};

TEST_F(UserFile, TheGuidesFirstExampleAddsAProcessor) {
  FakeMachine machine = server("icelake-sp");
  machine.processor.model = 0x86;
  EXPECT_EQ(Rig{machine}.survey().platform.name, "intel");

  const Settings settings = with(example(0));
  Rig rig{machine, settings};
  rig.host.count(kIceLakeReads.box(0), kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.survey().platform.name, "snowridge");
  EXPECT_EQ(rig.sum(kReadBytes), 2e9);
  EXPECT_THAT(rig.survey().platform.registers, IsEmpty());
  EXPECT_THAT(report_of(machine, settings), HasSubstr("mine.yaml, checked from documents only"));
}

TEST_F(UserFile, OneForAProcessorThatHasSinceGotABuiltInFileIsStillUsed) {
  for (const char* name : {"rome", "zen2"}) {
    const Settings settings = with(std::string{"name: "} + name +
                                   "\nextends: zen3\nmatch: {vendor: AuthenticAMD, family: 0x17}");
    EXPECT_THAT(Rig("zen2", settings).survey().platform.file, HasSubstr("mine.yaml"));
    EXPECT_EQ(Rig("zen3", settings).survey().platform.name, "zen3");
  }
  const Settings vague = with("name: mine\nextends: zen\nmatch: {vendor: AuthenticAMD}");
  EXPECT_EQ(Rig("zen3", vague).survey().platform.name, "zen3");
}

TEST_F(UserFile, AnEventWhoseUpperHalfTheDriverDropsIsRefusedAsInASet) {
  FakeMachine machine = server("icelake-sp");
  machine.remove("uncore_imc");
  machine.add(uncore_pmu("uncore_imc", "config:8-15,32-55"), {0, 1});
  Rig rig{machine, with(kAmendsIceLake + "events: {wide: 'uncore_imc/event=4,umask=0x10f/'}\n"
                                         "roles: {pmem_read_bytes: 64 * wide}")};
  EXPECT_THAT(rig.samples(kReadBytes, {{"technology", "pmem"}}), IsEmpty());
  EXPECT_THAT(rig.health("memory").status.message, HasSubstr("drop bits 0x100000000"));
}

TEST_F(UserFile, ALookupThatSelectsNoStateIsRefused) {
  FakeMachine machine = server("haswell-ep");
  for (auto& pmu : machine.pmus) {
    if (is_of(pmu.name, "uncore_cbox")) pmu.formats["filter_state"] = "config1:17-23";
  }
  Rig rig{machine, with("name: haswell-ep\nextends: haswell-ep\n"
                        "events: {lookups: 'uncore_cbox/event=0x34,umask=3/'}\n"
                        "roles: {llc_read_misses: lookups}")};
  EXPECT_THAT(rig.samples("pmu_llc_read_misses_total"), IsEmpty());
  EXPECT_EQ(rig.reason("cache"), "invalid");
}

TEST_F(UserFile, TheGuidesSecondExampleChangesOneFactorAndKeepsTheRest) {
  FakeMachine machine = server("sapphirerapids");
  machine.add(uncore_pmu("uncore_hbm"), {0});
  Rig rig{machine, with(example(1))};
  rig.host.count({"uncore_hbm", 0xcf05}, 1000);
  rig.host.count(kSapphireReads, kLinesInAGigabyte);
  rig.tick();
  EXPECT_EQ(rig.sample(kReadBytes, of_socket(0, {{"technology", "hbm"}})), 64'000);
  EXPECT_EQ(rig.sample(kReadBytes, ddr(0)), 8e9);
  EXPECT_EQ(rig.survey().platform.registers, "sapphirerapids");
  EXPECT_EQ(rig.survey().platform.checked, Evidence::kDocuments);
}

TEST_F(UserFile, AnAmendedAncestorChangesItsHeirsAndIsNamed) {
  const Settings settings = with("name: xeon\nextends: xeon\nroles: {cycles: 2 * instructions}\n");
  Rig rig{"icelake-sp", settings};
  rig.host.count(kInstructions, 1);
  rig.tick();
  EXPECT_EQ(rig.sum("pmu_cpu_cycles_total"), 16);
  EXPECT_EQ(rig.survey().platform.file, settings.platform_files.front());
  EXPECT_EQ(rig.survey().platform.checked, Evidence::kDocuments);
}

TEST_F(UserFile, AnEmptyValueRemovesWhatWasInherited) {
  Rig rig{"cascadelake-sp", with("name: cascadelake-sp\nextends: cascadelake-sp\n"
                                 "off_by_default: {topdown: , io: nobody looks at it}\n"
                                 "roles: {pmem_read_bytes: }\n")};
  EXPECT_TRUE(rig.health("topdown").up);
  EXPECT_EQ(rig.health("io").status.message, "nobody looks at it");
  EXPECT_THAT(rig.samples(kReadBytes, {{"technology", "pmem"}}), IsEmpty());
}

TEST_F(UserFile, IsReadAgainOnReloadAndTotalsGoOn) {
  Rig rig{"icelake-sp", with(kAmendsIceLake)};
  rig.host.count(kInstructions, 1);
  with(kAmendsIceLake + "events: {INST_RETIRED.ANY_P: 'cpu/event=0xc0,umask=1/'}\n");
  rig.reload();
  rig.host.count({"cpu", 0x1c0}, 10);
  rig.tick();
  EXPECT_EQ(rig.sum(kInstructionsTotal), 88);
}

TEST_F(UserFile, OneThatIsNotUsedIsPointedOut) {
  const Rig rig{"cascadelake-sp", with("name: mine\nextends: skylake-sp\n"
                                       "match: {vendor: genuineintel, family: 6, models: 0x55}\n")};
  EXPECT_THAT(rig.plan().warnings, ElementsAre(AllOf(HasSubstr("built-in 'cascadelake-sp'"),
                                                     HasSubstr("model 0x55, stepping 7"))));
  EXPECT_EQ(Rig("skylake-sp", rig.settings).survey().platform.name, "mine");
}

TEST_F(UserFile, ACopyOfEachBuiltInFileIsAccepted) {
  std::vector<std::string> copies;
  for (const auto& file : embedded_files()) {
    if (file.path.starts_with("platforms/")) copies.push_back(folder.write(file.path, file.text));
  }
  const auto platform = load_platform(copies, kIceLake);
  ASSERT_TRUE(platform) << platform.error().message;
  EXPECT_THAT(platform->file, testing::EndsWith("platforms/icelake-sp.yaml"));
}

TEST_F(UserFile, AFaultIsRefusedWithItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"role: {}", "did you mean 'roles'"},
      {"roles: {ddr_read_byte: 64 * UNC_M_CAS_COUNT.RD}", "did you mean 'ddr_read_bytes'"},
      {"roles: {cycles: 64 * UNC_M_CAS_COUNT_RD}", "did you mean 'UNC_M_CAS_COUNT.RD'"},
      {"roles: {cycles: 64 *}", ""},
      {"roles: {cycles: {formula: instructions, labels: {my-own: 1}}}", "cannot be a label"},
      {"events: {unc_m_cas_count.rd: uncore_imc/event=4/}", "did you mean 'UNC_M_CAS_COUNT.RD'"},
      {"events: {UNC_M_CAS_COUNT.RD: cas_count_read}", "pmu/term=value"},
      {"probes: {ddr_clock: {clock: UNC_M_CLOCK}}", "there is no event 'UNC_M_CLOCK'"},
      {"units: {uncore_upi: {distinct_by: tick}}", "there is no event 'tick'"},
      {"units: {cpu: {counters_without_smt: 40}}", "at most 32"},
      {"units: {cpu: {restricted: {events: 1, counters: 32}}}", "0 to 31"},
      {"units: {powercap: {wraps_in: 0s}}", "at least 1s"},
      {"off_by_default: {top-down: too dear}", "did you mean 'topdown'"},
      {"registers: icelakesp", "did you mean 'icelake-sp'"},
      {"likwid: icelakesp", "did you mean 'icelake-sp'"},
      {"# Old line ends.\rtitle: Mine\r", "carriage return"},
      {"title:\u00a0Mine", "no-break space"},
      {"```", "Markdown fence"},
      {"match: {models: 0x6c-0x6a}", "not a number, or a range"}};
  for (const auto& [line, cause] : faults) {
    const auto platform = load_platform(with(kAmendsIceLake + line).platform_files, kIceLake);
    ASSERT_FALSE(platform) << line;
    EXPECT_THAT(platform.error().message, AllOf(HasSubstr("mine.yaml:3: "), HasSubstr(cause)));
  }
}

TEST_F(UserFile, OneThatCouldNeverBeUsedIsRefused) {
  for (const auto& [text, cause] : {std::pair{"name: mine\nextends: icelake-sp\n", "no 'match'"},
                                    {"name: mine\nextends: icelakesp\n", "mean 'icelake-sp'"},
                                    {"name: intel\nextends: xeon\n", "in a circle"},
                                    {"", "'name' is missing"}}) {
    const auto platform = load_platform(with(text).platform_files, kIceLake);
    ASSERT_FALSE(platform) << text;
    EXPECT_THAT(platform.error().message, HasSubstr(cause));
  }
}

TEST(Check, NamesEachFullUnitAndTheSwitchThatFreesIt) {
  const FakeMachine machine = server("graniterapids");
  EXPECT_THAT(report_of(machine),
              testing::ContainsRegex("Full unit +uncore_imc .* --no-collector.memory"));
  EXPECT_THAT(report_of(machine, {.collectors = {{"memory", {.enabled = false}}}}),
              Not(testing::ContainsRegex("Full unit +uncore_imc")));
}

TEST(Check, NamesTheSwitchForWhatWouldTakeTurns) {
  EXPECT_THAT(report_of(server("broadwell-ep")),
              AllOf(HasSubstr("one filter"), HasSubstr("--collector.io"),
                    HasSubstr("no general counter"), HasSubstr("--collector.topdown")));
  EXPECT_THAT(report_of(server("emeraldrapids")), HasSubstr("collectors.cache.multiplex: true"));
  EXPECT_THAT(report_of(server("zen5"), {.collectors = {{"topdown", {.enabled = true}}}}),
              AllOf(HasSubstr("its counts are estimates"), HasSubstr("--no-collector.topdown")));
}

TEST(Check, NamesTheCollectorsThatTakeTurns) {
  EXPECT_THAT(report_of(server("zen5"), {.collectors = {{"topdown", {.enabled = true}}}}),
              testing::ContainsRegex("Multiplexed +core, (throttling, )?topdown: "));
  EXPECT_THAT(report_of(server("zen5")), Not(HasSubstr("Multiplexed")));
}

TEST(Check, WithoutPrivilegeFillsNoUnitAndTellsWhatIsStillMeasured) {
  FakeHost host{server("icelake-sp")};
  host.set_privileges({});
  Sources sources{host, nullptr};
  EXPECT_THAT(check_report(host, sources, *Surveyor{host}.plan_machine({}), {}).details,
              AllOf(Not(HasSubstr("Full unit")), HasSubstr("core: not measured"),
                    HasSubstr("power: partly measured")));
}

TEST(Check, OffersNoDriverOfAnotherArchitecture) {
  EXPECT_THAT(report_of(server("neoverse")), Not(HasSubstr("modprobe")));
}

}  // namespace
}  // namespace pmu::test
