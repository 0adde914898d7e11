// Links to pages, and the badges that count their faults.

import { badge, html, mark } from "./dom.js";
import { SEVERITIES, healthOf, ofSeverity, pageAt, readable, urls } from "./site.js";
import { link } from "./state.js";
import { counted, number } from "./text.js";

export const placeOf = page => ({ page: page.url, show: "map" });

// A page that answers is still not green while it holds errors or warnings.
export function pageMark(page) {
  const health = page.outcome === "ok" && healthOf(page);
  return health ? mark("faulty", health) : mark(page.outcome);
}

// On one line. Where it is too long its beginning is cut, since URLs differ at their ends.
export const oneLine = url => html("span", { class: "tail", dir: "rtl" }, html("bdi", { dir: "ltr" }, url));

export const cuttable = label => (/^(\/|https?:)\S*$/.test(label) ? oneLine(label) : label);

export function pageLink(page) {
  return link(placeOf(page), { class: "url", title: page.url }, pageMark(page), oneLine(readable(page.url)));
}

export function urlLink(urlNumber) {
  if (pageAt[urlNumber]) return pageLink(pageAt[urlNumber]);
  return html("span", { class: "url", title: urls[urlNumber] }, oneLine(readable(urls[urlNumber])));
}

export const countBySeverity = some =>
  Object.fromEntries(SEVERITIES.map(severity => [severity, ofSeverity(some, severity).length]));

export const describeFaults = counts =>
  SEVERITIES.filter(severity => counts[severity]).map(severity => counted(counts[severity], severity));

// Errors, or else warnings. Notices would put a badge on nearly everything.
export function faultBadge(counts) {
  const severity = ["error", "warning"].find(each => counts[each]);
  if (!severity) return null;
  const element = badge(severity, number(counts[severity]));
  element.title = describeFaults(counts).join(", ");
  return element;
}
