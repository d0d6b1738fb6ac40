#include "daemon/figures/place_reader.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pmu {
namespace {

bool agree(const Labels& one, const Labels& other) {
  return std::ranges::all_of(one, [&](const auto& label) {
    return !other.contains(label.first) || other.at(label.first) == label.second;
  });
}

}  // namespace

double coverage_of(const std::string& collector, const RateWindow& window) {
  const auto running =
      window.select("pmu_collector_running_seconds_total", {{"collector", collector}});
  const auto enabled =
      window.select("pmu_collector_enabled_seconds_total", {{"collector", collector}});
  const double share = running.empty() || enabled.empty() ? 1 : running[0].rate / enabled[0].rate;
  return share < 0.99 ? share : 1;
}

PlaceReader::PlaceReader(const RateWindow& window, const std::vector<CollectorState>& states,
                         Place place, Labels where)
    : window_(window), states_(states), place_(std::move(place)), where_(std::move(where)) {}

std::vector<RateWindow::Series> PlaceReader::planned(Metric metric, const Labels& more) const {
  Labels wanted = where_;
  wanted.insert(more.begin(), more.end());
  auto all = window_.select(metric.family, wanted);
  std::erase_if(all, [](const RateWindow::Series& series) { return series.is_gone; });
  return all;
}

double PlaceReader::combine(Metric metric, const Labels& more, double RateWindow::Series::* field,
                            bool highest) {
  if (collector_ == nullptr) collector_ = metric.collector;
  const auto all = planned(metric, more);
  double combined = all.empty() ? std::nan("") : 0;
  bool is_measured = !all.empty();
  for (const RateWindow::Series& series : all) {
    const double own = series.*field;
    combined = highest && !std::isnan(own) ? std::max(combined, own) : combined + own;
    is_measured &= !std::isnan(series.value);
  }
  if (std::isnan(combined) && (!lack_ || (lack_->is_starting && !is_measured))) {
    lack_ = {metric, where_, is_measured};
    lack_->labels.insert(more.begin(), more.end());
  }
  return combined;
}

double PlaceReader::rate(Metric metric, const Labels& more) {
  return combine(metric, more, &RateWindow::Series::rate, false);
}

double PlaceReader::value(Metric metric, const Labels& more) {
  return combine(metric, more, &RateWindow::Series::value, false);
}

double PlaceReader::highest_rate(Metric metric, const Labels& more) {
  return combine(metric, more, &RateWindow::Series::rate, true);
}

double PlaceReader::highest_value(Metric metric, const Labels& more) {
  return combine(metric, more, &RateWindow::Series::value, true);
}

void PlaceReader::explain(const Lack& lack, Figure& figure) const {
  if (lack.is_starting) return;
  figure.collector = lack.metric.collector;
  figure.cause = "this machine does not have it";
  const auto state = std::ranges::find(states_, figure.collector, &CollectorState::name);
  if (state == states_.end()) return;
  for (const auto& omissions : {state->omissions, state->never_counted}) {
    if (!omissions) continue;
    for (const Omission& omission : *omissions) {
      if (omission.metric != lack.metric.family || !agree(omission.labels, lack.labels)) continue;
      figure.cause = omission.error.message;
      figure.fix = omission.error.fix;
      return;
    }
  }
  if (state->reason != Reason::kOk) {
    figure.cause = state->message;
    figure.fix = state->fix;
  } else if (has(lack.metric, lack.labels)) {
    figure.cause = "its counters gave nothing in this time";
  }
}

void PlaceReader::add(std::string id, std::string title, std::string unit,
                      const std::function<double()>& formula) {
  collector_ = nullptr;
  lack_.reset();
  Figure figure{std::move(id), std::move(title), std::move(unit), formula()};
  figure.collector = collector_ != nullptr ? collector_ : "";
  figure.coverage = coverage_of(figure.collector, window_);
  if (!std::isfinite(figure.value)) {
    figure.value = std::nan("");
    if (lack_) {
      explain(*lack_, figure);
    } else {
      figure.cause = "it is a ratio, and nothing happened in this time";
    }
  }
  place_.figures.push_back(std::move(figure));
}

}  // namespace pmu
