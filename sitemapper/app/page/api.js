// Requests to the app. Each failure becomes an Error whose message is for the reader.

const TOKEN_KEY = "sitemapper-token";

// The token leaves the address bar, and so the history and any screenshot. Storage is per port, as cookies are not.
function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) localStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, "", `/${location.hash}`);
    return localStorage.getItem(TOKEN_KEY) ?? "";
  } catch {
    return given ?? "";
  }
}

const token = takeToken();

export const pathOf = (crawl, part = "") => `/crawls/${encodeURIComponent(crawl.id)}${part}`;

async function request(method, path, query, body, signal) {
  const headers = { Authorization: `Bearer ${token}` };
  if (body && !(body instanceof Blob)) [headers["Content-Type"], body] = ["application/json", JSON.stringify(body)];
  const given = Object.entries(query ?? {}).filter(([, value]) => value != null);
  const response = await fetch(`/api${path}?${new URLSearchParams(given)}`, { method, headers, body, signal }).catch(() => {
    throw new Error("The app does not answer. Is `sitemapper serve` still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The app answered with status ${response.status}.`);
}

// A browser opens only six connections to the app, so a view that is left must not go on waiting for its answers.
let waiting = new AbortController();

export function stopWaiting() {
  waiting.abort();
  waiting = new AbortController();
}

export const get = async (path, query, method = "GET") => (await request(method, path, query, null, waiting.signal)).json();
export const post = async (path, body, query) => (await request("POST", path, query, body)).json();
export const remove = path => request("DELETE", path);

export async function download(path, query, prefix) {
  const response = await request("GET", path, query);
  const name = /filename="(.+)"/.exec(response.headers.get("Content-Disposition"))[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: prefix ? `${prefix}-${name}` : name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Calls `show` with each new answer, until `signal` says that the view was left.
export function poll(path, show, signal, trouble) {
  let shown;
  async function ask() {
    try {
      const answer = await (await request("GET", path)).json();
      if (signal.aborted) return;
      trouble(null);
      if (shown !== (shown = JSON.stringify(answer))) show(answer);
    } catch (error) {
      if (!signal.aborted) trouble(error);
    }
    if (!signal.aborted) setTimeout(ask, document.hidden ? 5000 : 700);
  }
  ask();
}
