#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "collectors/base/file.h"
#include "collectors/formats/builtin_files.h"
#include "tests/docs/generated_pages.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

using testing::HasSubstr;

std::string page(const std::string& name) {
  return read_text(source_path("docs/" + name), std::size_t{1} << 20).value_or("");
}

void expect_current(const std::string& name, const std::string& text) {
  if (std::getenv("PMU_UPDATE_DOCS") != nullptr) std::ofstream{source_path("docs/" + name)} << text;
  EXPECT_TRUE(page(name) == text) << "docs/" << name << " is out of date. " << kGeneratedNotice;
}

TEST(Docs, TheMetricReferenceIsCurrent) { expect_current("metrics.md", metric_reference()); }

TEST(Docs, ThePlatformTableIsCurrent) { expect_current("platforms.md", platform_reference()); }

TEST(Docs, EachCollectorHasAPage) {
  const auto collectors = load_builtin_collectors();
  for (const CollectorDefinition& collector : *collectors) {
    const std::string text = page("collectors/" + collector.name + ".md");
    for (const char* heading : {"## Meaning", "## Privileges", "## Cost", "## Limits"}) {
      EXPECT_THAT(text, HasSubstr(heading)) << collector.name;
    }
  }
}

TEST(Docs, EachReasonHasATroubleshootingEntry) {
  const std::string text = page("troubleshooting.md");
  for (const std::string_view reason : kReasonNames) {
    EXPECT_NE(text.find("## `" + std::string{reason} + "`"), std::string::npos) << reason;
  }
}

}  // namespace
}  // namespace pmu::test
