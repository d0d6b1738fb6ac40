#include "daemon/figures/figures_json.h"

#include <fmt/core.h>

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

}  // namespace

std::string to_json(const Overview& overview) {
  return fmt::format(
      R"({{"processor":{},"metrics_link":{},"seconds":{},"notices":{},"places":{},"collectors":{}}})"
      "\n",
      json_string(overview.processor), json_string(overview.metrics_link),
      json_number(overview.seconds), json_list(overview.notices, json_string),
      json_list(overview.places, json_place), json_list(overview.collectors, json_collector));
}

}  // namespace pmu
