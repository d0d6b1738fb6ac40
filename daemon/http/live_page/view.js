// Keeps the page up to date, and says so when it is not.

import { cards, collectorRows } from "./cards.js";
import { refreshCharts, setUpControls } from "./charts.js";
import { byId, element, update } from "./dom.js";
import { fetchJson } from "./fetch.js";
import { clockTime } from "./formats.js";

const REFRESH_MILLISECONDS = 2000;
// The daemon gives a collector one second, so an answer that takes longer than this is overdue.
const OVERDUE_MILLISECONDS = 1500;

let latest = null;  // The last overview, with the time of its arrival.

function draw(fault) {
  document.body.classList.toggle("stale", Boolean(fault));
  const since = latest ? ` The figures and states are the last known, from ${clockTime(latest.time)}.` : "";
  update(byId("fault"), fault && `${fault}${since} Trying again.`);
  byId("fault").hidden = !fault;
  if (!latest) return;
  update(byId("collectors"), collectorRows(latest, Boolean(fault)));
  update(byId("window"), fault ? `Stale: last known at ${clockTime(latest.time)}.`
    : latest.seconds > 0 ? `Now: averages over the last ${Math.round(latest.seconds)} s.` : "Measuring…");
  if (fault) return;
  update(byId("processor"), latest.processor);
  update(byId("notices"), latest.notices.map((text) => element("p", "notice", text)));
  update(byId("now-figures"), cards(latest));
  byId("metrics").setAttribute("href", latest.metrics_link);
}

async function refreshFigures() {
  const overdue = setTimeout(
    () => document.body.classList.contains("stale") || draw("The exporter is not answering."),
    OVERDUE_MILLISECONDS);
  let fault = "";
  try {
    latest = { ...await fetchJson("-/figures"), time: Date.now() / 1000 };
  } catch (error) {
    fault = error.message;
  }
  clearTimeout(overdue);
  draw(fault);
}

async function refreshHistory() {
  try {
    await refreshCharts();
  } catch (error) {
    if (!document.body.classList.contains("stale")) update(byId("shown"), error.message);
  }
}

/** The first figures need two readings, so the second comes soon. */
async function repeat(job, pause = REFRESH_MILLISECONDS / 2) {
  if (!document.hidden) await job();
  setTimeout(repeat, pause, job, REFRESH_MILLISECONDS);
}

update(byId("host"), location.hostname);
document.title = `${location.hostname} · pmu-exporter`;
for (const blank of [...byId("collectors").childNodes].filter((node) => node instanceof Text)) blank.remove();
setUpControls();
addEventListener("popstate", refreshHistory);
// Nothing is fetched for a hidden tab, so what it has is old when it is shown again.
document.onvisibilitychange = () => document.hidden || document.body.classList.add("stale");
repeat(refreshFigures);
repeat(refreshHistory);
