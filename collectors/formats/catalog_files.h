#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/base/result.h"
#include "collectors/formats/catalog.h"
#include "collectors/model/machine.h"

namespace pmu {

inline constexpr std::size_t kCatalogFileSizeLimit = std::size_t{32} << 20;

/// Adds the events and metrics of one JSON file. A bad record spoils only itself.
Result<void> read_catalog_json(std::string_view text, const std::string& file_name,
                               Catalog& catalog, std::string_view core_pmu = "cpu");

/// Reads what the paths hold for this processor. Each is a tree with a mapfile (Linux's or
/// Intel's), a folder of JSON files, or one such file.
Result<Catalog> load_catalogs(const std::vector<std::string>& paths, const Processor& processor);

/// Adds what the installed catalog has, after the user's files. A fault in it is only a warning.
/// Gives false if there is none, or it was added before.
bool add_installed_catalog(const std::string& folder, const Processor& processor, Catalog& catalog);

}  // namespace pmu
