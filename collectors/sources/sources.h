#pragma once

#include "collectors/host/host.h"
#include "collectors/sources/source.h"

namespace pmu {

/// Opens a source of any kind.
class Sources final : public SourceOpener {
 public:
  /// `direct` is null where there is no direct access, as in a replay.
  Sources(Host& host, SourceOpener* direct) : host_(host), direct_(direct) {}

  Result<std::unique_ptr<Source>> open(const SourceSpec& spec) override;

 private:
  Host& host_;
  SourceOpener* direct_;
};

}  // namespace pmu
