"""One node's DSA, IAA and QAT devices."""

from layout import SHARE, Panel, dashboard
from queries import CPUS_COUNTED, JOB, coverage, node, rate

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
