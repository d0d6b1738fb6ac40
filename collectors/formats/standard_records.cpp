#include "collectors/formats/standard_records.h"

#include "collectors/base/text.h"

namespace pmu {

void StandardRecords::add(const JsonRecord& record) {
  const auto name = record["EventName"].empty() ? record["MetricName"] : record["EventName"];
  records_[to_lower(name)].assign(record.fields.begin(), record.fields.end());
}

JsonRecord StandardRecords::complete(JsonRecord record) const {
  const std::string_view name = record["ArchStdEvent"];
  if (const auto standard = records_.find(to_lower(name)); standard != records_.end()) {
    record.fields.insert(record.fields.end(), standard->second.begin(), standard->second.end());
  } else {
    record.fields.emplace_back(record["MetricExpr"].empty() ? "EventName" : "MetricName", name);
  }
  return record;
}

}  // namespace pmu
