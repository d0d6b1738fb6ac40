#include "daemon/figures/figures_json.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <cmath>

#include "collectors/base/text.h"

namespace pmu {
namespace {

std::string json_number(double value) {
  return std::isfinite(value) ? fmt::format("{:.6g}", value) : "null";
}

std::string json_cause(const std::string& cause, const std::string& fix) {
  return cause.empty()
             ? ""
             : fmt::format(R"(,"cause":{},"fix":{})", json_string(cause), json_string(fix));
}

template <typename Item, typename Write>
std::string json_list(const std::vector<Item>& items, const Write& write) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(write(item));
  return "[" + join(texts, ",") + "]";
}

std::string json_figure(const Figure& figure) {
  return fmt::format(
      R"({{"id":{},"title":{},"unit":{},"value":{},"collector":{},"coverage":{}{}}})",
      json_string(figure.id), json_string(figure.title), json_string(figure.unit),
      json_number(figure.value), json_string(figure.collector), json_number(figure.coverage),
      json_cause(figure.cause, figure.fix));
}

std::string json_place(const Place& place) {
  return fmt::format(R"({{"kind":{},"name":{},"title":{},"socket":{},"figures":{}}})",
                     json_string(place.kind), json_string(place.name), json_string(place.title),
                     json_string(place.socket), json_list(place.figures, json_figure));
}

std::string json_collector(const CollectorRow& row) {
  return fmt::format(R"({{"name":{},"state":{},"coverage":{}{}}})", json_string(row.name),
                     json_string(row.state), json_number(row.coverage),
                     json_cause(row.cause, row.fix));
}

using Element = simdjson::dom::element;

std::string text_of(Element object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? printable(text) : "";
}

double number_of(Element object, std::string_view key) {
  double number = 0;
  return object[key].get(number) == simdjson::SUCCESS ? number : std::nan("");
}

template <typename Read>
auto list_of(Element object, std::string_view key, const Read& read) {
  std::vector<decltype(read(object))> items;
  simdjson::dom::array list;
  if (object[key].get(list) != simdjson::SUCCESS) return items;
  for (const Element item : list) items.push_back(read(item));
  return items;
}

Figure read_figure(Element item) {
  return {text_of(item, "id"),      text_of(item, "title"),     text_of(item, "unit"),
          number_of(item, "value"), text_of(item, "collector"), number_of(item, "coverage"),
          text_of(item, "cause"),   text_of(item, "fix")};
}

Place read_place(Element item) {
  return {text_of(item, "kind"), text_of(item, "name"), text_of(item, "title"),
          text_of(item, "socket"), list_of(item, "figures", read_figure)};
}

CollectorRow read_collector(Element item) {
  return {text_of(item, "name"), text_of(item, "state"), text_of(item, "cause"),
          text_of(item, "fix"), number_of(item, "coverage")};
}

std::string read_notice(Element item) {
  std::string_view text;
  return item.get(text) == simdjson::SUCCESS ? printable(text) : "";
}

}  // namespace

Result<Overview> parse_overview(std::string_view json) {
  simdjson::dom::parser parser;
  const simdjson::padded_string padded{json};
  Element root;
  if (parser.parse(padded).get(root) != simdjson::SUCCESS || !root["places"].is_array())
    return invalid("the answer is not pmu-exporter's list of figures");
  return Overview{.processor = text_of(root, "processor"),
                  .metrics_link = text_of(root, "metrics_link"),
                  .seconds = number_of(root, "seconds"),
                  .notices = list_of(root, "notices", read_notice),
                  .places = list_of(root, "places", read_place),
                  .collectors = list_of(root, "collectors", read_collector)};
}

std::string to_json(const Overview& overview) {
  return fmt::format(
      R"({{"processor":{},"metrics_link":{},"seconds":{},"notices":{},"places":{},"collectors":{}}})"
      "\n",
      json_string(overview.processor), json_string(overview.metrics_link),
      json_number(overview.seconds), json_list(overview.notices, json_string),
      json_list(overview.places, json_place), json_list(overview.collectors, json_collector));
}

}  // namespace pmu
