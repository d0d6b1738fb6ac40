#include "collectors/model/labels.h"

#include <vector>

#include "collectors/base/text.h"

namespace pmu {

std::string braced(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : labels) pairs.push_back(name + "=" + value);
  return labels.empty() ? "" : "{" + join(pairs, ",") + "}";
}

std::string spaced(const Labels& labels) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : labels) pairs.push_back(key + "=" + value);
  return join(pairs, " ");
}

std::string json_object(const Labels& labels) {
  std::vector<std::string> members;
  for (const auto& [key, value] : labels)
    members.push_back(json_string(key) + ": " + json_string(value));
  return "{" + join(members, ", ") + "}";
}

}  // namespace pmu
