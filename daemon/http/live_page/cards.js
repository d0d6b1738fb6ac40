// Draws the figures of the moment, as the daemon has worked them out.

import { element } from "./dom.js";
import { format } from "./formats.js";

const TILES = ["ipc", "clock", "latency", "packageWatts", "dramWatts", "celsius", "throttled-power",
               "throttled-thermal", "throttled-prochot", "ioRead", "ioWritten", "flops"];
const SLOTS = ["retiring", "bad_speculation", "frontend_bound", "backend_bound", "smt_contention"];
const MOST_ROWS = 10;

// The causes of what the page shows as not measured, each with the titles that it holds for.
let lacks = new Map();

const find = (place, id) => place.figures.find((figure) => figure.id === id);

function shown(figure, title = figure.title) {
  const attributes = { "data-figure": figure.id };
  if (figure.value !== null) {
    const estimate = figure.coverage < 1 &&
      `An estimate: ${figure.collector} counts ${format(figure.coverage, "share")} of the time`;
    return element("span", { ...attributes, title: estimate },
                   `${estimate ? "≈ " : ""}${format(figure.value, figure.unit)}`);
  }
  if (!figure.cause) return element("span", { ...attributes, class: "absent" }, "…");
  const key = `${figure.collector} ${figure.cause}`;
  if (!lacks.has(key)) lacks.set(key, { ...figure, id: `why-${lacks.size}`, titles: new Set() });
  lacks.get(key).titles.add(title);
  return element("a", { ...attributes, class: "absent", href: `#${lacks.get(key).id}`, title: figure.cause },
                 "not measured");
}

/** Shares of a whole, side by side. Without all of them there is no bar. */
function bar(...shares) {
  if (!shares.every(Number.isFinite)) return "";
  return element("div", "bar", shares.map((share, number) => {
    const part = element("span", `line${number}`);
    part.style.width = `${100 * share}%`;
    return part;
  }));
}

const source = ({ collector, coverage }) =>
  element("span", "source", coverage < 1 ? `${collector}, ${format(coverage, "share")} coverage` : collector);
const heading = (title, figure) => element("h3", "", `${title} `, source(figure));
const key = (figure, number) => element("span", `key line${number}`, `${figure.title} `, shown(figure));

function memoryPart(socket) {
  const [total, share, peak, read, written] =
    ["memory", "share", "peak", "read", "written"].map((id) => find(socket, id));
  const parts = read?.value !== null && read ? [read, written] : [total];
  const others = socket.figures.filter(({ id }) => /-(read|written)$/.test(id));
  return [
    heading(total.title, total),
    element("div", "spread", element("span", "large", shown(total)),
            total.value !== null && element("span", "", share.value !== null && [shown(share), " of "] || "Peak ",
                                            shown(peak))),
    element("div", "large-bar", share.value !== null && bar(...parts.map(({ value }) => value / peak.value))),
    element("p", "line", parts.length > 1 && parts.map(key)),
    element("p", "note", others.map((other) => element("span", "gap", `${other.title} `, shown(other)))),
  ];
}

function topDownPart(socket) {
  const slots = SLOTS.map((id) => find(socket, id)).filter(Boolean);
  const isWhole = slots.every(({ value }) => value !== null);
  return [heading("Where the pipeline's slots go", slots[0]),
          element("div", "", isWhole && bar(...slots.map(({ value }) => value))),
          element("p", "line", isWhole ? slots.map(key)
                                       : shown(slots.find(({ value }) => value === null), "Top-down"))];
}

function linkLine(link) {
  const [sent, busy] = [find(link, "sent"), find(link, "busy")];
  return element(
    "div", { class: "line", "data-place": `link ${link.socket} ${link.name}` },
    element("div", "spread", link.title,
            element("span", "", shown(sent, "Links"), busy?.value != null && [", ", shown(busy), " busy"])),
    bar(busy?.value ?? NaN));
}

