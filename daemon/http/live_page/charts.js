// Draws the history. Each line is the mean of a step, and the shade above it reaches the step's peak.

import { byId, element, update } from "./dom.js";
import { fetchJson } from "./fetch.js";
import { clockTime, dateAndTime, format } from "./formats.js";
import { currentRange, goTo } from "./range.js";

const MOST_STEPS = 600;
const STEPS = [1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600];
const BY = ["socket", "technology", "domain", "cause"];

const besides = (labels) => (labels.technology === "ddr" ? "" : ` ${labels.technology}`);
// For each family, the end of a line's name, or false to leave the line out.
const CHARTS = [
  { id: "memory", title: "Memory bandwidth", unit: "B/s", families: {
    pmu_memory_read_bytes_total: (labels) => `${besides(labels)} read`,
    pmu_memory_written_bytes_total: (labels) => `${besides(labels)} written`,
    pmu_memory_transferred_bytes_total: besides } },
  { id: "power", title: "Power", unit: "W", families: {
    pmu_energy_joules_total: ({ domain }) => domain !== "cores" && ` ${domain}` } },
  { id: "throttled", title: "Throttled", unit: "share", families: {
    pmu_package_throttled_seconds_total: ({ cause }) => ` ${cause}` } },
  { id: "smis", title: "SMIs", unit: "/s", families: { pmu_smis_total: () => "SMIs" } },
  { id: "instructions", title: "Instructions", unit: "/s", families: {
    pmu_cpu_instructions_total: () => "" } },
];

// The library's own legend needs inline styles, which the page's policy forbids.
Dygraph.PLUGINS = Dygraph.PLUGINS.filter((plugin) => plugin !== Dygraph.Plugins.Legend);

let loaded = { search: null, series: new Map() };
let cursor = null;  // The time under the pointer.

function colour(number) {
  return getComputedStyle(document.body).getPropertyValue(`--line${number % 8}`).trim();
}

function linesOf(chart) {
  return [...loaded.series.values()].flatMap(({ name, labels, interval, points }) => {
    const ending = chart.families[name]?.(labels) ?? false;
    const isUnused = labels.technology && labels.technology !== "ddr" &&
                     ![...points.values()].some(([, peak]) => peak > 0);
    if (ending === false || isUnused) return [];
    const place = labels.socket === undefined ? "" : `Socket ${labels.socket}`;
    return [{ title: place + ending, longest: 1.5 * Math.max(interval, loaded.step), points }];
  }).sort((a, b) => a.title.localeCompare(b.title, "en", { numeric: true }));
}

/** To the library, null is a time that belongs to other lines, and NaN is a gap. */
function rowsOf(lines) {
  const rows = new Map();
  const put = (time, column, cell) => {
    if (!rows.has(time)) rows.set(time, [new Date(time * 1000), ...lines.map(() => null)]);
    rows.get(time)[1 + column] = cell;
  };
  lines.forEach(({ points, longest }, column) => {
    let before;
    for (const [time, [mean, peak]] of [...points].sort(([a], [b]) => a - b)) {
      if (time - before > longest) put(before + 0.001, column, [NaN, NaN, NaN]);
      put(time, column, mean === null ? [NaN, NaN, NaN] : [mean, mean, peak]);
      before = time;
    }
  });
  return [...rows.values()].sort(([a], [b]) => a - b);
}

/** Each line's value under the pointer, or else its peak. */
function drawLegend(chart) {
  const entries = chart.lines.map(({ title, points }, number) => {
    const [time, [, peak] = []] = cursor !== null ? [cursor, points.get(cursor)]
      : [...points].reduce((best, point) => (point[1][1] > (best[1][1] ?? -1) ? point : best));
    const value = Number.isFinite(peak) ? format(peak, chart.unit) : "not measured";
    const when = cursor === null && peak > 0 && element("span", "note", ` ${clockTime(time)}`);
    return element("span", { class: `key line${number % 8}`, "data-line": title, "data-time": time },
                   `${title} `, element("b", "", value), when);
  });
  update(chart.legend, element("span", "note", cursor === null ? "Highest, and when" : `At ${clockTime(cursor)}`), entries);
}

function makeChart(chart) {
  const plot = element("div", "plot");
  chart.legend = element("p", "legend");
  chart.box.append(element("h3", "", chart.title), plot, chart.legend);
  const point = (time) => {
    cursor = time;
    for (const each of CHARTS.filter(({ graph }) => graph)) drawLegend(each);
  };
  chart.graph = new Dygraph(plot, [[new Date(), [0, 0, 0]]], {
    labels: ["time", "0"], customBars: true, fillAlpha: 0.3, includeZero: true,
    connectSeparatedPoints: true, drawGapEdgePoints: true, strokeWidth: 1.25, highlightCircleSize: 2,
    axisLabelFontSize: 11,
    axes: { x: { pixelsPerLabel: 80 },
            y: { axisLabelWidth: 62, pixelsPerLabel: 34,
                 axisLabelFormatter: (value) => (value ? format(value, chart.unit).replace(/\.0+ /, " ") : "") } },
    // Touch is left to the browser, so that a finger on a chart still scrolls the page.
    interactionModel: { mousedown: Dygraph.defaultInteractionModel.mousedown,
                        willDestroyContextMyself: true },
    zoomCallback: (from, to) => goTo({ span: (to - from) / 1000, to: to / 1000 }),
    highlightCallback: (event, time) => point(time / 1000),
    unhighlightCallback: () => point(null),
  });
}

