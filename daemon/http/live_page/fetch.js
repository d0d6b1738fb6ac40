// Asks the daemon. A failure is thrown as a sentence for the reader.

const PATIENCE_MILLISECONDS = 15000;
const SIGN_IN = "Something else answers in the exporter's place, such as a proxy's sign-in page. " +
                "Reload this page.";

export async function fetchJson(route) {
  const url = new URL(route, location.href);
  url.username = url.password = "";  // fetch refuses them; the browser sends them by itself.
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  let response, text;
  try {
    response = await fetch(url, { cache: "no-store", redirect: "manual", signal });
    text = await response.text();
  } catch {
    throw new Error("The exporter does not answer.");
  }
  const type = response.headers.get("Content-Type") ?? "";
  if (response.status === 401) {
    throw new Error("The exporter asks for a user name and password. Reload this page to give them.");
  }
  if (response.ok && type.startsWith("application/json")) return JSON.parse(text);
  if (response.status >= 400 && type.startsWith("text/plain")) throw new Error(text.slice(0, 300));
  if (response.status >= 500) throw new Error("The exporter does not answer the proxy before it.");
  throw new Error(SIGN_IN);
}
