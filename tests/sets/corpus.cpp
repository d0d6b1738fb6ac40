#include "tests/sets/corpus.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "tests/rig/fake_host.h"
#include "tests/rig/servers.h"
#include "tests/support/files.h"

namespace pmu::test {
namespace {

constexpr std::size_t kSizeLimit = 16 << 20;

void take_formats(const CorpusCpu& cpu, FakeMachine& machine) {
  std::map<std::string, std::map<std::string, std::string>> formats;
  for (auto& row : expected_rows(fmt::format("{}.formats.tsv", cpu.name))) {
    formats[row["pmu"]][row["term"]] = row["format"];
  }
  std::erase_if(machine.pmus, [&](const FakePmu& pmu) {
    const auto is_listed = [&](const auto& family) { return is_of(pmu.name, family.first); };
    return pmu.name.starts_with("uncore_") && std::ranges::none_of(formats, is_listed);
  });
  for (const auto& [family, terms] : formats) {
    const auto is_it = [&](const FakePmu& pmu) { return is_of(pmu.name, family); };
    if (std::ranges::none_of(machine.pmus, is_it)) machine.add({family}, {0, 1});
    for (auto& pmu : machine.pmus) {
      if (is_it(pmu)) pmu.formats = terms;
    }
  }
}

void take_aliases(const CorpusCpu& cpu, FakeMachine& machine) {
  const auto dump = source_path(fmt::format("tests/emulator/sysfs/{}.txt", cpu.lab_machine));
  const std::string text = *read_text(dump, kSizeLimit);
  const auto lines = split(text, '\n');
  for (auto& pmu : machine.pmus) {
    if (pmu.name.starts_with("uncore_")) continue;
    pmu.events.clear();
    const auto folder = fmt::format("/sys/bus/event_source/devices/{}/events/", pmu.name);
    for (const auto line : lines) {
      if (!line.starts_with(folder)) continue;
      const auto cells = split(line.substr(folder.size()), '\t');
      pmu.events[std::string{cells[0]}] = cells[1];
    }
  }
}

}  // namespace

void PrintTo(const CorpusCpu& cpu, std::ostream* out) { *out << cpu.name; }

std::string corpus_path(const std::string& relative) {
  return shared_path("corpus/" + relative).value_or("");
}

std::vector<Row> expected_rows(const std::string& file) {
  const std::string text = *read_text(corpus_path("expected/" + file), kSizeLimit);
  const auto lines = split(trim(text), '\n');
  const auto header = split(lines.front(), '\t');
  std::vector<Row> rows;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    const auto cells = split(lines[line], '\t');
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) row[std::string{header[i]}] = cells.at(i);
  }
  return rows;
}

std::vector<std::string> files_below(const std::string& folder, std::string_view ending) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{folder}) {
    if (entry.path().string().ends_with(ending)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Survey survey_of(const CorpusCpu& cpu) {
  FakeMachine machine = server(cpu.platform, {.cores = 1});
  machine.files.set("/sys/firmware/acpi/tables/NFIT", "");
  take_formats(cpu, machine);
  take_aliases(cpu, machine);
  FakeHost host{machine};
  return *Surveyor{host}.survey({});
}

}  // namespace pmu::test
