// All findings, under their causes: searched, filtered and downloaded.

import { allClear } from "./coverage.js";
import { download } from "./csv.js";
import { badge, byId, fill, growingList, html } from "./dom.js";
import { choiceControl, countOf, passing, sectionFilter, showChips } from "./filters.js";
import { findingWithSources, lineOf } from "./finding.js";
import { searched } from "./search.js";
import { SEVERITIES, causes, findings, occurrences, past, rules, urls, withPaths } from "./site.js";
import { FINDING_FILTERS, state, watch } from "./state.js";
import { capitalized, counted } from "./text.js";

const CHANGES = { new: "New", open: "Still open" };
const OPEN_UP_TO = 3; // causes; of more, only the first is open
let listedFindings = [];

// In their order, each with those of these findings that it has.
export function byCause(some) {
  const groups = Map.groupBy(some, finding => finding.cause);
  return causes.filter(cause => groups.has(cause)).map(cause => [cause, groups.get(cause)]);
}

// What is wrong, where, and what to do.
export function causeHead({ severity, rule, summary }, some) {
  return [
    badge(severity, counted(some.length, severity)),
    html("b", {}, rules[rule].title),
    html("span", { class: "cause" }, withPaths(summary)),
    html("span", { class: "cause muted" }, rules[rule].advice),
  ];
}

// Its findings are drawn when it is opened, since there may be thousands of causes.
function causeDetails([cause, some], isOpen) {
  const details = html("details", {}, html("summary", {}, causeHead(cause, some)));
  function draw() {
    if (details.childElementCount === 1) details.append(...growingList(some, findingWithSources, 5, "found"));
  }
  details.addEventListener("toggle", draw);
  details.open = isOpen;
  if (isOpen) draw();
  return details;
}

function findingFilters() {
  const equal = (name, describe, valueOf = finding => finding[name], read = String) => {
    const wanted = state.has(name) && read(state.get(name));
    return state.has(name) && { name, label: describe(wanted), keeps: finding => valueOf(finding) === wanted };
  };
  return [
    sectionFilter(finding => finding.pages),
    equal("severity", severity => `${capitalized(severity)}s`),
    equal("rule", rule => rules[rule]?.title ?? rule),
    equal("change", change => CHANGES[change] ?? change),
    equal(
      "cause",
      cause => `Cause: ${withPaths(cause?.summary ?? "unknown")}`,
      undefined,
      place => causes[place],
    ),
  ].filter(Boolean);
}

function showFindings() {
  const filters = findingFilters();
  listedFindings = passing(searched().findings, filters);
  showChips("finding-chips", byId("findings-heading"), filters, searched().findings.length - listedFindings.length);
  fill("findings-count", countOf(listedFindings, findings, "finding"));
  const groups = byCause(listedFindings);
  const render = group => causeDetails(group, group === groups[0] || groups.length <= OPEN_UP_TO);
  const nothing = () => html("p", { class: "muted" }, findings.length ? "No finding matches." : allClear());
  fill("findings", groups.length ? growingList(groups, render, 15, "causes") : nothing());
}

// A row for each link as it is written.
function rowsFor({ severity, rule, cause, url, detail, change, sources }) {
  const about = [severity, rule, cause.summary, urls[url], detail, ...(past ? [change] : [])];
  const rowFor = (source, written = {}) => {
    const { href, text, region } = written;
    return [...about, urls[source], href, text, region, lineOf(written, source)];
  };
  const rowsOfSource = ([source, ...places]) =>
    places.length ? places.map(place => rowFor(source, occurrences[place])) : [rowFor(source)];
  return sources.length ? sources.flatMap(rowsOfSource) : [rowFor(null)];
}

function downloadFindings() {
  const about = ["Severity", "Rule", "Cause", "URL", "Detail", ...(past ? ["Change"] : [])];
  const heading = [...about, "On page", "Written as", "Link text", "Region", "Line"];
  download("findings", [heading, ...listedFindings.flatMap(rowsFor)]);
}

export function startFindings() {
  const control = (name, anything, choices) => choiceControl(name, "findings", `Filter by ${name}`, anything, choices);
  const controls = [
    control(
      "severity",
      "All severities",
      SEVERITIES.map(severity => [severity, `${capitalized(severity)}s`]),
    ),
    control(
      "rule",
      "All rules",
      [...new Set(findings.map(({ rule }) => rule))].map(rule => [rule, rules[rule].title]),
    ),
    past && control("change", "New and still open", Object.entries(CHANGES)),
  ].filter(Boolean);
  fill("finding-filters", findings.length > 0 && controls.map(({ element }) => element));
  byId("download-findings").hidden = !findings.length;
  byId("download-findings").addEventListener("click", downloadFindings);
  watch(FINDING_FILTERS, () => controls.forEach(({ show }) => show()));
  watch(["q", "under", ...FINDING_FILTERS], showFindings);
}
