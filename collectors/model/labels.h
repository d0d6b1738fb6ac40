#pragma once

#include <map>
#include <string>

namespace pmu {

using Labels = std::map<std::string, std::string>;

/// "{socket=0,link=1}", or nothing if there are no labels.
std::string braced(const Labels& labels);

/// "link=1 socket=0", as CSV has them.
std::string spaced(const Labels& labels);

/// {"link": "1", "socket": "0"}
std::string json_object(const Labels& labels);

}  // namespace pmu