export function drawCharts() {
  const { from, to, step } = loaded;
  if (!to) return;
  for (const chart of CHARTS) {
    chart.box ??= byId("charts").appendChild(element("div", { id: `chart-${chart.id}` }));
    chart.lines = linesOf(chart);
    chart.box.hidden = chart.lines.length === 0;
    if (chart.box.hidden) continue;
    if (!chart.graph) makeChart(chart);
    const grid = getComputedStyle(document.body).getPropertyValue("--line");
    chart.graph.updateOptions({
      file: rowsOf(chart.lines), labels: ["time", ...chart.lines.keys()].map(String),
      colors: chart.lines.map((line, number) => colour(number)), dateWindow: [from * 1000, to * 1000],
      valueRange: [null, null], gridLineColor: grid, axisLineColor: grid });
    drawLegend(chart);
  }
  for (const { graph, box } of CHARTS) if (!box.hidden) graph.resize();
  const how = loaded.series.size === 0 ? "The history has nothing of this time."
    : `${step > 1 ? `Lines are means of ${step} s, and shades reach the peaks. ` : ""}Drag to zoom.`;
  update(byId("shown"), `${dateAndTime(from)} to ${dateAndTime(to)}. ${how}`);
}

function query(from, to, step) {
  const names = CHARTS.flatMap(({ families }) => Object.keys(families));
  return `history?${new URLSearchParams([
    ["format", "columns"], ["from", from], ...(to ? [["to", to]] : []), ...(step ? [["step", step]] : []),
    ...names.map((name) => ["name[]", name]), ...BY.map((label) => ["by[]", label])])}`;
}

/** The browser's clock may be wrong, so the present is the daemon's. */
async function daemonsTime() {
  return (await fetchJson("history?format=columns&name[]=none")).to;
}

/** Fetches what the range still lacks. */
export async function refreshCharts() {
  const { search } = location;
  const range = currentRange();
  const isNew = search !== loaded.search;
  if (!isNew && range.to && range.to < loaded.now - 2) return;
  const now = await daemonsTime();
  const to = range.to ?? now;
  const from = Math.max(to - range.span, 0);
  const step = range.span <= 120 ? 0
    : STEPS.find((each) => range.span / each <= MOST_STEPS) ?? Math.ceil(range.span / MOST_STEPS);
  // The last step was incomplete, so it is fetched again, from its start.
  const isAnew = isNew || now < loaded.now;
  const since = isAnew ? from : Math.floor((loaded.now - 3) / (step || 1)) * (step || 1) + 0.001;
  const answer = await fetchJson(query(Math.min(Math.max(since, from), to), to, step));
  if (search !== location.search) return;

  const series = isAnew ? new Map() : loaded.series;
  for (const { points, ...each } of answer.series) {
    const key = JSON.stringify([each.name, each.labels]);
    if (!series.has(key)) series.set(key, { ...each, points: new Map() });
    for (const [time, mean, peak] of points) {
      series.get(key).points.set(step > 1 ? Math.ceil(time / step) * step : time, [mean, peak]);
    }
  }
  for (const [key, { points }] of series) {
    for (const time of points.keys()) if (time < from) points.delete(time);
    if (points.size === 0) series.delete(key);
  }
  loaded = { search, series, from, to, step, now };
  drawCharts();
}

export function setUpControls() {
  const middle = () => (loaded.from + loaded.to) / 2;
  const moveTo = (span, to) => goTo(to >= loaded.now ? { span } : { span, to });
  for (const button of byId("spans").children) {
    const span = +button.value;
    button.onclick = () => moveTo(span, currentRange().to ? middle() + span / 2 : Infinity);
  }
  byId("earlier").onclick = () => goTo({ span: currentRange().span, to: middle() });
  byId("later").onclick = () => moveTo(currentRange().span, middle() + currentRange().span);
  byId("now").onclick = () => goTo({ span: currentRange().span });
  byId("range").onsubmit = (event) => {
    event.preventDefault();
    const { span } = currentRange();
    goTo({ span, to: new Date(byId("moment").value) / 1000 + span / 2 });
  };
  matchMedia("(prefers-color-scheme: dark)").onchange = drawCharts;
}
