// The selected page: its faults, its facts, its place in the site and its links.

import { COLUMNS } from "./columns.js";
import { badge, byId, fill, growingList, html, mark, muted } from "./dom.js";
import { findingHead, occurrenceList } from "./finding.js";
import { countBySeverity, describeFaults, faultBadge, oneLine, pageLink, urlLink } from "./links.js";
import { clearSelection } from "./map.js";
import { selection } from "./selection.js";
import { OUTCOMES, SEVERITIES, crawl, isBroken, pageAt, pages, readable, referrers, rules } from "./site.js";
import { figureLink, watch } from "./state.js";
import { counted, decoded, number } from "./text.js";
import { nameOf } from "./titles.js";
import { treeFor } from "./trees.js";

// These are said in other words, or have a list of their own.
const SAID_OTHERWISE = new Set([
  "url", "title", "kind", "status", "outcome", "reason", "depth", "parent", "inlinks", "references", "links",
  "errors", "warnings", "notices",
]); // prettier-ignore

const panelList = (title, items, render) =>
  items.length > 0 && [html("h4", {}, title), growingList(items, render, 8, "rows")];

const withFaults = page => [pageLink(page), faultBadge(countBySeverity(page.findings))];
const urlWithFaults = url => (pageAt[url] ? withFaults(pageAt[url]) : urlLink(url));

function troubleOf(page) {
  const { error, warning } = countBySeverity(page?.findings ?? []);
  return (isBroken(page) ? 1e9 : 0) + error * 1e4 + warning;
}

function worstFirst(items, pageOf = page => page) {
  const rated = items.map(item => [item, troubleOf(pageOf(item))]);
  return rated.sort((a, b) => b[1] - a[1]).map(([item]) => item);
}

function nothingSelected() {
  const holders = pages.filter(page => page.outcome === "ok" && page.findings.length && troubleOf(page));
  const mostLinked = pages.filter(page => page.inlinks).sort((a, b) => b.inlinks - a.inlinks);
  return [
    html("p", { class: "muted" }, "Select a page to see its faults, its facts and its links."),
    panelList(`Pages with faults (${number(holders.length)})`, worstFirst(holders), withFaults),
    panelList("Most linked", mostLinked.slice(0, 8), page => [pageLink(page), muted(counted(page.inlinks, "page"))]),
  ];
}

function faultsOn(page) {
  const describe = finding => {
    const source = finding.sources.find(([url]) => url === page.number);
    return [
      badge(finding.severity, rules[finding.rule].title),
      html("div", { class: "line" }, findingHead(finding).slice(finding.url === page.number ? 1 : 0)),
      source && occurrenceList(source),
    ];
  };
  const sorted = SEVERITIES.flatMap(severity => page.findings.filter(finding => finding.severity === severity));
  const heading = html("h4", {}, describeFaults(countBySeverity(sorted)).join(", "));
  return sorted.length > 0 && [heading, growingList(sorted, describe, 4, "faults")];
}

function reachOf(page) {
  if (page.depth != null) return `${counted(page.depth, "click")} from the start`;
  if (page.kind !== "page") return null;
  return page.inlinks ? "Linked only from pages that the start does not lead to" : "No link leads here";
}

function branchFigures(page) {
  const { size, faults } = treeFor("outline").branches.get(page);
  const figure = (show, words) => figureLink({ under: page.url, show }, {}, words);
  const summary = describeFaults(faults).join(", ");
  return size > 1 && [figure("pages", counted(size, "URL")), summary && [" with ", figure("findings", summary)]];
}

function factsOf(page, users) {
  const isLinked = page.kind !== "asset" || page.inlinks > 0;
  const facts = [
    ["Outcome", [mark(page.outcome), [OUTCOMES[page.outcome], page.status, page.reason].filter(Boolean).join(" · ")]],
    ["Its section", branchFigures(page)],
    ["Reached", reachOf(page)],
    ["Inbound", isLinked && `${counted(page.references, "link")} on ${counted(page.inlinks, "page")}`],
    ["Used by", users.length > 0 && counted(users.length, users.every(user => user.kind === "page") ? "page" : "URL")],
    ...COLUMNS.filter(({ key, value }) => !SAID_OTHERWISE.has(key) && ![null, "", "no"].includes(value(page))).map(
      ({ name, cell }) => [name, cell(page)],
    ),
  ];
  return html(
    "dl",
    {},
    facts.map(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : null)),
  );
}

function clickPath(page) {
  const path = [];
  for (let step = page; step && page.depth != null; step = pageAt[step.parent]) path.push(step);
  return path.length > 1 ? path.reverse() : [];
}

// A folder that does not name its host is read as localhost, where nothing serves it.
const canOpen = url => /^https?:/.test(url) && !(crawl.folder && url.startsWith("http://localhost/"));

function pageDetails({ page, inbound }) {
  const users = referrers(page, "assets");
  const counting = (title, items, render) => panelList(`${title} (${number(items.length)})`, items, render);
  const outside = {
    class: "url",
    href: canOpen(page.url) ? page.url : null,
    target: "_blank",
    rel: "noreferrer",
  };
  return [
    html("a", outside, oneLine(decoded(page.url))),
    faultsOn(page),
    factsOf(page, users),
    panelList("Shortest way from the start", clickPath(page), pageLink),
    counting("Used by", users, withFaults),
    counting("Links in", worstFirst(inbound), withFaults),
    counting(
      "Links out",
      worstFirst(page.links, url => pageAt[url]),
      urlWithFaults,
    ),
    counting(
      "Images, styles and scripts",
      worstFirst(page.assets, url => pageAt[url]),
      urlWithFaults,
    ),
  ];
}

function showPanel() {
  const { url, page, isUnknown } = selection();
  const close = html("button", { "aria-label": "Clear the selection", click: clearSelection }, "×");
  const head = title => html("div", { class: "title" }, html("h3", {}, title), close);
  const unknown = () => html("p", { role: "alert" }, `${readable(url)} is not among the URLs of this crawl.`);
  if (page) fill("panel", head(nameOf(page)), pageDetails(selection()));
  else fill("panel", isUnknown ? [head("No such page"), unknown()] : nothingSelected());
  byId("panel").classList.toggle("selected", !!url);
  byId("panel").scrollTop = 0;
}

export const startPanel = () => watch(["page"], showPanel);
