// All findings, under their causes: searched, filtered and downloaded.

import { COLUMNS } from "./columns.js";
import { allClear } from "./coverage.js";
import { download } from "./csv.js";
import { badge, byId, fill, growingList, html } from "./dom.js";
import {
  PLACE_PARAMETERS, choiceControl, columnControl, countOf, heldWithin, passing, placeFilters, showChips,
} from "./filters.js";
import { detailOf, findingWithSources, isGone, lineOf } from "./finding.js";
import { searched } from "./search.js";
import { SEVERITIES, causes, findings, goneFindings, occurrences, pageAt, past, rules, urls, withPaths } from "./site.js";
import { FINDING_FILTERS, state, watch } from "./state.js";
import { capitalized, counted, number } from "./text.js";

const CHANGES = { new: "New", open: "Still open", fixed: "Fixed", unseen: "Not checked again" };
const OPEN_UP_TO = 3; // causes; of more, only the first is open
let listedFindings = [];

// They come in the order of their causes. Those that are gone have none, and go by their rules.
export const byCause = some => [...Map.groupBy(some, finding => finding.cause ?? finding.rule).values()];

// What is wrong, where, whom it harms, and what to do.
export function causeHead(some) {
  const [{ severity, rule, cause, change }] = some;
  const title = html("b", {}, rules[rule].title);
  if (!cause) {
    const words = `${number(some.length)} ${CHANGES[change].toLowerCase()}`;
    return [badge(change === "fixed" ? "ok" : "skipped", words), title];
  }
  // The words that follow are about the whole cause, of which a filter may leave only some.
  const share = some.length < cause.findings.length ? `${number(some.length)} of ` : "";
  return [
    badge(severity, share + counted(cause.findings.length, severity)),
    title,
    cause.why && html("span", { class: "why" }, cause.why),
    html("span", { class: "cause" }, withPaths(cause.summary)),
    html("span", { class: "cause muted" }, cause.fix),
  ];
}

// Its findings are drawn when it is opened, since there may be thousands of causes.
function causeDetails(some, isOpen) {
  const details = html("details", {}, html("summary", {}, causeHead(some)));
  function draw() {
    if (details.childElementCount === 1) details.append(...growingList(some, findingWithSources, 5, "found"));
  }
  details.addEventListener("toggle", draw);
  details.open = isOpen;
  if (isOpen) draw();
  return details;
}

function findingFilters() {
  const equal = (name, describe, read = String) => {
    const wanted = state.has(name) && read(state.get(name));
    return state.has(name) && { name, label: describe(wanted), keeps: finding => finding[name] === wanted };
  };
  return [
    equal("severity", severity => `${capitalized(severity)}s`),
    equal("rule", rule => rules[rule]?.title ?? rule),
    equal("change", change => CHANGES[change] ?? change),
    equal("cause", cause => `Cause: ${withPaths(cause?.summary ?? "unknown")}`, place => causes[place]),
  ].filter(Boolean);
}

function showFindings() {
  const [places, kinds] = [placeFilters(), findingFilters()];
  const showsGone = isGone({ change: state.get("change") });
  const [all, matches] = showsGone ? [goneFindings, searched().gone] : [findings, searched().findings];
  listedFindings = heldWithin(passing(matches, kinds), places);
  showChips("finding-chips", byId("findings-heading"), [...places, ...kinds], matches.length - listedFindings.length);
  fill("findings-count", countOf(listedFindings, all, showsGone ? "earlier finding" : "finding"));
  const groups = byCause(listedFindings);
  const render = group => causeDetails(group, group === groups[0] || groups.length <= OPEN_UP_TO);
  const nothing = () => html("p", { class: "muted" }, all.length || showsGone ? "No finding matches." : allClear());
  fill("findings", groups.length ? growingList(groups, render, 15, "causes") : nothing());
}

// A row for each link as it is written.
export function findingsTable(some) {
  const ofPage = COLUMNS.filter(({ key }) => ["segment", "visits"].includes(key));
  const heading = [
    "Severity", "Rule", "Cause", "URL", "Detail", ...(past ? ["Change"] : []), "On page", "Written as", "Link text",
    "Region", "Line", "Suggestion", "Confidence", "Why", ...ofPage.map(({ name }) => name),
  ]; // prettier-ignore
  function rowsFor(finding) {
    const { severity, rule, cause, url, detail, change, sources } = finding;
    const about = [severity, rule, cause?.summary, urls[url], isGone(finding) ? detailOf(finding) : detail];
    if (past) about.push(CHANGES[change].toLowerCase());
    const rowFor = (source, written = {}) => {
      const { href, text, region, suggestion, confidence } = written;
      const page = pageAt[source ?? url];
      const link = [urls[source], href, text, region, lineOf(written, source), suggestion, confidence];
      return [...about, ...link, cause?.why, ...ofPage.map(({ value }) => page && value(page))];
    };
    const rowsOfSource = ([source, ...places]) =>
      places.length ? places.map(place => rowFor(source, occurrences[place])) : [rowFor(source)];
    return sources.length ? sources.flatMap(rowsOfSource) : [rowFor(null)];
  }
  return [heading, ...some.flatMap(rowsFor)];
}

export function startFindings() {
  const all = [...findings, ...goneFindings];
  const control = (name, anything, choices) => choiceControl(name, "findings", `Filter by ${name}`, anything, choices);
  const segment = COLUMNS.find(({ key }) => key === "segment");
  const controls = [
    control("severity", "All severities", SEVERITIES.map(severity => [severity, `${capitalized(severity)}s`])),
    control("rule", "All rules", [...new Set(all.map(({ rule }) => rule))].map(rule => [rule, rules[rule].title])),
    segment && columnControl(segment, "findings", "All segments"),
    past && control("change", "New and open", Object.entries(CHANGES)),
  ].filter(Boolean);
  fill("finding-filters", all.length > 0 && controls.map(({ element }) => element));
  byId("download-findings").hidden = !all.length;
  byId("download-findings").addEventListener("click", () =>
    download("findings", [...findingFilters(), ...placeFilters()], findingsTable(listedFindings)),
  );
  watch([...PLACE_PARAMETERS, ...FINDING_FILTERS], () => {
    for (const { show } of controls) show();
    showFindings();
  });
}
