"""The queries and panels that several dashboards share."""

from layout import SHARE, Panel

JOB = 'job="$job"'
NODE = 'job="$job", instance="$instance"'
SOCKET = "Socket {{socket}}"
COUNTED = ("The share of online CPUs that the core figures include. Below 100%, isolated CPUs are "
           "being left alone.")
COVERAGE = ("The share of time for which a collector really counted. Below 100% its events are "
            "multiplexed, and its figures are estimates.")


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


def needs(switch: str) -> str:
    return f"Not measured. It needs {switch}."
