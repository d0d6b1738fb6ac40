#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "collectors/base/text.h"
#include "collectors/formats/opcode_file.h"
#include "tests/sets/corpus.h"
#include "tests/sets/set_test.h"

namespace pmu::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

using Opcodes = SetTest;

constexpr std::string_view kWrites =
    "unit=iio,ev_sel=0x83,umask=1,ch_mask=1,fc_mask=7,multiplier=4,hname=In (bytes),vname=First\n";

TEST_F(Opcodes, EveryFileOfPcmLoadsWhole) {
  if (corpus_path("pcm").empty()) GTEST_SKIP() << "there is no corpus; set PMU_SHARED";
  const auto paths = files_below(corpus_path("pcm"), ".txt");
  EXPECT_EQ(paths.size(), 7);
  for (const auto& path : paths) {
    const auto file = load_opcode_file(path);
    ASSERT_TRUE(file) << file.error().message;
    EXPECT_THAT(file->warnings, IsEmpty());
    EXPECT_GE(file->lines.size(), 15) << path;
  }
}

TEST_F(Opcodes, AMalformedLineNamesFileLineAndKey) {
  for (const auto& [line, cause] : std::map<std::string, std::string>{
           {"ev_sell=1,hname=DSA,vname=a", "did you mean 'ev_sel'"},
           {"ev_sel=one,hname=DSA,vname=a", "'ev_sel' must be a whole number"},
           {"ev_sel=1;hname=DSA;vname=a", "put commas between items"},
           {"ev_sel=1,hname=DSA", "'vname' is missing"},
           {"ev_sel=1,divider=0,hname=DSA,vname=a", "'divider' must be above 0"},
           {"ev_sel=1,ev_cat=16,hname=DSA,vname=a", "'ev_cat' has more than 4 bits"},
           {"ev_sel=1,umask=1,hname=DSA,vname=a", "'umask' is for the I/O stacks"},
           {std::string{kWrites}, "'vname' repeats"}}) {
    const auto path = folder.write("mine.txt", std::string{kWrites} + line);
    EXPECT_THAT(refusal(with({.pcm_file = path})),
                AllOf(HasSubstr("mine.txt:2"), HasSubstr(cause)));
  }
}

TEST_F(Opcodes, AFileThatIsNamedForAnotherProcessorGivesNoSeries) {
  for (const auto& [name, right_name] :
       std::map<std::string, std::string>{{"opCode-6-106.txt", "opCode-6-106.txt"},
                                          {"opCode-6-85.txt", "opCode-6-106.txt"},
                                          {"opCode-106.txt", "opCode-106.txt"},
                                          {"opCode-85.txt", "opCode-106.txt"}}) {
    const bool own = name == right_name;
    const auto path = folder.write(name, kWrites);
    Rig rig{"icelake-sp", with({.pcm_file = path}, "", {.granularity = "box"})};
    rig.host.set_rate({"uncore_iio"}, 100);
    rig.tick();
    EXPECT_EQ(rig.sum("pmu_mine_in_bytes_total", {{"socket", "0"}, {"stack", "0"}}),
              own ? std::optional{400.0} : std::nullopt);
    EXPECT_EQ(omissions(rig).find(right_name) != std::string::npos, !own);
  }
}

RC_GTEST_PROP(OpcodeLines, OrderBaseCaseAndBlanksChangeNothing, ()) {
  const auto pick = [](int limit) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit));
  };
  const auto item = [&](const std::string& key, int value) {
    const std::array spellings{fmt::format("{}", value), fmt::format("{:#x}", value),
                               fmt::format("0{:o}", value)};
    const std::string blank(pick(3), pick(2) == 0 ? ' ' : '\t');
    return blank + (pick(2) == 0 ? key : to_lower(key)) + blank + "=" + blank +
           spellings.at(pick(3)) + blank;
  };
  const int event = pick(1 << 28);
  const int category = 1 + pick(15);
  const int multiplier = pick(1 << 20);
  std::vector<std::string> items{item("EV_SEL", event), item("Ev_Cat", category),
                                 item("Multiplier", multiplier), "hname=dsa", "vname= a b"};
  std::ranges::rotate(items, items.begin() + pick(5));

  const auto file = parse_opcode_file(join(items, ",") + (pick(2) == 0 ? "\r\n" : ""), "file");
  RC_ASSERT(file && file->lines.size() == 1U);
  const OpcodeLine& line = file->lines[0];
  RC_ASSERT(line.hname == "DSA" && line.vname == "a b" && line.terms.size() == 2U);
  RC_ASSERT(std::cmp_equal(line.terms[0].value, event));
  RC_ASSERT(std::cmp_equal(line.terms[1].value, category));
  RC_ASSERT(std::cmp_equal(line.multiplier, multiplier));
}

}  // namespace
}  // namespace pmu::test
