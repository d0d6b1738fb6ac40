#include "collectors/replay/recording_file.h"

#include <boost/algorithm/hex.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "collectors/base/file.h"
#include "collectors/base/text.h"

namespace pmu {
namespace {

constexpr std::string_view kTitle = "pmu-exporter recording";
constexpr const char* kAbsent = "-";
constexpr char kLevelMark = '=';
// Keeps the replay's arithmetic on times far from overflow.
constexpr std::uint64_t kLongestTime = std::uint64_t{1} << 55;

using Words = std::vector<std::string>;

void write_line(std::ostream& out, const char* keyword, const Words& words) {
  out << keyword;
  for (const auto& word : words) {
    if (word.empty() || word.find_first_of(" \t\r\v\f\"") != std::string::npos) {
      out << ' ' << std::quoted(word);
    } else {
      out << ' ' << word;
    }
  }
  out << '\n';
}

Words with_first(const std::string& first, Words rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

void write_file(std::ostream& out, const std::string& path, const std::string& content) {
  Words lines{path};
  bool is_text = content.empty() || content.ends_with('\n');
  for (std::istringstream in{content}; std::getline(in, lines.emplace_back());) {
    is_text = is_text && printable(lines.back()) == lines.back();
  }
  lines.pop_back();
  if (is_text) {
    write_line(out, "file", lines);
  } else {
    write_line(out, "bytes", {path, boost::algorithm::hex(content)});
  }
}

std::string word_of(const Value& value) {
  if (!value.present) return kAbsent;
  if (value.level == 0) return std::to_string(value.count);
  return fmt::format("{}{}{}", value.count, kLevelMark, value.level);
}

void write_track(std::ostream& out, const Track& track) {
  write_line(out, "source", with_first(track.box, track.counters));
  if (const auto& error = track.error) {
    write_line(
        out, "error",
        {std::string{to_string(error->reason)}, printable(error->message), printable(error->fix)});
  }
  for (const Reading& reading : track.readings) {
    Words words{std::to_string(reading.enabled.count()), std::to_string(reading.running.count())};
    std::ranges::transform(reading.values, std::back_inserter(words), word_of);
    write_line(out, "read", words);
  }
}

std::optional<Duration> time_of(std::string_view word) {
  const auto nanoseconds = parse_unsigned(word);
  if (!nanoseconds || *nanoseconds > kLongestTime) return std::nullopt;
  return Duration{*nanoseconds};
}

std::optional<Value> value_of(std::string_view word) {
  if (word == kAbsent) return Value{.present = false};
  const auto mark = word.find(kLevelMark);
  const auto count = parse_unsigned(word.substr(0, mark));
  const auto level = mark == word.npos ? 0.0 : parse_double(word.substr(mark + 1));
  if (!count || !level) return std::nullopt;
  return Value{*count, *level};
}

bool add_reading(const Words& words, Track& track) {
  if (words.size() != 2 + track.counters.size()) return false;
  const auto enabled = time_of(words[0]);
  const auto running = time_of(words[1]);
  if (!enabled || !running) return false;
  if (!track.readings.empty() && *enabled <= track.readings.back().enabled) return false;
  Reading& reading = track.readings.emplace_back(Reading{*enabled, *running});
  reading.values.reserve(track.counters.size());
  for (std::size_t i = 2; i < words.size(); ++i) {
    const auto value = value_of(words[i]);
    if (!value) return false;
    reading.values.push_back(*value);
  }
  return true;
}

bool add_error(const Words& words, Track& track) {
  const auto* reason = std::ranges::find(kReasonNames, words[0]);
  if (words.size() != 3 || reason == kReasonNames.end()) return false;
  track.error = Error{static_cast<Reason>(reason - kReasonNames.begin()), words[1], words[2]};
  return true;
}

bool add_bytes(const std::string& path, const std::string& digits, Recording& recording) {
  try {
    recording.files[path] = boost::algorithm::unhex(digits);
    return true;
  } catch (const boost::algorithm::hex_decode_error&) {
    return false;
  }
}

bool add_measurement(const std::string& name, const Words& words, Recording& recording) {
  auto& numbers = recording.measurements[name];
  return std::ranges::all_of(words, [&](const std::string& word) {
    numbers.push_back(parse_double(word).value_or(NAN));
    return word == kAbsent || !std::isnan(numbers.back());
  });
}

/// False if the line is not one of this format.
bool add_line(const std::string& keyword, const Words& words, Recording& recording) {
  if (words.empty()) return false;
  const std::string& first = words[0];
  const Words rest{words.begin() + 1, words.end()};
  if (keyword == "read")
    return !recording.tracks.empty() && add_reading(words, recording.tracks.back());
  if (keyword == "error")
    return !recording.tracks.empty() && add_error(words, recording.tracks.back());
  if (keyword == "bytes") return rest.size() == 1 && add_bytes(first, rest[0], recording);
  if (keyword == "measured") return add_measurement(first, rest, recording);
  if (keyword == "length" && rest.empty() && time_of(first) >= std::chrono::milliseconds{1}) {
    recording.length = *time_of(first);
  } else if (keyword == "file") {
    recording.files[first] = rest.empty() ? "" : join(rest, "\n") + "\n";
  } else if (keyword == "folder") {
    recording.folders[first] = rest;
  } else if (keyword == "link" && rest.size() == 1) {
    recording.links[first] = rest[0];
  } else if (keyword == "source" && !rest.empty()) {
    if (!recording.tracks.empty()) recording.tracks.back().readings.shrink_to_fit();
    recording.tracks.push_back({first, rest});
  } else if (keyword == "total" && rest.size() == 1 && parse_double(rest[0])) {
    recording.totals[first] = *parse_double(rest[0]);
  } else {
    return false;
  }
  return true;
}

Result<void> check_title(std::string_view line, const std::string& name) {
  const auto version =
      line.starts_with(kTitle) ? parse_int(line.substr(kTitle.size())) : std::nullopt;
  if (!version) return invalid(name + " is not a recording; `pmu-exporter record FILE` makes one");
  if (*version == kRecordingVersion) return {};
  return invalid(fmt::format("{} is a recording of format {}, and this release reads format {}",
                             name, *version, kRecordingVersion));
}

}  // namespace

std::string format_recording(const Recording& recording) {
  std::ostringstream out;
  out << kTitle << ' ' << kRecordingVersion << '\n';
  write_line(out, "length", {std::to_string(recording.length.count())});
  for (const auto& [path, names] : recording.folders)
    write_line(out, "folder", with_first(path, names));
  for (const auto& [path, content] : recording.files) write_file(out, path, content);
  for (const auto& [path, target] : recording.links) write_line(out, "link", {path, target});
  for (const auto& [name, numbers] : recording.measurements) {
    Words words{name};
    for (const double number : numbers) {
      words.push_back(std::isnan(number) ? kAbsent : fmt::format("{}", number));
    }
    write_line(out, "measured", words);
  }
  for (const Track& track : recording.tracks) write_track(out, track);
  for (const auto& [series, total] : recording.totals) {
    write_line(out, "total", {printable(series), fmt::format("{}", total)});
  }
  out << "end\n";
  return out.str();
}

Result<Recording> parse_recording(std::string_view text, const std::string& name) {
  const auto title = trim(text).substr(0, trim(text).find('\n'));
  if (const auto known = check_title(title, name); !known) return known.error();
  const auto last_line = trim(trim(text).substr(trim(text).rfind('\n') + 1));
  if (last_line != "end") return invalid(name + " is cut off: its last line is not 'end'");

  Recording recording;
  std::size_t number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t length = std::min(rest.find('\n'), rest.size() - 1) + 1;
    const std::string_view line = trim(rest.substr(0, length));
    rest.remove_prefix(length);
    ++number;
    if (line.empty() || line.starts_with('#') || line.data() == title.data() ||
        line.data() == last_line.data()) {
      continue;
    }
    std::istringstream in{std::string{line}};
    std::string keyword;
    Words words;
    in >> keyword;
    for (std::string word; in >> std::quoted(word);) words.push_back(word);
    if (!add_line(keyword, words, recording)) {
      return invalid(fmt::format("{}:{}: this line of the recording is damaged", name, number));
    }
  }
  if (recording.length == Duration::zero()) return invalid(name + " has no 'length' line");
  return recording;
}

Result<Recording> load_recording(const std::string& path) {
  const auto text = read_text(path, kRecordingSizeLimit);
  if (!text) return text.error();
  return parse_recording(*text, path);
}

}  // namespace pmu
