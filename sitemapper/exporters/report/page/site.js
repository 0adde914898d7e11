// The crawl, unpacked. In the data a URL is its number in `urls`.

import { byId } from "./dom.js";
import { decoded } from "./text.js";

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const SITE_WIDE_SHARE = 0.9;
const MIN_SITE_WIDE_PAGES = 10;

const data = await unpack();

export const { crawl, urls, rules, causes, findings, occurrences, files, past, risks } = data;
export const SEVERITIES = ["error", "warning", "notice"];
export const OUTCOMES = {
  ok: "OK",
  redirect: "Redirect",
  http_error: "HTTP error",
  failed: "Failed",
  skipped: "Skipped",
};

// Made from one blank, all pages share a layout in memory, which halves the time to open a large report.
const blankPage = Object.fromEntries([...data.fields, "number", "findings", "visits"].map(name => [name, null]));

function pageFrom(row) {
  const page = { ...blankPage };
  data.fields.forEach((name, place) => (page[name] = row[place]));
  return Object.assign(page, { number: page.url, url: urls[page.url], findings: [], visits: data.visits[page.url] ?? null });
}

export const pages = data.rows.splice(0).map(pageFrom);
export const pageAt = new Array(urls.length); // by number, for the URLs that have a record
for (const page of pages) pageAt[page.number] = page;

// What every size and share counts. A dead link's target, a redirect or an image is a URL, but no page of the site.
export const isReal = page => page?.kind === "page" && page.outcome === "ok";
export const isBroken = page => ["http_error", "failed"].includes(page?.outcome);
export const realPages = pages.filter(isReal);

// A fault belongs to the pages that hold it: those with the link, and its own URL where that is what must be edited.
function findHolders(finding) {
  const target = pageAt[finding.url];
  const linking = finding.sources.map(([source]) => pageAt[source]).filter(Boolean);
  finding.isOwn = !!target && (!linking.length || (isReal(target) && !rules[finding.rule].blamesSource));
  finding.holders = finding.isOwn ? [...new Set([target, ...linking])] : linking;
}

// Findings of the crawl before that this one lacks. Their `change` is "fixed" or "unseen".
export const goneFindings = past?.gone ?? [];
goneFindings.forEach(findHolders);

for (const finding of findings) {
  finding.cause = causes[finding.cause];
  (finding.cause.findings ??= []).push(finding);
  findHolders(finding);
  const target = pageAt[finding.url];
  for (const page of finding.holders) page.findings.push(finding);
  if (target && !isReal(target) && !finding.holders.includes(target)) target.findings.push(finding);
}

// What is on nearly every page tells no section from another, so it colours none.
for (const cause of causes) {
  const holders = new Set(cause.findings.flatMap(finding => finding.holders).filter(isReal));
  cause.isSiteWide = holders.size >= Math.max(MIN_SITE_WIDE_PAGES, SITE_WIDE_SHARE * realPages.length);
}

export const localFindings = page => page.findings.filter(finding => !finding.cause.isSiteWide);

// "error", "warning" or nothing. A baseline hides a dead link's finding, but the link is still dead.
export function healthOf(page) {
  if (isBroken(page) || (crawl.baseline && page.links.some(url => isBroken(pageAt[url])))) return "error";
  const local = localFindings(page);
  return ["error", "warning"].find(severity => local.some(finding => finding.severity === severity));
}

export const landing = pages.find(page => page.depth === 0 && page.outcome === "ok") ?? { url: crawl.start };
export const origin = landing.url.split("/", 3).join("/");

// A folder's own name is mostly "html" or "public", which tells the reader nothing.
export const siteLabel = crawl.folder
  ? landing.title || crawl.folder
  : decoded(landing.url).replace(/^https?:\/\/|\/$/g, "");

export const readable = url => decoded(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
export const withPaths = sentence => decoded(sentence.replaceAll(`${origin}/`, "/"));
export const statusOf = page => String(["failed", "skipped"].includes(page.outcome) ? page.reason : page.status);
export const ofSeverity = (some, severity) => some.filter(finding => finding.severity === severity);

// A path does for a URL of the site, with or without escapes.
export const wholeUrl = address => (URL.canParse(address, origin) ? new URL(address, origin).href : address);

export function pageWithUrl(address) {
  const find = url => pages.find(page => page.url === url) ?? pages.find(page => page.aliases.includes(url));
  return find(address) ?? find(wholeUrl(address));
}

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
