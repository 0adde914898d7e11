// What is fixed, new and still open since the crawl before, and the trend over all that the file keeps.

import { download } from "./csv.js";
import { badge, byId, fill, html, muted } from "./dom.js";
import { heldWithin, placeFilters } from "./filters.js";
import { findingHead, isOnItself } from "./finding.js";
import { findingsTable } from "./findings.js";
import { urlLink } from "./links.js";
import { searched } from "./search.js";
import { findings, goneFindings, past, rules } from "./site.js";
import { figureLink } from "./state.js";
import { counted, moment, number } from "./text.js";

const FIRST_FIXED = 5;

export const withChange = change => [...goneFindings, ...findings].filter(finding => finding.change === change);
const changeLink = (change, attributes, ...words) => figureLink({ change, show: "findings" }, attributes, words);

function changeFigures() {
  const figure = (change, words, tone) => {
    const { length } = withChange(change);
    return changeLink(change, { class: length ? tone : null }, html("span", { class: "figure" }, number(length)), words);
  };
  const figures = [figure("fixed", "fixed", "toned ok"), figure("new", "new", "toned error"), figure("open", "still open")];
  return html("p", { class: "tally" }, figures);
}

function firstFixed() {
  const fixed = withChange("fixed");
  function describe(finding) {
    const sources = isOnItself(finding) ? [] : finding.sources;
    const more = sources.length > 1 && muted(`and ${counted(sources.length - 1, "more page")}`);
    const where = sources.length > 0 && [muted("on"), urlLink(sources[0][0]), more];
    return html("li", { class: "line" }, badge("ok", rules[finding.rule].title), findingHead(finding), where);
  }
  const all = fixed.length > FIRST_FIXED && changeLink("fixed", {}, `All ${counted(fixed.length, "fixed finding")}`);
  return fixed.length > 0 && html("div", { class: "gone" }, html("ul", {}, fixed.slice(0, FIRST_FIXED).map(describe)), all);
}

function downloadChanges() {
  const changed = [...searched().gone, ...searched().findings.filter(finding => finding.change === "new")];
  download("changes", placeFilters(), findingsTable(heldWithin(changed, placeFilters())));
}

function trendTable() {
  const measures = { URLs: "urls", Broken: "broken", Errors: "error", Warnings: "warning" };
  const cell = (earlier, key) => {
    if (earlier[key] == null) return html("td", { class: "muted" }, "not judged");
    const most = Math.max(1, ...past.crawls.map(each => each[key] ?? 0));
    const bar = html("i", { class: key, style: `width:${(45 * earlier[key]) / most}%` });
    return html("td", {}, bar, number(earlier[key]));
  };
  const row = earlier =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, moment(earlier.began), earlier.caveat && muted(` (${earlier.caveat})`)),
      Object.values(measures).map(key => cell(earlier, key)),
    );
  const headings = ["Crawl", ...Object.keys(measures)].map(name => html("th", { scope: "col" }, name));
  const parts = [html("thead", {}, html("tr", {}, headings)), html("tbody", {}, past.crawls.map(row))];
  return html("table", { class: "trend", "aria-label": "Trend" }, parts);
}

function hiddenNote({ new: added, open }) {
  const words = `Besides these, the baseline hides ${number(added)} new and ${number(open)} still open.`;
  return added + open > 0 && html("p", { class: "muted" }, `${words} The trend counts them.`);
}

export function showChanges() {
  if (!past) return;
  const unseen = withChange("unseen");
  const previous = past.crawls.at(-2);
  byId("changes-section").hidden = false;
  fill("since", `since the crawl of ${moment(previous.began)}`);
  const lists = [
    hiddenNote(past.hidden),
    previous.caveat && html("p", { class: "muted" }, "That crawl checked less, so some of the new ones may be old."),
    unseen.length > 0 && changeLink("unseen", {}, `${counted(unseen.length, "earlier finding")} that this crawl did not check again`),
  ];
  fill("changes", html("div", {}, changeFigures(), lists), trendTable(), firstFixed());
  byId("download-changes").addEventListener("click", downloadChanges);
}
