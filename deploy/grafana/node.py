"""One node by socket, from the metrics themselves."""

from layout import SHARE, Panel, dashboard, roofline
from queries import (CPUS_COUNTED, DDR, IS_COUNTED, JOB, SOCKET, coverage, cpus, needs, node, rate,
                     traffic)


def time_above(histogram: str) -> str:
    return ("1 - " + rate(f"{histogram}_bucket", more='le="0.7"') + " / " +
            rate(f"{histogram}_count"))


def wired(query: str) -> str:
    """Leaves out the links that have never carried anything."""
    return f"{query} and on (socket, link) {node('interconnect_transmit_bytes_total')} > 0"


def slot_shares(metric: str) -> dict[str, str]:
    return {"{{category}}": f"{rate(metric, 'category')} / on () group_left () "
                            f"{rate('topdown_slots_total', '')}"}


PORT = "socket, stack, port"
PORT_BYTES = f"({rate('io_port_written_bytes_total', PORT)} > 0)"
# Every function of a card would repeat its port's traffic.
CARDS = node("io_port_info", 'device=~".*[.]0"')
FLOPS = "cpu_floating_point_operations_total"

NO_PEAK = needs("collectors.memory.peak_bytes_per_second, where no peak is found")
SERVED = "memory_served_read_bytes_total"
NO_C_STATES = "Not measured. Only Intel counts C-states, so no switch fills it."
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
                       f"sum by (socket) ({node('memory_peak_bytes_per_second', DDR)})"},
              if_empty=NO_PEAK),
        Panel("Time above 70% of the peak", SHARE, "From short samples, so it shows bursts that "
              "an average hides. The fullest controller shows one full NUMA node in a socket.",
              {SOCKET: time_above("memory_utilization_ratio"),
               f"{SOCKET}, fullest controller":
               time_above("memory_fullest_controller_utilization_ratio")}, if_empty=NO_PEAK),
    ], [
        Panel("Memory latency", "s", "How long a read from this socket's cores waits when it "
              "misses the cache. It climbs steeply as a bus fills.",
              {SOCKET: f"{rate('llc_read_miss_wait_seconds_total')} / "
                       f"{rate('llc_read_misses_total')}"}),
        Panel("Remote reads", SHARE, "Reads of this socket's memory that other sockets asked for. "
              "Near 0 is good placement.",
              {SOCKET: f"{rate(SERVED, more=REMOTE)} / {rate(SERVED)}"},
              if_empty=needs("--collector.cache on Zen 4 and 5, and collectors.cache.multiplex "
                             "from Sapphire Rapids on")),
        Panel("Reads by channel", "Bps", "A socket's lines should lie on top of one another. It "
              "needs `granularity: channel` for the memory collector.",
              {f"{SOCKET}, controller {{{{controller}}}}, channel {{{{channel}}}}":
               rate("memory_read_bytes_total", "socket, controller, channel",
                    f'{DDR}, controller!=""')},
              if_empty=needs("collectors.memory.granularity: channel")),
    ]],
    "Links and devices": [[
        Panel("Sent to other sockets", "Bps", "Payload only. What one socket sends, another "
              "receives.", {f"{SOCKET}, link {{{{link}}}}":
                            wired(rate("interconnect_transmit_bytes_total", "socket, link"))}),
        Panel("Link utilisation", SHARE, "Time spent sending, protocol included. Past about 80%, "
              "remote memory slows down.",
              {f"{SOCKET}, link {{{{link}}}}":
               wired(rate("interconnect_transmit_busy_seconds_total", "socket, link", how="max"))},
              if_empty="Not measured. AMD has no counter for it, so no switch fills it."),
    ], [
        Panel("PCIe traffic", "Bps", "As devices see memory: they read it to send a packet or "
              "write a disk, and write it for the reverse.",
              {f"{SOCKET} read": rate("io_read_bytes_total"),
               f"{SOCKET} written": rate("io_written_bytes_total")},
              if_empty=needs("--collector.io on AMD, Haswell and Broadwell")),
        Panel("Written by each PCIe device", "Bps", "The ten busiest root ports, with the device "
              "where the kernel tells it. Devices behind one switch share their port's line.",
              {f"{SOCKET}, port {{{{stack}}}}.{{{{port}}}} {{{{driver}}}} {{{{device}}}}":
               f"topk(10, {PORT_BYTES} * on ({PORT}) group_right () {CARDS} "
               f"or on ({PORT}) {PORT_BYTES})"},
              if_empty="Not measured. Only Xeons from Skylake on have it, so no switch fills it."),
    ]],
    "Cores": [[
        Panel("Instructions per cycle", "none", "For each hardware thread. A fall under the same "
              "work means that cores wait more.",
              {SOCKET: f"{rate('cpu_instructions_total')} / {rate('cpu_cycles_total')}"}),
        Panel("Last-level cache misses", SHARE, "The share of requests that go on to memory. A "
              "rise means that the working set has outgrown the cache.",
              {SOCKET: f"{rate('cpu_llc_misses_total')} / {rate('cpu_llc_references_total')}"}),
    ], [
        Panel("Where the pipeline's slots go", SHARE, "Retiring is useful work. A large backend "
              "share means waiting for data, a large frontend share waiting for code.",
              slot_shares("topdown_slots_total"), stacked=True,
              if_empty=needs("--collector.topdown on Zen 4 and 5, and before Ice Lake")),
        Panel("The same at level 2", SHARE, "Memory bound is waiting for caches or memory, and "
              "core bound for execution units.", slot_shares("topdown_level2_slots_total"),
              stacked=True,
              if_empty=needs("Sapphire Rapids or later, --collector.topdown on Zen 4 and 5, or "
                             "collectors.topdown.multiplex on E-cores")),
    ], [
        Panel("Floating point", "flops", "Operations, with a vector counted for each element.",
              {"FLOP/s {{precision}}": rate(FLOPS, "precision")},
              if_empty=needs("--collector.flops")),
        roofline("Roofline", "Each point is a moment of the whole node. One near the line is "
                 "limited by memory bandwidth, and rises only with more FLOPs a byte.",
                 rate(FLOPS, ""),
                 f"{traffic('read', '', DDR)} + {traffic('written', '', DDR)} or "
                 f"{traffic('transferred', '', DDR)}",
                 f"sum({node('memory_peak_bytes_per_second', DDR)})", needs("--collector.flops")),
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
    ], [
        Panel("Throttled", SHARE, "Time in which the clock is held back. Power is usual under "
              "full load; heat and PROCHOT are faults.",
              {f"{SOCKET} {{{{cause}}}}":
               rate("package_throttled_seconds_total", "socket, cause", how="max")},
              if_empty=needs("the amd_hsmp module and the drop-in hsmp.conf on AMD")),
        Panel("SMIs", "ops", "Firmware stops every CPU for each. A healthy node has next to none.",
              {"SMIs": rate("smis_total", "")}),
        Panel("Cores asleep", "none", "The mean number of cores in each C-state. Waking from a "
              "deep one adds latency.",
              {f"{SOCKET} {{{{state}}}}": rate("core_cstate_seconds_total", "socket, state")},
              if_empty=NO_C_STATES),
        Panel("Package asleep", SHARE, "Time that a whole package spends in each C-state.",
              {f"{SOCKET} {{{{state}}}}":
               rate("package_cstate_seconds_total", "socket, state", how="avg")},
              if_empty=NO_C_STATES),
    ]],
    "How much is measured": [[
        Panel("Collectors that lack series", "none", "A line at 1 explains a gap above. The "
              "exporter's own page gives the fix.",
              {"{{collector}}: {{reason}}": node("collector_status_info", 'reason!="ok"')}),
        coverage(),
    ]],
}, links_to_live_page=True)
