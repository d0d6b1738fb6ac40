#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "collectors/sets/sets.h"
#include "tests/docs/likwid_counts.h"
#include "tests/rig/rig.h"
#include "tests/sets/corpus.h"

namespace pmu::test {
namespace {

class ShippedGroups : public testing::TestWithParam<LikwidCount> {};

TEST_P(ShippedGroups, AreKnownAsThePageOfPlatformsSays) {
  const std::string name{GetParam().folder};
  std::string folder = corpus_path("likwid/groups/" + name);
  // The corpus has a later release than Debian, so only it gives the count for what it has.
  if (folder.empty() && std::ranges::count(kCorpusCpus, name, &CorpusCpu::likwid_folder) == 0)
    folder = "/usr/share/likwid/perfgroups/" + name;
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "LIKWID's groups for it are not here";

  const Rig rig{std::string{GetParam().names}};
  const Catalog none;
  const auto is_refused = [](const SetEntry& entry) {
    return !entry.formula && (entry.formula.error().reason == Reason::kInvalid ||
                              entry.formula.error().cause == Cause::kRuledOut);
  };
  const auto files = files_below(folder, ".txt");
  std::string refused;
  int known = 0;
  for (const auto& file : files) {
    const auto entries =
        contents_of({.likwid_group = file}, {none, rig.survey().machine, Backend::kPerf},
                    rig.survey().platform)
            ->entries;
    const auto first = std::ranges::find_if(entries, is_refused);
    known += first == entries.end() ? 1 : 0;
    if (first != entries.end()) refused += first->formula.error().message + "\n";
  }
  EXPECT_EQ(known, GetParam().known) << refused;
  EXPECT_EQ(files.size(), GetParam().all);
}

INSTANTIATE_TEST_SUITE_P(Each, ShippedGroups, testing::ValuesIn(kLikwidCounts),
                         [](const auto& each) {
                           std::string name{each.param.names};
                           std::erase(name, '-');
                           return name;
                         });

}  // namespace
}  // namespace pmu::test
