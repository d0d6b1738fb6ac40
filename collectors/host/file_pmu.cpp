#include "collectors/host/file_pmu.h"

#include <utility>

namespace pmu {

void add_file_pmu(Machine& machine, const std::string& family, const std::string& address,
                  Labels labels, PmuFormat format, const Cpu* reader) {
  Pmu pmu{.name = family,
          .family = family,
          .kind = FileSpec{address},
          .format = std::make_shared<PmuFormat>(std::move(format))};
  if (reader == nullptr || !reader->excluded) {
    pmu.boxes.push_back({.labels = std::move(labels)});
    if (reader != nullptr) pmu.boxes.back().file_reader = reader->id;
  } else if (labels.contains("core")) {
    pmu.isolated.push_back({std::move(labels), false});
  } else {
    pmu.isolated.push_back({{{"socket", labels.at("socket")}}});
    machine.excluded_readers.insert(reader->id);
  }
  machine.pmus.push_back(std::move(pmu));
}

}  // namespace pmu
