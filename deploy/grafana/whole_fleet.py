"""The whole fleet, from the recording rules, for each model of processor."""

from layout import SHARE, Panel, dashboard
from queries import COUNTED, COVERAGE, JOB

MODELS = f'{JOB}, model_name=~"$model_name"'
MODEL = "{{model_name}}"


def fleet(rule: str, more: str = "") -> str:
    return f"job:pmu_{rule}{{{JOB}{more and ', '}{more}}}"


def by_model(rule: str, more: str = "") -> str:
    return f"job_model:pmu_{rule}{{{MODELS}{more and ', '}{more}}}"


def total(rule: str, by: str = "", more: str = "") -> str:
    return f"sum by ({by}) ({by_model(rule, more)})"


def spread(quantity: str) -> dict[str, str]:
    return {f"Median {MODEL}": by_model(f"{quantity}:median"),
            f"Highest {MODEL}": by_model(f"{quantity}:max")}


def top_ten(title: str, unit: str, reading: str, rule: str) -> Panel:
    return Panel(title, unit, f"{reading} Click a bar to open its node.",
                 {"{{instance}}": f"sort_desc(topk(10, instance:pmu_{rule}{{{JOB}}} and "
                                  f"on (instance) instance:pmu_processor:info{{{MODELS}}}))"},
                 kind="bargauge", link="pmu-node")


FLEET = dashboard("pmu-fleet", "Fleet", {
    "job": "job:pmu_nodes:count", "model_name": f"job_model:pmu_nodes:count{{{JOB}}}"}, {
    "Now": [[
        Panel("Nodes", "none", "Exporters that Prometheus reaches. This dashboard needs the "
              "recording rules.", {"": total("nodes:count")}, "stat"),
        Panel("CPUs counted", SHARE, COUNTED, {"": fleet("cpus_counted:ratio")}, "stat"),
        Panel("Fullest memory bus", SHARE, "The busiest socket's traffic against its peak. Past "
              "about 75%, more load only adds latency.",
              {"": f"max({by_model('memory_utilization:max')})"}, "stat"),
        Panel("Package power", "watt", "All processors together, without memory, fans and disks.",
              {"": total("power_watts:sum", more='domain="package"')}, "stat"),
    ], [
        top_ten("Fullest memory buses", SHARE, "Each node's busiest socket, against its peak.",
                "memory_utilization:max"),
        top_ten("Busiest links", SHARE, "Each node's busiest link between sockets.",
                "interconnect_utilization:max"),
        top_ten("Most remote reads", SHARE, "Memory reads that came from another socket.",
                "memory_remote:ratio"),
        top_ten("Hottest", "celsius", "Each node's hottest package.",
                "package_temperature_celsius:max"),
    ], [
        top_ten("Most throttled", SHARE, "Time in which power, heat or PROCHOT holds each node's "
                "worst socket back.", "throttled:max"),
        top_ten("Most SMIs", "ops", "How often firmware stops each node.", "smis:rate5m"),
    ]],
    "Memory and links": [[
        Panel("Memory bandwidth", "Bps", "All nodes together. A step may also mean that nodes came "
              "or went.",
              {"Read, {{technology}}": total("memory_read_bytes:rate2m", "technology"),
               "Written, {{technology}}": total("memory_written_bytes:rate2m", "technology"),
               "Both, {{technology}}": total("memory_transferred_bytes:rate2m", "technology")}),
        Panel("Share of the memory peak", SHARE, "A high maximum over a low median means that work "
              "could be spread better.", spread("memory_utilization")),
        Panel("Memory latency", "s", "How long a read that misses the cache waits. It climbs "
              "steeply as a bus fills.", spread("memory_latency_seconds")),
    ], [
        Panel("Remote reads", SHARE, "On two sockets, near 0 is good placement and near 50% is "
              "none.", spread("memory_remote")),
        Panel("Link utilisation", SHARE, "Time for which each node's busiest link sends. Past "
              "about 80%, remote memory slows down.", spread("interconnect_utilization")),
    ]],
    "Cores and power": [[
        Panel("Instructions per cycle", "none", "A fall under the same work means that cores wait "
              "more, most often for memory.", {MODEL: by_model("ipc:ratio")}),
        Panel("Clocks", "rothz", "The median node's. A fall under load points to a power or heat "
              "limit.", {f"Cores of {MODEL}": by_model("core_frequency_hertz:median"),
                         f"Uncore of {MODEL}": by_model("uncore_frequency_hertz:median")}),
    ], [
        Panel("Throttled", SHARE, "The worst socket of each model. Power is usual under full "
              "load; heat and PROCHOT are faults.",
              {f"{{{{cause}}}}, {MODEL}": by_model("throttled:max")}),
        Panel("SMIs", "ops", "The worst node of each model. A healthy node has next to none.",
              {MODEL: by_model("smis:max")}),
    ], [
        Panel("Power", "watt", "Processors and their memory, stacked, as they measure themselves.",
              {"{{domain}}": total("power_watts:sum", "domain", 'domain=~"package|dram"')},
              stacked=True),
        Panel("Temperature", "celsius", "One node far above the median has a cooling fault.",
              spread("package_temperature_celsius")),
    ]],
    "Accelerators, of all models": [[
        Panel("Accelerator input", "Bps", "What all devices of each kind take in.",
              {"{{kind}}": fleet("accelerator_input_bytes:rate2m")}),
        Panel("Busiest QAT engines", SHARE, "The busiest device for each kind of work. Near 100%, "
              "requests queue.", {"{{engine}}": fleet("accelerator_utilization:max")}),
    ]],
    "How much is measured, of all models": [[
        Panel("Collectors that lack series", "none", "Nodes that are missing from the figures "
              "above, and why. Hardware that a node does not have is left out.",
              {"{{collector}}: {{reason}}":
               fleet("collectors:count", 'reason!~"ok|not_present"')}),
        Panel("Lowest coverage", SHARE, COVERAGE, {"{{collector}}": fleet("coverage:min")}),
    ]],
}, optional=("model_name",))
