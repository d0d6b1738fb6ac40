#pragma once

#include <string>
#include <string_view>

namespace pmu {

/// A value in a base unit as people read it, such as "38.2 GB/s". The units are Figure's.
std::string format_figure(double value, std::string_view unit);

}  // namespace pmu
