// What the list of sites and a site's own view share.

import { pathOf, post } from "./api.js";
import { ask, counted, html, pill, svg } from "./dom.js";
import { credentialFields } from "./login.js";

const STATES = { queued: "Waiting its turn", crawling: "Crawling", auditing: "Auditing", stopping: "Stopping", done: "Done", stopped: "Stopped", failed: "Failed" };

export const isActive = crawl => crawl.phase != null;
export const statePill = crawl => pill(crawl.state, STATES[crawl.phase ?? crawl.state]);
export const nameOf = crawl => crawl.start?.replace(/^https?:\/\//, "").replace(/^([^/]*)\/$/, "$1") ?? crawl.id;
export const hrefOf = (crawl, tab) => `#/site/${encodeURIComponent(crawl.id)}${tab ? `/${tab}` : ""}`;

// What tells two crawls of one address apart.
export function scopeOf({ options }) {
  const words = { replaces: "replaces", hosts: "with", include: "only", exclude: "without", drop_params: "without the parameters" };
  return Object.entries(words).filter(([name]) => options[name]).map(([name, word]) => `${word} ${options[name].replaceAll("\n", ", ")}`).join("; ");
}

// A URL of the site, less what all of them share.
export function shortUrl(crawl, url) {
  const host = nameOf(crawl).split("/")[0];
  const origin = crawl.result?.origin ?? (crawl.start.includes("://") ? new URL(crawl.start).origin : `https://${host}`);
  return url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

export const siteLink = (url, text) =>
  /^https?:\/\//.test(url) ? html("a.url", { href: url, target: "_blank", rel: "noreferrer" }, text) : text;

// Passwords are never stored, so this asks for them where the crawl had any.
export async function withCredentials(crawl, send) {
  if (Object.keys(crawl.needs).length === 0) return send({});
  const { content, read } = credentialFields(crawl);
  const why = html("p.muted", null, "Passwords are never stored, so this crawl needs them again.");
  ask("Log in again", [why, content], "Continue", () => send(read()));
}

// `how` is resume or recrawl. With other patterns or parameters, it becomes another site's crawl.
export const repeat = (crawl, how, changes = {}) =>
  withCredentials(crawl, async credentials => {
    location.hash = hrefOf(await post(pathOf(crawl, `/${how}`), { ...changes, ...credentials }));
  });

export function trendLine(result, width = 84, height = 28) {
  const values = (result?.trend ?? []).map(point => point.error).filter(value => value != null);
  if (values.length < 2) return null;
  const top = Math.max(...values, 1);
  const points = values.map((value, place) => [(place * width) / (values.length - 1), height - (value / top) * height]);
  const label = `Errors in the last ${counted(values.length, "crawl")}: ${values.join(", ")}`;
  return svg("svg", { class: "trend", width, height, role: "img", "aria-label": label }, svg("title", null, label),
    svg("polyline", { points: points.join(" "), fill: "none", stroke: "currentColor", "stroke-width": 2 }),
    points.map(([cx, cy]) => svg("circle", { cx, cy, r: 2.5, fill: "currentColor" })));
}
