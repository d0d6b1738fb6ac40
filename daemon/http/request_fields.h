#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "collectors/base/time.h"

namespace pmu {

inline constexpr Duration kDefaultScrapeTime = std::chrono::seconds{5};
inline constexpr Duration kLongestScrapeTime = std::chrono::seconds{60};

struct Target {
  std::string path;
  std::vector<std::string> collectors;  ///< The values of collect[], sorted and distinct.
  std::vector<std::pair<std::string, std::string>> parameters;
};

/// Splits and decodes a request's target. Nothing if it has a broken percent escape.
std::optional<Target> parse_target(std::string_view target);

/// Text as one part of a URL. Slashes stay.
std::string percent_encoded(std::string_view text);

/// Nothing if it has a broken escape.
std::optional<std::string> percent_decoded(std::string_view text, char plus_means);

/// Whether an Accept-Encoding header takes gzip, and likes it no less than plain text.
bool prefers_gzip(std::string_view accept_encoding);

/// The time that collectors get, given Prometheus' timeout header: a little less, so that the page
/// arrives before Prometheus gives up. Nothing if the header is not a positive number.
std::optional<Duration> scrape_time_allowed(std::string_view timeout_header);

}  // namespace pmu
