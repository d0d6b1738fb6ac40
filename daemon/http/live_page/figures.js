// What the page shows, in base units.

import { highest, mean, sum } from "./rates.js";

export const COLLECTORS =
  ["accelerator", "cache", "core", "interconnect", "memory", "power", "software", "thermal"];

function memoryOf(history, socket) {
  const { latest } = history;
  // A channel that cannot be read has no series, and the others are then only part of the sum.
  const unsplit = "pmu_memory_transferred_bytes_total";
  const partial = latest.values("pmu_collector_up", { collector: "memory" })[0] === 0 &&
                  ["pmu_memory_read_bytes_total", unsplit].some(
                    (name) => latest.distinct(name, "controller").length > 0);
  const rate = (name, technology) =>
    (partial ? NaN : history.rate("memory", name, { socket, technology }));
  const traffic = (technology) => ({
    technology,
    read: rate("pmu_memory_read_bytes_total", technology),
    written: rate("pmu_memory_written_bytes_total", technology),
  });
  const technologies = new Set(["pmu_memory_read_bytes_total", "pmu_memory_written_bytes_total"]
    .flatMap((name) => latest.distinct(name, "technology", { socket })));
  technologies.delete("ddr");
  const ddr = traffic("ddr");
  return {
    ...ddr,
    total: Number.isFinite(ddr.read) ? ddr.read + ddr.written : rate(unsplit, "ddr"),
    peak: sum(latest.values("pmu_memory_peak_bytes_per_second", { socket, technology: "ddr" })),
    others: [...technologies].map(traffic),
  };
}

function linksOf(history, socket) {
  const sent = "pmu_interconnect_transmit_bytes_total";
  return history.latest.distinct(sent, "link", { socket }).map((link) => ({
    link,
    peer: history.latest.distinct(sent, "peer_socket", { socket, link })[0],
    sent: history.rate("interconnect", sent, { socket, link }),
    busy: highest(history.rates("interconnect", "pmu_interconnect_transmit_busy_seconds_total",
                                { socket, link })),
  }));
}

export function sockets(history) {
  const { latest } = history;
  return latest.distinct("pmu_cpus", "socket").map((socket) => {
    const rate = (collector, name, more) => history.rate(collector, name, { socket, ...more });
    const counted = sum(latest.values("pmu_cpus", { socket, state: "counted" })) || 0;
    const cycles = rate("core", "pmu_cpu_cycles_total");
    const nominal = rate("software", "pmu_cpu_tsc_cycles_total") / counted;
    return {
      socket,
      counted,
      cpus: sum(latest.values("pmu_cpus", { socket })),
      memory: memoryOf(history, socket),
      links: linksOf(history, socket),
      ipc: rate("core", "pmu_cpu_instructions_total") / cycles,
      clock: cycles / rate("core", "pmu_cpu_reference_cycles_total") * nominal,
      latency: rate("cache", "pmu_llc_read_miss_wait_seconds_total") /
               rate("cache", "pmu_llc_read_misses_total"),
      packageWatts: rate("power", "pmu_energy_joules_total", { domain: "package" }),
      dramWatts: rate("power", "pmu_energy_joules_total", { domain: "dram" }),
      celsius: highest(latest.values("pmu_package_temperature_celsius", { socket })),
    };
  });
}

export function accelerators(history) {
  const input = "pmu_accelerator_input_bytes_total";
  const busy = "pmu_accelerator_engine_busy_seconds_total";
  const { latest } = history;
  return latest.distinct(input, "device").map((device) => ({
    ...latest.select(input, { device })[0].labels,
    input: history.rate("accelerator", input, { device }),
    output: history.rate("accelerator", "pmu_accelerator_output_bytes_total", { device }),
    busy: highest(latest.distinct(busy, "engine", { device }).map(
      (engine) => mean(history.rates("accelerator", busy, { device, engine })))),
  }));
}
