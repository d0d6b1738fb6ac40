#include "collectors/sources/sources.h"

#include "collectors/sources/bpf_source.h"
#include "collectors/sources/cgroup_source.h"
#include "collectors/sources/file_source.h"
#include "collectors/sources/hsmp_source.h"
#include "collectors/sources/perf_source.h"
#include "collectors/sources/power_meter_source.h"
#include "collectors/sources/qat_source.h"
#include "collectors/sources/resctrl_source.h"

namespace pmu {

Result<std::unique_ptr<Source>> Sources::open(const SourceSpec& spec) {
  return std::visit(
      [&]<typename Kind>(const Kind& kind) -> Result<std::unique_ptr<Source>> {
        if constexpr (std::is_same_v<Kind, DirectSpec>) {
          if (direct_ != nullptr) return direct_->open(spec);
          return Error{Reason::kNotSupported, spec.pmu + " cannot be reached from here"};
        } else {
          return open_source(host_, spec, kind);
        }
      },
      spec.kind);
}

}  // namespace pmu
