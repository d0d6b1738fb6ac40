// Draws the figures, and keeps them and the collectors' states up to date. Text from the daemon
// enters the page only as text nodes.

import { COLLECTORS, accelerators, sockets } from "./figures.js";
import { History, Scrape } from "./rates.js";

const REFRESH_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 15000;

const history = new History();
const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const fixed = (digits, unit, scale = 1) => (value) => `${(value * scale).toFixed(digits)}${unit}`;
const percent = fixed(0, "%", 100);
const watts = fixed(1, " W");

function bandwidth(value) {
  const units = ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"];
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), units.length - 1);
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(scaled < 10 && value > 0 ? 2 : 1)} ${units[power]}`;
}

function figure(name, value, format) {
  const known = Number.isFinite(value);
  const absent = history.seconds > 0 ? "not measured" : "…";
  const made = element("span", known ? "" : "absent", known ? format(value) : absent);
  made.dataset.figure = name;
  return made;
}

/** Shares of a whole, side by side. Without all of them there is no bar. */
function bar(...shares) {
  if (!shares.every(Number.isFinite)) return "";
  return element("div", "bar", ...shares.map((share) => {
    const part = element("span", "");
    part.style.width = `${100 * share}%`;
    return part;
  }));
}

function traffic(prefix, { read, written }) {
  return [element("span", "key", "Read ", figure(`${prefix}read`, read, bandwidth)),
          element("span", "key second", "Written ", figure(`${prefix}written`, written, bandwidth))];
}

function memoryPart(memory) {
  const { read, written, total, peak } = memory;
  const isSplit = Number.isFinite(read + written);
  const share = Number.isFinite(total / peak)
    ? element("span", "", figure("share", total / peak, percent), " of ",
              figure("peak", peak, bandwidth))
    : "";
  return [
    element("h3", "", "Memory bandwidth"),
    element("div", "spread", element("span", "large", figure("memory", total, bandwidth)),
            share),
    element("div", "large-bar", isSplit ? bar(read / peak, written / peak) : bar(total / peak)),
    isSplit ? element("p", "line", ...traffic("", memory)) : "",
    ...memory.others.map((other) => element(
      "p", "note", `${other.technology.toUpperCase()} besides: `,
      figure(`${other.technology}-read`, other.read, bandwidth), " read, ",
      figure(`${other.technology}-written`, other.written, bandwidth), " written")),
  ];
}

function linkLine({ link, peer, sent, busy }) {
  const load = Number.isFinite(busy)
    ? [", ", figure(`link${link}-busy`, busy, percent), " busy"] : [];
  return element(
    "div", "line",
    element("div", "spread", `Link ${link}${peer === undefined ? "" : ` to socket ${peer}`}`,
            element("span", "", figure(`link${link}`, sent, bandwidth), ...load)),
    bar(busy));
}

function socketCard(socket) {
  const tile = (title, name, format) => element(
    "div", "", element("dt", "", title), element("dd", "", figure(name, socket[name], format)));
  const card = element(
    "section", "card",
    element("div", "spread", element("h2", "", `Socket ${socket.socket}`),
            element("span", "note", `${socket.counted} of ${socket.cpus} CPUs counted`)),
    ...memoryPart(socket.memory),
    element("dl", "",
            tile("Instructions per cycle", "ipc", fixed(2, "")),
            tile("Clock while busy", "clock", fixed(2, " GHz", 1e-9)),
            tile("Memory latency", "latency", fixed(0, " ns", 1e9)),
            tile("Package power", "packageWatts", watts),
            tile("Memory power", "dramWatts", watts),
            tile("Temperature", "celsius", fixed(0, " °C"))),
    socket.links.length ? element("h3", "", "Sent to other sockets") : "",
    ...socket.links.map(linkLine));
  card.dataset.socket = socket.socket;
  return card;
}

function devicePart({ device, kind, socket, input, output, busy }) {
  const place = socket === undefined ? "" : ` on socket ${socket}`;
  const part = element(
    "div", "line",
    element("h3", "", `${device}: ${kind.toUpperCase()}${place}`),
    element("p", "", figure("input", input, bandwidth), " in, ",
            figure("output", output, bandwidth), " out"),
    Number.isFinite(busy) ? element("p", "", "Busiest engine ", figure("busy", busy, percent)) : "",
    bar(busy));
  part.dataset.device = device;
  return part;
}

function drawFigures() {
  const { latest } = history;
  byId("processor").textContent = [
    ...latest.distinct("pmu_processor_info", "model_name"),
    ...latest.distinct("pmu_processor_info", "platform"),
    ...latest.distinct("pmu_exporter_build_info", "version").map((number) => `version ${number}`),
  ].join(" · ");
  byId("replay").hidden = latest.values("pmu_exporter_replay_info").length === 0;
  byId("sockets").replaceChildren(...sockets(history).map(socketCard));

  const devices = element("div", "", ...accelerators(history).map(devicePart));
  devices.id = "devices";
  byId("accelerators").replaceChildren(element("h2", "", "Accelerators"), devices);
  byId("accelerators").hidden = !devices.hasChildNodes();
  byId("window").textContent =
    history.seconds > 0 ? `Averages over the last ${Math.round(history.seconds)} s.` : "Measuring…";
}

async function fetchText(address) {
  const url = new URL(address);
  url.username = url.password = "";  // fetch refuses them; the browser sends them by itself.
  const response =
    await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return response.text();
}

async function refreshCollectors() {
  const page = new DOMParser().parseFromString(await fetchText(location.href), "text/html");
  const rows = page.getElementById("collectors");
  // Left alone while it is the same, so that a fix can be selected and copied.
  if (!rows.isEqualNode(byId("collectors"))) byId("collectors").replaceWith(rows);
}

async function refreshFigures() {
  // Asking for no more leaves the windows of the user's own sets to Prometheus.
  const url = new URL(byId("metrics").href);
  for (const { cells: [{ textContent: name }] } of byId("collectors").rows) {
    if (COLLECTORS.includes(name)) url.searchParams.append("collect[]", name);
  }
  history.add(new Scrape(await fetchText(url), performance.now() / 1000));
  drawFigures();
}

/** Old figures would pass for present ones. */
function forgetFigures() {
  history.clear();
  byId("sockets").replaceChildren();
  byId("accelerators").hidden = true;
  byId("window").textContent = "";
}

async function refresh() {
  try {
    if (document.hidden) return forgetFigures();
    await refreshCollectors();
    await refreshFigures();
    byId("fault").hidden = true;
  } catch (error) {
    forgetFigures();
    byId("fault").textContent = `The exporter does not answer (${error.message}). Trying again.`;
    byId("fault").hidden = false;
  } finally {
    setTimeout(refresh, REFRESH_MILLISECONDS);
  }
}

refresh();
