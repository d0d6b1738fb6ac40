"""python3 deploy/grafana/generate.py [FOLDER] writes the dashboards, by default to dashboards/."""

import sys
from pathlib import Path

from layout import SHARE, Panel, dashboard

JOB = 'job="$job"'
NODE = 'job="$job", instance="$instance"'
SOCKET = "Socket {{socket}}"
COUNTED = ("The share of online CPUs that the core figures include. Below 100%, isolated CPUs are "
           "being left alone.")
COVERAGE = ("The share of time for which a collector really counted. Below 100% its events are "
            "multiplexed, and its figures are estimates.")


def fleet(rule: str, more: str = "") -> str:
    return f"job:pmu_{rule}{{{JOB}{more and ', '}{more}}}"


def spread(quantity: str) -> dict[str, str]:
    return {"Median node": fleet(f"{quantity}:median"), "Highest node": fleet(f"{quantity}:max")}


def top_ten(title: str, unit: str, reading: str, rule: str) -> Panel:
    return Panel(title, unit, f"{reading} Click a bar to open its node.",
                 {"{{instance}}": f"sort_desc(topk(10, instance:pmu_{rule}{{{JOB}}}))"},
                 kind="bargauge", link="pmu-node")


def node(metric: str, more: str = "") -> str:
    return f"pmu_{metric}{{{NODE}{more and ', '}{more}}}"


def rate(metric: str, by: str = "socket", more: str = "", how: str = "sum") -> str:
    return f"{how} by ({by}) (rate({node(metric, more)}[$__rate_interval]))"


def traffic(way: str, by: str = "socket", more: str = "") -> str:
    """Memory bandwidth, unless it would add up the channels while one of them cannot be read."""
    metric = f"memory_{way}_bytes_total"
    split, down = node(metric, 'controller!=""'), node("collector_up", 'collector="memory"')
    return f"({rate(metric, by, more)} unless on () ({split} and on () {down} == 0))"


def cpus(state: str, by: str = "") -> str:
    return f"sum by ({by}) ({node('cpus', state)})"


DDR = 'technology="ddr"'
IS_COUNTED, IS_ONLINE = 'state="counted"', 'state!="offline"'
CPUS_COUNTED = Panel("CPUs counted", SHARE, COUNTED,
                     {"": f"{cpus(IS_COUNTED)} / {cpus(IS_ONLINE)}"}, "stat")


def coverage(more: str = "") -> Panel:
    return Panel("Coverage", SHARE, COVERAGE, {"{{collector}}": (
        f"{rate('collector_running_seconds_total', 'collector', more)} / "
        f"({rate('collector_enabled_seconds_total', 'collector', more)} > 0)")})


FLEET = dashboard("pmu-fleet", "Fleet", {"job": "job:pmu_nodes:count"}, {
    "Now": [[
        Panel("Nodes", "none", "Exporters that Prometheus reaches. This dashboard needs the "
              "recording rules.", {"": fleet("nodes:count")}, "stat"),
        Panel("CPUs counted", SHARE, COUNTED, {"": fleet("cpus_counted:ratio")}, "stat"),
        Panel("Fullest memory bus", SHARE, "The busiest socket's traffic against its peak. Past "
              "about 75%, more load only adds latency.",
              {"": fleet("memory_utilization:max")}, "stat"),
        Panel("Package power", "watt", "All processors together, without memory, fans and disks.",
              {"": fleet("power_watts:sum", 'domain="package"')}, "stat"),
    ], [
        top_ten("Fullest memory buses", SHARE, "Each node's busiest socket, against its peak.",
                "memory_utilization:max"),
        top_ten("Busiest links", SHARE, "Each node's busiest link between sockets.",
                "interconnect_utilization:max"),
        top_ten("Most remote reads", SHARE, "Memory reads that came from another socket.",
                "memory_remote:ratio"),
        top_ten("Hottest", "celsius", "Each node's hottest package.",
                "package_temperature_celsius:max"),
    ]],
    "Memory and links": [[
        Panel("Memory bandwidth", "Bps", "All nodes together. A step may also mean that nodes came "
              "or went.", {"Read, {{technology}}": fleet("memory_read_bytes:rate2m"),
                           "Written, {{technology}}": fleet("memory_written_bytes:rate2m"),
                           "Both, {{technology}}": fleet("memory_transferred_bytes:rate2m")}),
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
              "more, most often for memory.", {"Fleet": fleet("ipc:ratio")}),
        Panel("Clocks", "rothz", "The median node's. A fall under load points to a power or heat "
              "limit.", {"Cores, while busy": fleet("core_frequency_hertz:median"),
                         "Uncore": fleet("uncore_frequency_hertz:median")}),
    ], [
        Panel("Power", "watt", "Processors and their memory, stacked, as they measure themselves.",
              {"{{domain}}": fleet("power_watts:sum", 'domain=~"package|dram"')}, stacked=True),
        Panel("Temperature", "celsius", "One node far above the median has a cooling fault.",
              spread("package_temperature_celsius")),
    ]],
    "Accelerators": [[
        Panel("Accelerator input", "Bps", "What all devices of each kind take in.",
              {"{{kind}}": fleet("accelerator_input_bytes:rate2m")}),
        Panel("Busiest QAT engines", SHARE, "The busiest device for each kind of work. Near 100%, "
              "requests queue.", {"{{engine}}": fleet("accelerator_utilization:max")}),
    ]],
    "How much is measured": [[
        Panel("Collectors that lack series", "none", "Nodes that are missing from the figures "
              "above, and why. Hardware that a node does not have is left out.",
              {"{{collector}}: {{reason}}":
               fleet("collectors:count", 'reason!~"ok|not_present"')}),
        Panel("Lowest coverage", SHARE, COVERAGE, {"{{collector}}": fleet("coverage:min")}),
    ]],
})