function socketCard(socket, links) {
  const tile = (figure) => element(
    "div", "", element("dt", "", figure.title), element("dd", "", shown(figure), " ", source(figure)));
  const [counted, cpus, sent] = ["counted", "cpus", "sent"].map((id) => find(socket, id));
  return element(
    "section", { class: "card", "data-place": `socket ${socket.name}` },
    element("div", "spread", element("h2", "", socket.title),
            element("span", "note", `${counted.value} of ${cpus.value ?? 0} CPUs counted`)),
    memoryPart(socket),
    element("dl", "", TILES.map((id) => find(socket, id)).filter(Boolean).map(tile)),
    topDownPart(socket),
    links && [heading(sent.title, sent), ...(links.length ? links.map(linkLine) : [shown(sent)])]);
}

function tableCard(id, title, places, ids) {
  if (places.length === 0) return "";
  const row = (place) => element(
    "tr", { "data-place": `${place.kind} ${place.socket} ${place.name}` },
    element("td", "", place.title, place.socket && element("span", "note", ` on socket ${place.socket}`)),
    ids.map((each) => element("td", "", shown(find(place, each)))));
  return element(
    "section", { id, class: "card" }, element("h2", "", `${title} `, source(places[0].figures[0])),
    element("table", "ranking",
            element("tr", "", element("th", ""), ids.map((each) => element("th", "", find(places[0], each).title))),
            places.slice(0, MOST_ROWS).map(row)));
}

function devicePart(device) {
  const [input, output, busy] = ["input", "output", "busy"].map((id) => find(device, id));
  return element(
    "div", { class: "line", "data-place": `accelerator ${device.name}` },
    element("h3", "", device.title, device.socket && ` on socket ${device.socket}`),
    element("p", "", shown(input, "Accelerators"), " in, ", shown(output, "Accelerators"), " out"),
    busy && [element("p", "", `${busy.title} `, shown(busy)), bar(busy.value)]);
}

function lacksCard() {
  const row = ({ id, titles, collector, cause, fix }) => element(
    "tr", { id }, [[...titles].join(", "), collector, cause, fix].map((text) => element("td", "", text)));
  return lacks.size > 0 && element(
    "section", { id: "lacks", class: "card" }, element("h2", "", "What is not measured"),
    element("table", "reasons",
            element("thead", "", element("tr", "", ["Figure", "Collector", "Cause", "Fix"].map(
              (title) => element("th", "", title)))),
            element("tbody", "", [...lacks.values()].map(row))));
}

export function cards({ places }) {
  lacks = new Map();
  const ofKind = (kind) => places.filter((place) => place.kind === kind);
  const linksOf = ({ name }) => ofKind("socket").length > 1 && ofKind("link").filter(({ socket }) => socket === name);
  const smis = find(ofKind("machine")[0], "smis");
  const accelerators = ofKind("accelerator");
  return [
    element("div", { id: "sockets" }, ofKind("socket").map((socket) => socketCard(socket, linksOf(socket)))),
    element("p", { id: "smis", class: "card", "data-place": "machine" },
            "Stops by firmware (SMIs): ", shown(smis), " ", source(smis)),
    element("div", { id: "rankings" },
            tableCard("workloads", "Busiest workloads", ofKind("workload"), ["cpus", "ipc", "misses"]),
            tableCard("ports", "Busiest PCIe devices", ofKind("port"), ["written"])),
    accelerators.length > 0 && element(
      "section", { id: "accelerators", class: "card" },
      element("h2", "", "Accelerators ", source(accelerators[0].figures[0])),
      element("div", { id: "devices" }, accelerators.map(devicePart))),
    lacksCard(),
  ];
}

export function collectorRows({ collectors, metrics_link: link }, isStale) {
  return collectors.map(({ name, state, coverage, cause, fix }) => element(
    "tr", state,
    element("td", "", element("a", { href: `${link}?collect%5B%5D=${encodeURIComponent(name)}` }, name)),
    element("td", "", state, element("span", "note", isStale && " (last known)")),
    element("td", "", cause ?? (coverage < 1 && `It counts ${format(coverage, "share")} of the time, ` +
                                                "so its figures are estimates.")),
    element("td", "", fix)));
}
