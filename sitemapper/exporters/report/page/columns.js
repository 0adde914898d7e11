// What can be shown, sorted and filtered about a page. `value` is what is compared and downloaded, `cell` what is shown.

import { urlLink } from "./links.js";
import { OUTCOMES, SEVERITIES, crawl, ofSeverity, pages, readable, statusOf, urls } from "./site.js";
import { capitalized, number } from "./text.js";

function columnOf(type, key, name, value = page => page[key] ?? null, cell = value) {
  return { type, key, name, value, cell };
}

const textColumn = (...parts) => columnOf("text", ...parts);
const choiceColumn = (...parts) => columnOf("choice", ...parts);
const flagColumn = (key, name) => choiceColumn(key, name, page => (page[key] ? "yes" : "no"));

function numberColumn(key, name, value = page => page[key] ?? null) {
  return columnOf("number", key, name, value, page => (value(page) == null ? null : number(value(page))));
}

function urlColumn(key, name, field = key) {
  const cell = page => (page[field] == null ? null : urlLink(page[field]));
  return columnOf("address", key, name, page => urls[page[field]] ?? null, cell);
}

const faultColumn = severity =>
  numberColumn(`${severity}s`, `${capitalized(severity)}s`, page => ofSeverity(page.findings, severity).length);

const extractedColumn = name =>
  textColumn(`extracted.${name}`, name, page => page.extracted?.[name]?.join("\n") ?? null);

const trafficColumn = name => numberColumn(`traffic.${name}`, capitalized(name), page => page.traffic?.[name] ?? null);

// Columns that no page has a value for are left out.
export const COLUMNS = [
  urlColumn("url", "URL", "number"),
  textColumn("title", "Title"),
  choiceColumn("status", "Status", statusOf),
  choiceColumn("outcome", "Outcome", page => OUTCOMES[page.outcome]),
  choiceColumn("reason", "Reason"),
  choiceColumn("kind", "Kind"),
  numberColumn("visits", capitalized(crawl.unit ?? "visits")),
  ...crawl.figures.map(trafficColumn),
  choiceColumn("segment", "Segment"),
  ...SEVERITIES.map(faultColumn),
  numberColumn("depth", "Depth"),
  numberColumn("inlinks", "Inlinks"),
  numberColumn("references", "References"),
  numberColumn("links", "Links", page => page.links.length),
  urlColumn("redirect_to", "Redirects to"),
  urlColumn("up", "Up"),
  urlColumn("parent", "Reached from"),
  numberColumn("link_score", "Link score"),
  choiceColumn("indexability", "Indexability"),
  textColumn("description", "Description"),
  textColumn("h1", "Heading"),
  choiceColumn("lang", "Language"),
  numberColumn("word_count", "Words"),
  urlColumn("canonical", "Canonical"),
  urlColumn("duplicate_of", "Duplicate of"),
  urlColumn("near_duplicate_of", "Nearly the same as"),
  textColumn(
    "aliases",
    "Aliases",
    page => page.aliases.join("\n") || null,
    page => page.aliases.map(readable).join(", "),
  ),
  choiceColumn("content_type", "Type"),
  numberColumn("size", "Bytes"),
  numberColumn("elapsed_ms", "Response (ms)"),
  textColumn("last_modified", "Modified", undefined, page => page.last_modified?.slice(0, 10)),
  flagColumn("noindex", "Noindex"),
  flagColumn("in_sitemap", "In the sitemap"),
  flagColumn("rendered", "Rendered"),
  ...crawl.extracted.map(extractedColumn),
].filter(
  ({ key, value }) =>
    ["url", "title", "depth"].includes(key) || key.includes(".") || pages.some(page => value(page) != null),
);

export const USUAL_COLUMNS = [
  ...["url", "title", "status", "visits", "segment", "errors", "warnings", "depth", "inlinks"],
  ...crawl.extracted.map(name => `extracted.${name}`),
];
