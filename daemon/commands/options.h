#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/host/linux_host.h"
#include "daemon/commands/accel_options.h"
#include "daemon/config/config.h"

namespace pmu {

enum class Command { kServe, kCheck, kRecord, kEvents, kStat, kAccel, kYield, kHistory, kTop };

struct RecordOptions {
  std::string file;
  double seconds = 10;
};

struct EventsOptions {
  std::string pattern;
  std::string format = "table";
  bool metrics = false;
  bool likwid = false;
};

struct StatOptions {
  std::vector<std::string> events;
  std::vector<std::string> metrics;
  std::vector<std::string> groups;
  std::optional<double> interval;
  std::optional<std::int64_t> count;
  std::string format = "table";
  std::string granularity;
  std::string output;
  std::vector<std::string> command;
};

struct HistoryOptions {
  std::string url;
  std::string from;
  std::string to;
  std::string step;
  std::vector<std::string> names;
  std::string format = "json";
};

struct CheckOptions {
  bool no_trial = false;
  bool strict = false;
  std::string format = "text";
  std::vector<std::string> required;
};

struct TopOptions {
  std::string url;
  std::string view = "workloads";
  double interval = 1;
  bool once = false;
};

struct YieldOptions {
  std::string file = "/run/pmu-exporter/yield";
  std::vector<std::string> command;
};

/// What the command line says.
struct Options {
  Command command = Command::kServe;
  ConfigFlags config;
  MountPoints mounts;
  std::string replay;
  bool systemd_socket = false;
  CheckOptions check;
  TopOptions top;
  RecordOptions record;
  EventsOptions events;
  StatOptions stat;
  AccelOptions accel;
  YieldOptions yield;
  HistoryOptions history;
};

}  // namespace pmu
