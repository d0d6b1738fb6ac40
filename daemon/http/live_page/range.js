// The time that the charts show. It lives in the URL, so that a link leads to the same picture:
// ?from=T&to=T, ?at=T for the ten minutes around T, or ?last=SECONDS to follow the present.

const DEFAULT_SPAN = 600;
const SHORTEST_SPAN = 10;

/** Unix seconds, Grafana's milliseconds, or a date. */
function parseTime(text) {
  if (!text) return NaN;
  if (Number.isNaN(+text)) return Date.parse(text.replace(/ (\d\d:\d\d)$/, "+$1")) / 1000;
  return text > 1e11 ? text / 1000 : +text;
}

/** Without `to`, the range ends at the present. */
export function currentRange() {
  const query = new URLSearchParams(location.search);
  const [from, to, at] = ["from", "to", "at"].map((name) => parseTime(query.get(name)));
  if (from < to) return { span: to - from, to };
  if (from > 0 && !query.has("to")) return { span: DEFAULT_SPAN, to: from + DEFAULT_SPAN };
  if (at > 0) return { span: DEFAULT_SPAN, to: at + DEFAULT_SPAN / 2 };
  const last = +query.get("last");
  return { span: last >= SHORTEST_SPAN && last < 1e9 ? last : DEFAULT_SPAN };
}

export function goTo({ span, to }) {
  const whole = Math.max(Math.round(span), SHORTEST_SPAN);
  const search = to ? `?from=${Math.round(to) - whole}&to=${Math.round(to)}`
                    : whole === DEFAULT_SPAN ? "" : `?last=${whole}`;
  history.pushState(null, "", location.pathname + search);
  dispatchEvent(new PopStateEvent("popstate"));
}
