#include "collectors/replay/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "collectors/base/text.h"
#include "collectors/host/devices.h"
#include "collectors/host/isolation.h"

namespace pmu {
namespace {

/// The first CPU's identity. Some boards put a serial number in this file.
std::string identity_in(std::string_view cpuinfo) {
  const std::set<std::string_view> kept = {
      "vendor_id",       "cpu family",       "model",    "model name",   "stepping",    "flags",
      "CPU implementer", "CPU architecture", "CPU part", "CPU revision", "CPU variant", "BogoMIPS"};
  std::string identity;
  for (const auto line : split(cpuinfo.substr(0, cpuinfo.find("\n\n")), '\n')) {
    const auto colon = line.find(':');
    const auto key = trim(line.substr(0, colon));
    if (kept.contains(key)) identity += fmt::format("{}: {}\n", key, trim(line.substr(colon + 1)));
  }
  return identity;
}

std::string without_identifiers(const std::string& path, const std::string& content) {
  // An SMBIOS entry's serial number and asset tag are strings, which follow its numeric fields.
  constexpr std::size_t kThroughConfiguredSpeed = 0x22;
  if (path.starts_with(kSmbiosFolder) && content.size() > 1) {
    const std::size_t numeric = static_cast<unsigned char>(content[1]);
    return content.substr(0, std::min(numeric, kThroughConfiguredSpeed));
  }
  if (path == kCommandLine) return isolation_words(content);
  return path == "/proc/cpuinfo" ? identity_in(content) : content;
}

/// A cgroup that has ended by the last look, and its container's link, stay in the recording.
void add_names(const std::vector<std::string>& names, std::vector<std::string>& recorded) {
  std::set<std::string> all{names.begin(), names.end()};
  all.insert(recorded.begin(), recorded.end());
  recorded.assign(all.begin(), all.end());
}

}  // namespace

class Recorder::TappedSource final : public Source {
 public:
  TappedSource(std::unique_ptr<Source> source, Take& take)
      : source_(std::move(source)), take_(take) {
    take_.track.error = source_->shortfall();
  }
  ~TappedSource() override { take_.whole = false; }

  Result<void> read(Reading& reading) override {
    auto done = source_->read(reading);
    auto& readings = take_.track.readings;
    if (!done) {
      take_.whole = false;
      take_.track.error = done.error();
    } else if (readings.empty() || reading.enabled > readings.back().enabled) {
      readings.push_back(reading);
    }
    return done;
  }

  std::optional<Duration> read_every() const override { return source_->read_every(); }
  std::optional<Error> shortfall() const override { return source_->shortfall(); }
  Notice notice() override { return source_->notice(); }

  std::vector<CgroupUsage> take_usage() override {
    auto usage = source_->take_usage();
    take_.usage.add(take_.track, usage);
    return usage;
  }

 private:
  std::unique_ptr<Source> source_;
  Take& take_;
};

void Recorder::start() {
  started_ = true;
  for (Take& take : takes_) {
    take.track.readings.clear();
    take.usage = {};
  }
}

Recording Recorder::finish(Duration length) const {
  Recording recording = recording_;
  recording.length = length;
  std::set<std::pair<std::string, std::vector<std::string>>> failed;
  for (const auto& [track, whole, usage] : takes_) {
    if (whole) {
      recording.tracks.push_back(track);
      usage.append_to(recording.tracks);
    } else if (track.error && failed.emplace(track.box, track.counters).second) {
      recording.tracks.push_back({track.box, track.counters, {}, track.error});
    }
  }
  return recording;
}

Result<std::string> Recorder::read_file(const std::string& path) {
  auto content = host_.read_file(path);
  if (content) recording_.files[path] = without_identifiers(path, *content);
  return content;
}

Result<std::vector<std::string>> Recorder::list_folder(const std::string& path) {
  auto names = host_.list_folder(path);
  if (names) add_names(*names, recording_.folders[path]);
  return names;
}

Result<std::vector<Subfolder>> Recorder::list_subfolders(const std::string& path) {
  auto folders = host_.list_subfolders(path);
  if (!folders) return folders;
  std::vector<std::string> entries;
  for (const auto& [name, id] : *folders) entries.push_back(fmt::format("{}/{}", name, id));
  add_names(entries, recording_.folders[path + "/"]);
  return folders;
}

Result<std::string> Recorder::read_link(const std::string& path) {
  auto target = host_.read_link(path);
  if (target) recording_.links[path] = *target;
  return target;
}

Result<std::vector<double>> Recorder::measure(const std::string& name, const Measurement& run) {
  auto numbers = host_.measure(name, run);
  if (numbers) recording_.measurements[name] = *numbers;
  return numbers;
}

Result<std::unique_ptr<Source>> Recorder::open(const SourceSpec& spec) {
  auto source = sources_.open(spec);
  Take& take = takes_.emplace_back(Take{track_of(spec), source && !started_});
  if (source) return std::make_unique<TappedSource>(*std::move(source), take);
  take.track.error = source.error();
  return source;
}

}  // namespace pmu
