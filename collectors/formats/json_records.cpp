#include "collectors/formats/json_records.h"

#include <fmt/core.h>
#include <simdjson.h>
#include <strings.h>

#include <deque>

#include "collectors/base/text.h"
#include "collectors/formats/json_fault.h"

namespace pmu {
namespace {

namespace dom = simdjson::dom;

class RecordReader {
 public:
  explicit RecordReader(const std::function<void(const JsonRecord&)>& visit) : visit_(visit) {}

  void read_list(dom::array list) {
    for (const dom::element item : list) read(item);
  }

  void read_latencies(dom::object data) {
    for (const auto [event, item] : data) read(item, event);
  }

 private:
  void read(dom::element item, std::string_view latency_of = {}) {
    ++record_.number;
    record_.fields.clear();
    record_.events.clear();
    record_.constants.clear();
    written_out_.clear();
    if (!latency_of.empty()) record_.fields.emplace_back("LatencyOf", latency_of);
    add_fields(item, record_);
    visit_(record_);
  }

  void add_fields(dom::element item, JsonRecord& record) {
    dom::object object;
    if (item.get(object) != simdjson::SUCCESS) return;
    for (const auto [key, value] : object) {
      std::string_view text;
      if (value.get(text) == simdjson::SUCCESS) {
        record.fields.emplace_back(key, text);
      } else if (is_same_key(key, "Events")) {
        record.events = aliases(value);
      } else if (is_same_key(key, "Constants")) {
        record.constants = aliases(value);
      } else if (!value.is_null()) {
        // A bare number then reads as a quoted one would, and anything else is refused by name.
        record.fields.emplace_back(key, written_out_.emplace_back(simdjson::minify(value)));
      }
    }
  }

  std::map<std::string, std::string> aliases(dom::element value) {
    std::map<std::string, std::string> names;
    dom::array list;
    if (value.get(list) != simdjson::SUCCESS) return names;
    for (const dom::element item : list) {
      JsonRecord entry;
      add_fields(item, entry);
      names.emplace(to_lower(entry["Alias"]), entry["Name"]);
    }
    return names;
  }

  const std::function<void(const JsonRecord&)>& visit_;
  JsonRecord record_;
  std::deque<std::string> written_out_;
};

}  // namespace

bool is_same_key(std::string_view left, std::string_view right) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the size of both.
  return left.size() == right.size() && ::strncasecmp(left.data(), right.data(), left.size()) == 0;
}

std::string_view JsonRecord::operator[](std::string_view key) const {
  for (const auto& [name, text] : fields) {
    if (is_same_key(name, key)) return trim(text);
  }
  return {};
}

Result<void> read_json_records(std::string_view text, const std::string& file_name,
                               const std::function<void(const JsonRecord&)>& visit) {
  if (trim(text).empty()) return invalid(fmt::format("{}: the file is empty", file_name));
  dom::parser parser;
  dom::element root;
  auto problem = parser.allocate(text.size(), kJsonDepthLimit);
  if (problem == simdjson::SUCCESS) problem = parser.parse(text.data(), text.size()).get(root);
  if (problem == simdjson::DEPTH_ERROR) {
    return invalid(fmt::format("{}: nested more than {} deep", file_name, kJsonDepthLimit));
  }
  if (problem != simdjson::SUCCESS) {
    return invalid(describe_json_fault(text, file_name)
                       .value_or(fmt::format("{}: {}", file_name, error_message(problem))));
  }

  RecordReader reader{visit};
  dom::array list;
  dom::object object;
  if (root.get(list) == simdjson::SUCCESS) {
    reader.read_list(list);
  } else if (root.get(object) == simdjson::SUCCESS) {
    for (const auto [key, value] : object) {
      dom::object data;
      if (is_same_key(key, "Events") || is_same_key(key, "Metrics")) {
        if (value.get(list) == simdjson::SUCCESS) reader.read_list(list);
      } else if (is_same_key(key, "Data") && value.get(data) == simdjson::SUCCESS) {
        reader.read_latencies(data);
      }
    }
  }
  return {};
}

}  // namespace pmu
