#include "collectors/formats/catalog_files.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

#include "collectors/base/file.h"
#include "collectors/base/text.h"
#include "collectors/formats/event_record.h"
#include "collectors/formats/json_records.h"
#include "collectors/formats/mapfile.h"
#include "collectors/formats/metric_record.h"
#include "collectors/formats/standard_records.h"

namespace pmu {
namespace {

namespace fs = std::filesystem;

/// Where a mapfile lies below the folders that people take for the tree, less the architecture.
constexpr std::array<std::string_view, 4> kMapfileFolders = {"", "arch", "pmu-events/arch",
                                                             "tools/perf/pmu-events/arch"};

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Result<std::vector<std::string>> json_files_in(const fs::path& folder) {
  std::vector<std::string> files;
  std::error_code problem;
  for (fs::directory_iterator entry{folder, problem}; !problem && entry != end(entry);
       entry.increment(problem)) {
    const std::string name = to_lower(entry->path().filename().string());
    if ((name.ends_with(".json") || name.ends_with(".json.gz")) && !name.starts_with('.'))
      files.push_back(entry->path());
  }
  if (problem) return system_error(problem.value(), "list " + folder.string());
  std::ranges::sort(files);
  return files;
}

Result<std::string> read_gzipped(const std::string& file) {
  const auto packed = read_bytes(file, kCatalogFileSizeLimit);
  if (!packed) return packed.error();
  std::uint32_t size = 0;  // A gzip file ends with it.
  if (packed->size() >= sizeof size)
    std::memcpy(&size, packed->data() + packed->size() - sizeof size, sizeof size);
  std::string text(std::min<std::size_t>(size, kCatalogFileSizeLimit), '\0');
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> gunzip{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  if (!gunzip ||
      libdeflate_gzip_decompress(gunzip.get(), packed->data(), packed->size(), text.data(),
                                 text.size(), nullptr) != LIBDEFLATE_SUCCESS) {
    return invalid(
        fmt::format("{} is damaged, or holds more than {} MiB", file, kCatalogFileSizeLimit >> 20));
  }
  return text;
}

void add_record(const JsonRecord& record, const std::string& file_name, std::string_view core_pmu,
                Catalog& catalog) {
  if (!record["EventName"].empty()) {
    auto event = read_event_record(record, core_pmu);
    if (event.fault) {
      event.fault = in_context(
          fmt::format("{}: entry {}, {:.200}", file_name, record.number, printable(event.spelling)),
          *event.fault);
    }
    catalog.add(std::move(event));
  }
  // An event may bear a metric's name without being one.
  const bool only_event = !record["EventName"].empty() && record["MetricExpr"].empty();
  if (!record["MetricName"].empty() && !only_event) {
    auto metric = read_metric_record(record, core_pmu);
    metric.origin = file_name;
    catalog.add(std::move(metric));
  }
  if (!record["LatencyOf"].empty()) {
    const auto cycles = parse_double(record["MEAN"]);
    if (cycles) catalog.add_latency(record["LatencyOf"], *cycles);
  }
}

/// Reads one of the user's paths into a catalog.
class CatalogLoader {
 public:
  CatalogLoader(const Processor& processor, Catalog& catalog)
      : processor_(processor), catalog_(catalog) {}

  Result<void> load(const fs::path& path) {
    if (path.extension() == ".csv") return load_tree(path);
    if (is_present(path / "mapfile.csv")) return load_tree(path / "mapfile.csv");
    for (const auto folder : kMapfileFolders) {
      const fs::path mapfile =
          path / folder / (processor_.is_arm() ? "arm64" : "x86") / "mapfile.csv";
      if (is_present(mapfile)) return load_tree(mapfile);
    }
    if (auto done = load_standards_above(path); !done) return done;
    if (is_folder(path)) return load_folder(path);
    const auto entries = [&] { return catalog_.events().size() + catalog_.metrics().size(); };
    const std::size_t before = entries();
    auto done = load_file(path, "cpu");
    if (done && entries() == before) catalog_.warn(path.string() + " adds no event and no metric");
    return done;
  }

 private:
  static Result<void> visit(const std::string& file,
                            const std::function<void(const JsonRecord&)>& each) {
    const auto text =
        file.ends_with(".gz") ? read_gzipped(file) : read_text(file, kCatalogFileSizeLimit);
    if (!text) return text.error();
    return read_json_records(*text, file, each);
  }

  /// They lie beside the mapfile, at most three folders above a core's files.
  Result<void> load_standards_above(const fs::path& path) {
    std::error_code ignored;
    fs::path folder = fs::weakly_canonical(path, ignored);
    for (int level = 0; level < 4 && processor_.is_arm(); ++level, folder = folder.parent_path()) {
      const std::string top = folder / "common-and-microarch.json";
      if (!is_present(top) && !is_present(top + ".gz")) continue;
      for (const auto& file : json_files_in(folder).value_or({})) {
        auto done = visit(file, [&](const JsonRecord& record) { standards_.add(record); });
        if (!done) return done;
      }
      break;
    }
    return {};
  }

  Result<void> load_file(const std::string& path, std::string_view core_pmu) {
    return visit(path, [&](const JsonRecord& record) {
      if (const auto compat = record["Compat"];
          !compat.empty() && !has_compatible_pmu(compat, processor_)) {
        return;
      }
      if (record["ArchStdEvent"].empty()) return add_record(record, path, core_pmu, catalog_);
      add_record(standards_.complete(record), path, core_pmu, catalog_);
    });
  }

  Result<void> load_folder(const fs::path& folder) {
    const auto files = json_files_in(folder);
    if (!files) return files.error();
    if (files->empty()) return invalid(folder.string() + " has no mapfile.csv and no JSON file");
    for (const auto& file : *files) {
      if (auto done = load_file(file, "cpu"); !done) return done;
    }
    return {};
  }

  /// A chip's other PMUs are in no mapfile. Their records are in VENDOR/CHIP/sys.
  Result<void> load_system_folders(const fs::path& tree) {
    std::vector<fs::path> folders;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry{tree, problem}; !problem && entry != end(entry);
         entry.increment(problem)) {
      if (entry.depth() < 2) continue;
      entry.disable_recursion_pending();
      if (entry->path().filename() == "sys") folders.push_back(entry->path());
    }
    std::ranges::sort(folders);
    for (const auto& folder : folders) {
      if (auto done = load_folder(folder); !done) return done;
    }
    return {};
  }

  /// One configuration may serve many kinds of machine, so a tree that lacks this one only warns.
  Result<void> load_tree(const fs::path& mapfile) {
    const auto text = read_text(mapfile, kMapfileSizeLimit);
    if (!text) return text.error();
    const auto rows = read_mapfile(*text, mapfile, processor_);
    if (!rows) return rows.error();
    if (rows->empty()) {
      catalog_.warn(fmt::format("{} has no row for this processor, {}", mapfile.string(),
                                printable(mapfile_key(processor_))));
    }
    if (auto done = load_standards_above(mapfile); !done) return done;
    for (const auto& row : *rows) {
      const fs::path path = mapfile.parent_path() / fs::path{row.path}.relative_path();
      if (!is_present(path)) {
        catalog_.warn(
            fmt::format("{} names {}, which is missing", mapfile.string(), printable(row.path)));
        continue;
      }
      if (auto done = is_folder(path) ? load_folder(path) : load_file(path, row.core_pmu); !done)
        return done;
    }
    if (standards_.empty()) return {};
    return load_system_folders(fs::absolute(mapfile).parent_path());
  }

  const Processor& processor_;
  Catalog& catalog_;
  StandardRecords standards_;
};

}  // namespace

Result<void> read_catalog_json(std::string_view text, const std::string& file_name,
                               Catalog& catalog, std::string_view core_pmu) {
  return read_json_records(text, file_name, [&](const JsonRecord& record) {
    add_record(record, file_name, core_pmu, catalog);
  });
}

bool add_installed_catalog(const std::string& folder, const Processor& processor,
                           Catalog& catalog) {
  if (folder.empty() || catalog.has_installed()) return false;
  catalog.start_installed();
  const auto done = CatalogLoader{processor, catalog}.load(folder);
  if (!done) catalog.warn(describe(done.error()));
  return true;
}

Result<Catalog> load_catalogs(const std::vector<std::string>& paths, const Processor& processor) {
  Catalog catalog;
  for (const auto& path : paths) {
    if (const auto done = CatalogLoader{processor, catalog}.load(path); !done) return done.error();
  }
  return catalog;
}

}  // namespace pmu
