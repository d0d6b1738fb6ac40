#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/formats/catalog.h"
#include "collectors/formats/likwid_names.h"
#include "collectors/model/machine.h"
#include "collectors/model/settings.h"
#include "collectors/plan/sites.h"

namespace pmu {

/// The fix for a name that is like no other, while there is no catalog.
inline constexpr const char* kInstallCatalog =
    "install pmu-exporter-events, or give the vendor's list with --catalog";

/// Finds what an event in perf's syntax means, in the catalog and in the machine's own PMUs.
class EventLookup {
 public:
  /// `likwid` is the processor's file of LIKWID's names, which stand where nothing else has a name.
  EventLookup(const Catalog& catalog, const Machine& machine, Backend backend,
              std::string likwid = "")
      : catalog_(catalog), machine_(machine), backend_(backend), likwid_(std::move(likwid)) {}

  /// One event, or one for each kind of core that has the name. In a formula each is its plain
  /// count. The reason is kInvalid if the text is malformed or names nothing.
  Result<std::vector<Event>> find(std::string_view text) const;

  /// A catalog's event, on the PMU that this machine has for its unit.
  Result<Event> from_catalog(const CatalogEvent& entry) const;

  /// Where the machine can count it. Unlike find_sites(), it also refuses an event that encodes
  /// well and that the driver would cut short.
  Result<std::vector<Site>> sites(const Event& event) const;

  const Catalog& catalog() const { return catalog_; }
  const Machine& machine() const { return machine_; }
  Backend backend() const { return backend_; }

 private:
  const Pmu* pmu_named(std::string_view name) const;
  Result<std::vector<Event>> find_bare(const std::string& name) const;
  Result<Event> find_on_pmu(const Event& written) const;
  std::vector<Event> find_likwids(const std::string& lower_name) const;
  Error unknown(const std::string& name, const Pmu* pmu) const;

  const Catalog& catalog_;
  const Machine& machine_;
  Backend backend_;
  std::string likwid_;
  mutable std::optional<LikwidNames> likwid_names_;  // Read when a name first needs them.
};

}  // namespace pmu