SERVED = "memory_served_read_bytes_total"
REMOTE = 'requester="remote"'
PACKAGE_OR_DRAM = 'domain=~"package|dram"'
ONE_NODE = dashboard("pmu-node", "Node", {
    "job": "pmu_exporter_build_info", "instance": f"pmu_exporter_build_info{{{JOB}}}"}, {
    "Now": [[
        CPUS_COUNTED,
        Panel("Collectors up", "none", "Collectors that read all their sources. The last row says "
              "why others do not.", {"": f"sum({node('collector_up')})"}, "stat"),
        Panel("Memory peak", "Bps", "What all populated DDR channels are rated for.",
              {"": f"sum({node('memory_peak_bytes_per_second', DDR)})"}, "stat"),
        Panel("Package power", "watt", "The processors, without memory, fans and disks.",
              {"": rate("energy_joules_total", "", 'domain="package"')}, "stat"),
    ]],
    "Memory": [[
        Panel("Memory bandwidth", "Bps", "Traffic belongs to the socket that holds the memory, "
              "whoever asked for it.",
              {f"{SOCKET} read, {{{{technology}}}}":
               traffic("read", "socket, technology"),
               f"{SOCKET} written, {{{{technology}}}}":
               traffic("written", "socket, technology"),
               f"{SOCKET} read and written, {{{{technology}}}}":
               traffic("transferred", "socket, technology")}),
        Panel("Share of the memory peak", SHARE, "Past about 75%, more load only adds latency. "
              "Sockets far apart mean that memory is placed unevenly.",
              {SOCKET: f"({traffic('read', more=DDR)} + {traffic('written', more=DDR)} or "
                       f"{traffic('transferred', more=DDR)}) / "
                       f"sum by (socket) ({node('memory_peak_bytes_per_second', DDR)})"}),
        Panel("Time above 70% of the peak", SHARE, "From short samples, so it shows bursts that "
              "an average hides.",
              {SOCKET: "1 - " + rate("memory_utilization_ratio_bucket", more='le="0.7"') + " / " +
                       rate("memory_utilization_ratio_count")}),
    ], [
        Panel("Memory latency", "s", "How long a read from this socket's cores waits when it "
              "misses the cache. It climbs steeply as a bus fills.",
              {SOCKET: f"{rate('llc_read_miss_wait_seconds_total')} / "
                       f"{rate('llc_read_misses_total')}"}),
        Panel("Remote reads", SHARE, "Reads of this socket's memory that other sockets asked for. "
              "Near 0 is good placement.",
              {SOCKET: f"{rate(SERVED, more=REMOTE)} / {rate(SERVED)}"}),
        Panel("Reads by channel", "Bps", "A socket's lines should lie on top of one another. It "
              "needs `granularity: channel` for the memory collector.",
              {f"{SOCKET}, controller {{{{controller}}}}, channel {{{{channel}}}}":
               rate("memory_read_bytes_total", "socket, controller, channel",
                    f'{DDR}, controller!=""')}),
    ]],
    "Links and devices": [[
        Panel("Sent to other sockets", "Bps", "Payload only. What one socket sends, another "
              "receives.", {f"{SOCKET}, link {{{{link}}}}":
                            rate("interconnect_transmit_bytes_total", "socket, link")}),
        Panel("Link utilisation", SHARE, "Time spent sending, protocol included. Past about 80%, "
              "remote memory slows down.",
              {f"{SOCKET}, link {{{{link}}}}":
               rate("interconnect_transmit_busy_seconds_total", "socket, link", how="max")}),
        Panel("PCIe traffic", "Bps", "As devices see memory: they read it to send a packet or "
              "write a disk, and write it for the reverse.",
              {f"{SOCKET} read": rate("io_read_bytes_total"),
               f"{SOCKET} written": rate("io_written_bytes_total")}),
    ]],
    "Cores": [[
        Panel("Instructions per cycle", "none", "For each hardware thread. A fall under the same "
              "work means that cores wait more.",
              {SOCKET: f"{rate('cpu_instructions_total')} / {rate('cpu_cycles_total')}"}),
        Panel("Where the pipeline's slots go", SHARE, "Retiring is useful work. A large backend "
              "share means waiting for data, a large frontend share waiting for code.",
              {"{{category}}": f"{rate('topdown_slots_total', 'category')} / on () group_left () "
                               f"{rate('topdown_slots_total', '')}"}, stacked=True),
        Panel("Last-level cache misses", SHARE, "The share of requests that go on to memory. A "
              "rise means that the working set has outgrown the cache.",
              {SOCKET: f"{rate('cpu_llc_misses_total')} / {rate('cpu_llc_references_total')}"}),
    ]],
    "Clocks, power and heat": [[
        Panel("Clocks", "rothz", "The cores' clock while busy, and that of the cache. A fall under "
              "load points to a power or heat limit.",
              {f"{SOCKET} cores": f"{rate('cpu_cycles_total')} / "
                                  f"{rate('cpu_reference_cycles_total')} * "
                                  f"{rate('cpu_tsc_cycles_total')} / {cpus(IS_COUNTED, 'socket')}",
               f"{SOCKET} uncore": rate("uncore_cycles_total", how="avg")}),
        Panel("Power", "watt", "A line that lies on its limit is being capped.",
              {f"{SOCKET} {{{{domain}}}}":
               rate("energy_joules_total", "socket, domain", PACKAGE_OR_DRAM),
               f"{SOCKET} {{{{domain}}}} limit":
               f"sum by (socket, domain) ({node('power_limit_watts', PACKAGE_OR_DRAM)})"}),
        Panel("Temperature", "celsius", "Each package at the time of the scrape. Compare it with "
              "its neighbour at the same power.",
              {SOCKET: f"max by (socket) ({node('package_temperature_celsius')})"}),
    ]],
    "How much is measured": [[
        Panel("Collectors that lack series", "none", "A line at 1 explains a gap above. The "
              "exporter's own page gives the fix.",
              {"{{collector}}: {{reason}}": node("collector_status_info", 'reason!="ok"')}),
        coverage(),
    ]],
})

