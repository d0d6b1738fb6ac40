"""Who uses a node, and one namespace or Slurm job across its nodes."""

from layout import Panel, dashboard, roofline
from queries import DDR, JOB, NODE, needs, node, rate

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


NO_FLOPS = needs("collectors.flops: {enabled: true, granularity: cgroup}")
# Without misses by cgroup, traffic is known only for a workload that has nearly all the cycles.
CHOSEN_TRAFFIC = (
    f"({across_nodes('memory_bytes_per_second:estimated')} or "
    f"(sum by (instance) (socket:pmu_memory_transferred_bytes:rate2m{{{JOB}}}) and "
    f"{across_nodes('cycles_share:ratio')} > 0.95))")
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
    ], [
        Panel("Floating point, by node", "flops", "The twenty nodes where it computes most.",
              {"{{instance}}": f"topk(20, {across_nodes('flops:rate2m')})"}, if_empty=NO_FLOPS),
        roofline("Roofline, with estimated traffic", "Each point is a moment on all its nodes, "
                 "and the line is their memory peak. On AMD only the nodes that it has to itself "
                 "are included.", f"sum({across_nodes('flops:rate2m')} and {CHOSEN_TRAFFIC})",
                 f"sum({CHOSEN_TRAFFIC} and {across_nodes('flops:rate2m')})",
                 f"sum(pmu_memory_peak_bytes_per_second{{{JOB}, {DDR}}} and on (instance) "
                 f"({CHOSEN_TRAFFIC} and {across_nodes('flops:rate2m')}))", NO_FLOPS),
    ]],
}, optional=("namespace", "slurm_job"))
