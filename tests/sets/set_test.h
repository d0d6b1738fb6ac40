#pragma once

#include <gmock/gmock.h>

#include "tests/rig/rig.h"
#include "tests/support/files.h"

namespace pmu::test {

/// Runs one set, named "mine", from files that the test writes.
class SetTest : public testing::Test {
 protected:
  Settings with(SetSettings set, std::string_view catalog = "", CollectorSettings own = {}) const {
    Settings settings = only("mine", std::move(own));
    set.name = "mine";
    set.origin = "config.yaml:2";
    settings.sets.push_back(std::move(set));
    if (!catalog.empty()) settings.catalogs.push_back(folder.write("catalog.json", catalog));
    return settings;
  }

  Settings with_group(std::string_view text, std::string_view catalog = "",
                      CollectorSettings own = {}) const {
    return with({.likwid_group = folder.write("group.txt", text)}, catalog, std::move(own));
  }

  /// Why series were left out, a cause on each line.
  static std::string omissions(Rig& rig) {
    std::string text;
    for (const auto& omission : rig.collector("mine").plan().omissions) {
      text += describe(omission.error) + "\n";
    }
    return text;
  }

  /// Why the settings are refused as a whole; empty if they are not.
  static std::string refusal(const Settings& settings) {
    FakeHost host{server("icelake-sp", {.cores = 1})};
    const auto planned_machine = Surveyor{host}.plan_machine(settings);
    return planned_machine ? "" : describe(planned_machine.error());
  }

  /// The events that are open, each once.
  static std::set<Encoding> opened(Rig& rig, const std::string& pmu = "") {
    std::set<Encoding> encodings;
    for (const auto& group : rig.host.open_groups({pmu})) {
      for (const auto& counter : group.counters) encodings.insert(counter.encoding);
    }
    return encodings;
  }

  ScratchFolder folder;
};

inline testing::Matcher<std::optional<double>> near(double value) {
  return testing::Optional(testing::DoubleNear(value, 1e-6 * value));
}

}  // namespace pmu::test
