#include "collectors/model/labels.h"

#include <vector>

#include "collectors/base/text.h"

namespace pmu {

std::string braced(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : labels) pairs.push_back(name + "=" + value);
  return labels.empty() ? "" : "{" + join(pairs, ",") + "}";
}

}  // namespace pmu