DEVICE = "{{device}}"
ACCELERATORS = dashboard("pmu-accelerators", "Accelerators", {
    "job": "pmu_exporter_build_info",
    "instance": f"pmu_accelerator_input_bytes_total{{{JOB}}}"}, {
    "Now": [[
        Panel("Devices", "none", "DSA, IAA and QAT devices that are being measured.",
              {"{{kind}}": "count by (kind) (count by (kind, device) "
                           f"({node('accelerator_input_bytes_total')}))"}, "stat"),
        Panel("Input by kind", "Bps", "What all devices of each kind take in.",
              {"{{kind}}": rate("accelerator_input_bytes_total", "kind")}, "stat"),
        CPUS_COUNTED,
    ]],
    "Throughput": [[
        Panel("Input", "Bps", "Bytes that each device takes in. An idle device beside a busy one "
              "of its kind has no work queue, or no user.",
              {DEVICE: rate("accelerator_input_bytes_total", "device")}),
        Panel("Output", "Bps", "Bytes that each device puts out. It is below the input when "
              "compressing, and above when decompressing.",
              {DEVICE: rate("accelerator_output_bytes_total", "device")}),
    ], [
        Panel("Requests", "reqps", "Descriptors that DSA and IAA accept, by the kind of work "
              "queue.",
              {f"{DEVICE}, {{{{queue}}}}": rate("accelerator_requests_total", "device, queue")}),
        Panel("Input for each request", "bytes", "Below a few kilobytes, handing work over can "
              "cost more than it saves.",
              {DEVICE: f"{rate('accelerator_input_bytes_total', 'device')} / "
                       f"{rate('accelerator_requests_total', 'device')}"}),
    ]],
    "Saturation": [[
        Panel("QAT engine utilisation", SHARE, "The mean over an engine's slices. Near 100%, "
              "requests queue.",
              {f"{DEVICE}, {{{{engine}}}}":
               rate("accelerator_engine_busy_seconds_total", "device, engine", how="avg")}),
        Panel("QAT latency", "s", "The mean in the second before each scrape. A rise without busy "
              "engines points to memory or address translation.",
              {f"{DEVICE}, {{{{stage}}}}": node("accelerator_latency_seconds")}),
        coverage('collector="accelerator"'),
    ]],
})

WHO = "{{who}}"
CHOSEN = f'{JOB}, namespace=~"$namespace", slurm_job=~"$slurm_job"'


