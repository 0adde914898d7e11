// The selected page: its faults, its facts, its place in the site and its links.

import { COLUMNS } from "./columns.js";
import { badge, byId, fill, growingList, html, mark, muted } from "./dom.js";
import { heldWithin, sectionFilter } from "./filters.js";
import { findingHead, occurrenceList } from "./finding.js";
import { countBySeverity, describeFaults, faultBadge, oneLine, pageLink, urlLink } from "./links.js";
import { clearSelection } from "./map.js";
import { selection } from "./selection.js";
import {
  OUTCOMES, SEVERITIES, crawl, findings, isBroken, isReal, localFindings, pageAt, pages, readable, realPages, referrers,
  rules,
} from "./site.js";
import { figureLink, watch } from "./state.js";
import { counted, decoded, number } from "./text.js";
import { nameOf } from "./titles.js";
import { descendants, labelOf } from "./trees.js";

// These are said in other words, or have a list of their own.
const SAID_OTHERWISE = new Set([
  "url", "title", "kind", "status", "outcome", "reason", "depth", "parent", "inlinks", "references", "links",
  "errors", "warnings", "notices", "visits", "segment",
]); // prettier-ignore

const panelList = (title, items, render) =>
  items.length > 0 && [html("h4", {}, title), growingList(items, render, 8, "rows")];

const withFaults = page => [pageLink(page), faultBadge(countBySeverity(localFindings(page)))];
const urlWithFaults = url => (pageAt[url] ? withFaults(pageAt[url]) : urlLink(url));

function troubleOf(page) {
  const { error, warning } = countBySeverity(page ? localFindings(page) : []);
  return (isBroken(page) ? 1e9 : 0) + error * 1e4 + warning;
}

function worstFirst(items, pageOf = page => page) {
  const rated = items.map(item => [item, troubleOf(pageOf(item))]);
  return rated.sort((a, b) => b[1] - a[1]).map(([item]) => item);
}

function faultyPages(some) {
  const holders = some.filter(troubleOf);
  return panelList(`Pages with faults (${number(holders.length)})`, worstFirst(holders), withFaults);
}

function nothingSelected() {
  const mostLinked = pages.filter(page => page.inlinks).sort((a, b) => b.inlinks - a.inlinks);
  return [
    html("p", { class: "muted" }, "Select a page to see its faults, its facts and its links."),
    faultyPages(realPages),
    panelList("Most linked", mostLinked.slice(0, 8), page => [pageLink(page), muted(counted(page.inlinks, "page"))]),
  ];
}

function faultsOn(page) {
  const describe = finding => {
    const source = finding.sources.find(([url]) => url === page.number);
    return [
      badge(finding.severity, rules[finding.rule].title),
      html("div", { class: "line" }, findingHead(finding).slice(finding.url === page.number ? 1 : 0)),
      source && occurrenceList(source, 1),
    ];
  };
  const sorted = SEVERITIES.flatMap(severity => page.findings.filter(finding => finding.severity === severity));
  const heading = html("h4", {}, describeFaults(countBySeverity(sorted)).join(", "));
  return sorted.length > 0 && [heading, growingList(sorted, describe, 3, "faults")];
}

function reachOf(page) {
  if (page.depth != null) return `${counted(page.depth, "click")} from the start`;
  if (page.kind !== "page") return null;
  return page.inlinks ? "Linked only from pages that the start does not lead to" : "No link leads here";
}

function branchFigures({ address, pages, children }) {
  if (!children.length) return null;
  const inSection = (values, words) => figureLink({ under: address, ...values }, {}, words);
  const counts = countBySeverity(heldWithin(findings, [sectionFilter(address)]));
  const real = { "is.kind": "page", "is.outcome": OUTCOMES.ok };
  return html(
    "span",
    { class: "counts" },
    inSection({ ...(pages.all && real), show: "pages" }, pages.all ? counted(pages.all, "page") : "Its URLs"),
    SEVERITIES.map(each => counts[each] > 0 && inSection({ severity: each, show: "findings" }, counted(counts[each], each))),
  );
}

function factList(facts) {
  const entries = facts.map(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : null));
  return html("dl", {}, entries);
}

const columnFacts = (page, isWanted) =>
  COLUMNS.filter(({ key, value }) => isWanted(key) && ![null, "", "no"].includes(value(page))).map(
    ({ name, cell }) => [name, cell(page)],
  );

function mainFacts(branch, users) {
  const { page } = branch;
  const isLinked = page.kind !== "asset" || page.inlinks > 0;
  return factList([
    ["Outcome", [mark(page.outcome), [OUTCOMES[page.outcome], page.status, page.reason].filter(Boolean).join(" · ")]],
    ...columnFacts(page, key => ["visits", "segment"].includes(key)),
    ["Its section", branchFigures(branch)],
    ["Reached", reachOf(page)],
    ["Inbound", isLinked && `${counted(page.references, "link")} on ${counted(page.inlinks, "page")}`],
    ["Used by", users.length > 0 && counted(users.length, users.every(user => user.kind === "page") ? "page" : "URL")],
  ]);
}

// A folder with no page of its own, or a group such as "Other sites".
function groupDetails(branch) {
  const inside = descendants(branch).map(each => each.page);
  return [
    branch.address !== branch.label && html("p", { class: "url muted" }, oneLine(decoded(branch.address))),
    factList([["It has", branchFigures(branch)]]),
    faultyPages(inside.filter(isReal)),
  ];
}

function clickPath(page) {
  const path = [];
  for (let step = page; step && page.depth != null; step = pageAt[step.parent]) path.push(step);
  return path.length > 1 ? path.reverse() : [];
}

// A folder that does not name its host is read as localhost, where nothing serves it.
const canOpen = url => /^https?:/.test(url) && !(crawl.folder && url.startsWith("http://localhost/"));

function pageDetails({ branch, page, inbound }) {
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
    mainFacts(branch, users),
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
    html("h4", {}, "Details"),
    factList(columnFacts(page, key => !SAID_OTHERWISE.has(key))),
  ];
}

function showPanel() {
  const { address, branch, page, isUnknown } = selection();
  const close = html("button", { "aria-label": "Clear the selection", click: clearSelection }, "×");
  const head = title => html("div", { class: "title" }, html("h3", {}, title), close);
  const unknown = () => html("p", { role: "alert" }, `${readable(address)} is not among the URLs of this crawl.`);
  if (page) fill("panel", head(nameOf(page)), pageDetails(selection()));
  else if (branch) fill("panel", head(labelOf(branch)), groupDetails(branch));
  else fill("panel", isUnknown ? [head("No such page"), unknown()] : nothingSelected());
  byId("panel").classList.toggle("selected", !!address);
  byId("panel").scrollTop = 0;
}

export const startPanel = () => watch(["page", "view"], showPanel);
