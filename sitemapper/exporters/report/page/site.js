// The crawl, unpacked. In the data a URL is its number in `urls`.

import { byId } from "./dom.js";
import { decoded } from "./text.js";

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const data = await unpack();

export const { crawl, urls, rules, causes, findings, occurrences, files, past } = data;
export const SEVERITIES = ["error", "warning", "notice"];
export const OUTCOMES = {
  ok: "OK",
  redirect: "Redirect",
  http_error: "HTTP error",
  failed: "Failed",
  skipped: "Skipped",
};

// Made from one blank, all pages share a layout in memory, which halves the time to open a large report.
const blankPage = Object.fromEntries([...data.fields, "number", "findings"].map(name => [name, null]));

function pageFrom(row) {
  const page = { ...blankPage };
  data.fields.forEach((name, place) => (page[name] = row[place]));
  return Object.assign(page, { number: page.url, url: urls[page.url], findings: [] });
}

export const pages = data.rows.splice(0).map(pageFrom);
export const pageAt = new Array(urls.length); // by number, for the URLs that have a record
for (const page of pages) pageAt[page.number] = page;

// A finding counts for the pages that refer to its target, and for the target unless only a fragment is wrong.
for (const finding of findings) {
  finding.cause = causes[finding.cause];
  (finding.cause.findings ??= []).push(finding);
  const concerned = new Set([finding.url, ...finding.sources.map(([source]) => source)]);
  finding.pages = [...concerned].map(url => pageAt[url]).filter(Boolean);
  for (const page of finding.pages) page.findings.push(finding);
}

export const landing = pages.find(page => page.depth === 0 && page.outcome === "ok") ?? { url: crawl.start };
export const origin = landing.url.split("/", 3).join("/");

export const readable = url => decoded(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
export const withPaths = sentence => decoded(sentence.replaceAll(`${origin}/`, "/"));
export const statusOf = page => String(["failed", "skipped"].includes(page.outcome) ? page.reason : page.status);
export const isBroken = page => ["http_error", "failed"].includes(page?.outcome);
export const ofSeverity = (some, severity) => some.filter(finding => finding.severity === severity);
export const worstOf = page => SEVERITIES.find(severity => page.findings.some(each => each.severity === severity));

export const pageWithUrl = url =>
  pages.find(page => page.url === url) ?? pages.find(page => page.aliases.includes(url));

const redirectsTo = Map.groupBy(
  pages.filter(page => page.redirect_to != null),
  page => page.redirect_to,
);

// The other pages whose `links` or `assets` lead to it, directly or through redirects, as `inlinks` counts them.
export function referrers(target, field) {
  const ways = new Set([target.number]);
  for (const way of ways) for (const page of redirectsTo.get(way) ?? []) ways.add(page.number);
  return pages.filter(page => page !== target && page[field].some(url => ways.has(url)));
}