def by_name(series: str) -> str:
    """Adds up by the label `who`: a pod, a job, a machine or a unit, and otherwise the path."""
    named = f'label_replace({series}, "who", "$1", "cgroup", "(.+)")'
    for label, text in ("unit", "$1"), ("vm", "VM $1"), ("slurm_job", "job $1"):
        named = f'label_replace({named}, "who", "{text}", "{label}", "(.+)")'
    named = f'label_join({named}, "full_name", "/", "namespace", "pod")'
    return f'sum by (who) (label_replace({named}, "who", "$1", "full_name", "(.+/.+)"))'


def workloads(rule: str, more: str = "") -> str:
    return by_name(f"cgroup:pmu_{rule}{{{NODE}}}{more}")


def most(title: str, unit: str, reading: str, rule: str) -> Panel:
    return Panel(title, unit, reading, {WHO: f"topk(10, {workloads(rule)} > 0)"})


def across_nodes(rule: str) -> str:
    return f"sum by (instance) (cgroup:pmu_{rule}{{{CHOSEN}}})"


def ipc(offset: str = "") -> str:
    return (f"({workloads('instructions:rate2m', offset)} / "
            f"({workloads('cycles:rate2m', offset)} > 1e7))")


BEFORE = " offset 15m"
WORKLOADS = dashboard("pmu-workloads", "Workloads", {
    "job": "pmu_cgroup_info", "instance": f"pmu_cgroup_info{{{JOB}}}",
    "namespace": f"pmu_cgroup_info{{{JOB}}}", "slurm_job": f"pmu_cgroup_info{{{JOB}}}"}, {
    "Who has this node": [[
        most("Cycles", "rothz", "The ten that keep the cores busiest. This dashboard needs the "
             "`cgroup` collector and the recording rules.", "cycles:rate2m"),
        most("Cache misses", "ops", "Requests that go on to memory. AMD's cores do not count "
             "them.", "llc_misses:rate2m"),
    ], [
        most("Memory bandwidth, estimated", "Bps", "The node's measured traffic, shared out by "
             "cache misses.", "memory_bytes_per_second:estimated"),
        Panel("Package power, estimated", "watt", "The measured power above idle, shared out by "
              "cycles. Idle power is billed to nobody.",
              {WHO: f"topk(10, {workloads('power_watts:estimated')} > 0)",
               "Idle": f"sum(socket:pmu_idle_power_watts:estimated{{{NODE}}})",
               "Kernel and others":
               f"sum(socket:pmu_unattributed_power_watts:estimated{{{NODE}}})"}),
    ], [
        Panel("Memory bandwidth, measured", "Bps", "For each resctrl group, where the node has "
              "them.", {"{{resctrl_group}}": rate("resctrl_memory_bytes_total", "resctrl_group")}),
        Panel("Cache held, measured", "bytes", "The last-level cache that each resctrl group "
              "occupies.", {"{{resctrl_group}}":
                            f"sum by (resctrl_group) ({node('resctrl_llc_occupancy_bytes')})"}),
    ]],
    "Who slows whom": [[
        Panel("Instructions per cycle", "none", "A fall under the same work means that a workload "
              "waits more. Those that hardly run are left out.", {WHO: f"bottomk(10, {ipc()})"}),
        Panel("IPC, beside 15 minutes ago", "none", "Below 1, it has slowed. Look beside it for "
              "the neighbour whose misses rose at the same time.",
              {WHO: f"bottomk(10, {ipc()} / {ipc(BEFORE)})"}),
        Panel("More cache misses than 15 minutes ago", "ops", "The likely cause of a neighbour's "
              "fall. A newcomer counts in full.",
              {WHO: f"topk(10, ({workloads('llc_misses:rate2m')} - "
                    f"{workloads('llc_misses:rate2m', BEFORE)} or "
                    f"{workloads('llc_misses:rate2m')}) > 0)"}),
    ]],
    "The chosen namespace or Slurm job, on all its nodes": [[
        Panel("CPUs in use", "none", "The twenty nodes where it runs most.",
              {"{{instance}}": f"topk(20, {across_nodes('cpu_seconds:rate2m')})"}),
        Panel("Instructions per cycle, by node", "none", "A node below the others holds the whole "
              "job back.", {"{{instance}}": f"bottomk(20, {across_nodes('instructions:rate2m')} / "
                                            f"({across_nodes('cycles:rate2m')} > 1e7))"}),
        Panel("Power, estimated", "watt", "On all nodes together, without idle power.",
              {"All nodes": f"sum({across_nodes('power_watts:estimated')})"}),
    ]],
}, optional=("namespace", "slurm_job"))

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("dashboards")
    for name, text in {"fleet": FLEET, "node": ONE_NODE, "accelerators": ACCELERATORS,
                       "workloads": WORKLOADS}.items():
        (folder / f"{name}.json").write_text(text, encoding="utf-8")
