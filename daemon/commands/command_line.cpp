#include "daemon/commands/command_line.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "collectors/base/duration_text.h"
#include "collectors/base/text.h"
#include "collectors/formats/builtin_files.h"
#include "daemon/top/screen.h"

namespace pmu {
namespace {

constexpr double kLongestRecording = 300;

/// CLI11 cannot know these flags, since a user's set has one too.
std::vector<std::pair<std::string, bool>> take_collector_flags(
    std::vector<std::string>& arguments) {
  std::vector<std::pair<std::string, bool>> flags;
  for (auto argument = arguments.begin(); argument != arguments.end() && *argument != "--";) {
    const bool enables = argument->starts_with("--collector.");
    if ((enables || argument->starts_with("--no-collector.")) &&
        *argument != "--collector.disable-defaults") {
      flags.emplace_back(argument->substr(argument->find('.') + 1), enables);
      argument = arguments.erase(argument);
    } else {
      ++argument;
    }
  }
  return flags;
}

std::string collector_help() {
  std::string help =
      "Turn a collector or a set on with --collector.NAME, and off with "
      "--no-collector.NAME:\n";
  for (const auto& collector : load_builtin_collectors().value_or({})) {
    help += fmt::format("  {:<14}{}\n", collector.name, collector.help);
  }
  return help;
}

CLI::Option* add_repeatable(CLI::App& app, const std::string& name,
                            std::vector<std::string>& values, const std::string& help) {
  return app.add_option(name, values, help + "; repeatable")->allow_extra_args(false);
}

void add_choice(CLI::App& app, const std::string& name, std::string& value,
                const std::vector<std::string>& choices, const std::string& help) {
  app.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// Takes a number of seconds or a duration such as 1m30s, and leaves the seconds.
CLI::Validator seconds_between(double least, double most) {
  const auto convert = [=](std::string& text) {
    if (text.starts_with('+')) text.erase(0, 1);
    const auto duration = parse_duration(text);
    const double seconds = duration ? to_seconds(*duration) : parse_double(text).value_or(0);
    if (seconds < least || seconds > most) {
      return fmt::format("expected {} to {} seconds, as in 1.5 or 1m30s", least, most);
    }
    text = fmt::format("{}", seconds);
    return std::string{};
  };
  return {convert, ""};
}

void add_common_flags(CLI::App& app, Options& options) {
  ConfigFlags& flags = options.config;
  app.add_option("--config.file", flags.file, "The YAML configuration; flags override it")
      ->type_name("FILE");
  add_repeatable(app, "--web.listen-address", flags.listen_addresses, "Where to listen (:10768)")
      ->type_name("[HOST]:PORT");
  app.add_option("--web.telemetry-path", flags.telemetry_path, "The metrics' route (/metrics)")
      ->type_name("PATH");
  app.add_option("--web.config.file", flags.web_config_file, "TLS, passwords and headers")
      ->type_name("FILE");
  app.add_flag("--web.systemd-socket", options.systemd_socket,
               "Serve on the sockets that systemd passes, in place of the listen addresses");
  app.add_flag("--collector.disable-defaults", flags.disable_defaults,
               "Run only the collectors that are asked for");
  add_repeatable(app, "--catalog", flags.catalogs, "A perfmon or pmu-events tree, or a JSON file")
      ->type_name("PATH");
  add_repeatable(app, "--platform.file", flags.platform_files, "Adds or overrides a platform")
      ->type_name("FILE");
  add_choice(app, "--backend", flags.backend, kBackends, "How the uncore is reached (perf)");
  app.add_option("--history.path", flags.history_path, "The folder that keeps the history")
      ->type_name("PATH");
  app.add_option("--history.default-path", flags.default_history_path,
                 "The same, unless the configuration has one")
      ->type_name("PATH");
  app.add_option("--replay", options.replay, "Use a recording in place of this machine")
      ->type_name("FILE");
  app.add_option("--yield.file", options.yield.file, "The yield lock (" + options.yield.file + ")")
      ->type_name("FILE");
  app.add_option("--path.sysfs", options.mounts.sysfs, "Where sysfs is mounted (/sys)")
      ->type_name("PATH");
  app.add_option("--path.procfs", options.mounts.procfs, "Where procfs is mounted (/proc)")
      ->type_name("PATH");
  add_choice(app, "--log.level", flags.log_level, kLogLevels, "The least severe to log (info)");
  add_choice(app, "--log.format", flags.log_format, kLogFormats, "The log's format (text)");
}

CLI::App& add_command(CLI::App& app, Options& options, Command command, const std::string& name,
                      const std::string& help) {
  return *app.add_subcommand(name, help)
              ->footer("The flags of `pmu-exporter --help` also apply.")
              ->callback([&options, command] { options.command = command; });
}

void add_check_flags(CLI::App& command, CheckOptions& options) {
  command.add_flag("--no-trial", options.no_trial, "Only validate, and take no counter");
  add_choice(command, "--format", options.format, {"text", "json"}, "The report's format (text)");
  add_repeatable(command, "--require", options.required,
                 "End with status 2 unless these collectors are ok")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->excludes("--no-trial");
  command.add_flag(
      "--strict", options.strict,
      "End with status 2 for an event, metric or group that is unknown or cannot be encoded");
}

void add_top_flags(CLI::App& command, TopOptions& options) {
  command.add_option("URL", options.url, "A daemon to read; without one it counts by itself");
  command.add_flag("--once", options.once, "Print one screen, and end");
  add_choice(command, "--view", options.view, {kViews.begin(), kViews.end()},
             "The list to start with (workloads)");
  command.add_option("--interval", options.interval, "Between updates (1)")
      ->type_name("SECONDS")
      ->transform(seconds_between(0.2, 5));
}

void add_events_flags(CLI::App& command, EventsOptions& options) {
  command.add_option("PATTERN", options.pattern, "Part of a name or a description, or a glob");
  add_choice(command, "--format", options.format, {"table", "tsv"}, "The list's format (table)");
  command.add_flag("--metrics", options.metrics, "List the metrics and their groups instead");
  command.add_flag("--likwid", options.likwid, "List the names that LIKWID groups can use instead")
      ->excludes("--metrics");
}

void add_stat_flags(CLI::App& command, StatOptions& options) {
  add_repeatable(command, "-e,--event", options.events, "Events, as perf names them")
      ->type_name("EVENT");
  add_repeatable(command, "-m,-M,--metric", options.metrics, "A catalog's metrics, or their group")
      ->type_name("METRIC");
  add_repeatable(command, "-g,--group", options.groups, "A LIKWID group: its file or its name")
      ->type_name("GROUP");
  command.add_option("--interval", options.interval, "Between rows (1, or all of a command's run)")
      ->type_name("SECONDS")
      ->transform(seconds_between(0.01, 86400));
  command.add_option("--count", options.count, "Stop after this many intervals")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000));
  add_choice(command, "--format", options.format, {"table", "csv", "json"}, "The format (table)");
  add_choice(command, "--granularity", options.granularity, {"socket", "numa_node", "cpu", "box"},
             "How finely to split the values");
  command.add_option("-o,--output", options.output, "Write the values here")->type_name("FILE");
  command.add_flag("-a,--all-cpus")
      ->description("Accepted as perf takes it; the whole machine is always counted");
  command.footer(
      "After --, a command to run while the machine is counted.\n"
      "The flags of `pmu-exporter --help` also apply.");
}

void add_history_flags(CLI::App& command, HistoryOptions& options) {
  command.add_option("URL", options.url, "A daemon; by default this machine's, or else its store");
  command
      .add_option("--from", options.from,
                  "As 03:12, -15m, RFC 3339 or Unix seconds (10m before the end)")
      ->type_name("TIME");
  command.add_option("--to", options.to, "The end (now)")->type_name("TIME");
  command.add_option("--step", options.step, "One point for each, with the peak within it")
      ->type_name("DURATION");
  add_repeatable(command, "--name", options.names, "Only this family")->type_name("FAMILY");
  add_choice(command, "--format", options.format, {"json", "csv", "openmetrics"},
             "The format (json)");
}

/// What follows "--" is not ours to parse.
std::vector<std::string> take_wrapped_command(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  const auto wraps = [](const std::string& word) { return word == "stat" || word == "yield"; };
  if (dashes == arguments.end() || std::none_of(arguments.begin(), dashes, wraps)) return {};
  std::vector<std::string> command{dashes + 1, arguments.end()};
  arguments.erase(dashes, arguments.end());
  return command;
}

/// pcm-accel's arguments, such as -csv=FILE and /dsa, are not of a form that CLI11 reads.
Result<AccelOptions> take_accel_options(std::vector<std::string>& arguments) {
  auto command = arguments.begin();
  while (command != arguments.end() && command->starts_with("--")) {
    const bool has_value = command->find('=') != std::string::npos;
    if (++command != arguments.end() && !has_value && *command != "accel") ++command;
  }
  if (command == arguments.end() || *command != "accel") return AccelOptions{};
  std::vector<std::string> rest{command + 1, arguments.end()};
  auto options = take_accel_arguments(rest);
  arguments.insert(arguments.erase(command + 1, arguments.end()), rest.begin(), rest.end());
  return options;
}

void add_commands(CLI::App& app, Options& options) {
  add_check_flags(
      add_command(
          app, options, Command::kCheck, "check",
          "Validate the configuration, and say what will be measured and why the rest will not"),
      options.check);
  add_top_flags(add_command(app, options, Command::kTop, "top",
                            "Show the machine and its busiest workloads, live"),
                options.top);

  add_events_flags(add_command(app, options, Command::kEvents, "events",
                               "List and search this machine's events, with their encodings"),
                   options.events);
  add_stat_flags(
      add_command(app, options, Command::kStat, "stat",
                  "Show the built-in metrics, or any event, metric or LIKWID group, live"),
      options.stat);

  add_command(app, options, Command::kAccel, "accel",
              "Show DSA, IAA or QAT devices live, with the flags and output of pcm-accel");

  add_history_flags(add_command(app, options, Command::kHistory, "history",
                                "Print what happened, second by second"),
                    options.history);

  auto& record = add_command(app, options, Command::kRecord, "record",
                             "Save this machine's description and readings, for --replay");
  record.add_option("FILE", options.record.file, "Where to write the recording")->required();
  record.add_option("--duration", options.record.seconds, "How long to record (10)")
      ->type_name("SECONDS")
      ->transform(seconds_between(1, kLongestRecording));

  add_command(app, options, Command::kYield, "yield",
              "Have the daemon release its programmable counters while a command runs")
      .footer("After --, the command. --yield.file names another lock.");
}

Error unknown_argument(const CLI::App& app) {
  std::vector<std::string> known;
  std::vector<const CLI::App*> scopes{&app};
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    known.push_back(command->get_name());
    if (command->parsed()) scopes.push_back(command);
  }
  for (const CLI::App* scope : scopes) {
    for (const CLI::Option* option : scope->get_options()) known.push_back(option->get_name());
  }
  const auto extras = app.remaining(true);
  const std::string name = extras.empty() ? "" : extras.front().substr(0, extras.front().find('='));
  const std::string hint = suggestion(name, known);
  return invalid(fmt::format("unknown argument '{}'{}", printable(name),
                             hint.empty() ? "; see --help" : hint));
}

}  // namespace

Result<CommandLine> parse_command_line(std::vector<std::string> arguments) {
  CommandLine line;
  line.options.stat.command = line.options.yield.command = take_wrapped_command(arguments);
  line.options.config.collectors = take_collector_flags(arguments);
  auto accel = take_accel_options(arguments);
  if (!accel) return accel.error();
  line.options.accel = *std::move(accel);
  if (line.options.accel.help) {
    line.answer = accel_usage();
    return line;
  }

  CLI::App app{"Serves hardware counters as Prometheus metrics. With no command, it serves.",
               "pmu-exporter"};
  app.fallthrough()->require_subcommand(0, 1);
  app.set_version_flag("--version", "pmu-exporter " PMU_VERSION);
  add_common_flags(app, line.options);
  add_commands(app, line.options);
  app.footer(collector_help);

  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::CallForVersion& version) {
    line.answer = std::string{version.what()} + "\n";
  } catch (const CLI::CallForHelp&) {
    line.answer = app.help();
  } catch (const CLI::ExtrasError&) {
    return unknown_argument(app);
  } catch (const CLI::ParseError& error) {
    return invalid(printable(error.what()));
  }
  return line;
}

}  // namespace pmu
