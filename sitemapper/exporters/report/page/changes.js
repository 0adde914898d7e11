// What is fixed, new and still open since the crawl before, and the trend over all that the file keeps.

import { badge, byId, fill, growingList, html, muted } from "./dom.js";
import { findingHead } from "./finding.js";
import { findings, past, rules } from "./site.js";
import { figureLink } from "./state.js";
import { counted, moment, number } from "./text.js";

function changeFigures() {
  const face = (count, words) => [html("span", { class: "figure" }, number(count)), words];
  const figure = (change, words, tone) => {
    const { length } = findings.filter(finding => finding.change === change);
    return figureLink({ change, show: "findings" }, { class: length ? tone : null }, face(length, words));
  };
  const fixed = html("span", { class: past.fixed.length ? "toned ok" : null }, face(past.fixed.length, "fixed"));
  return html("p", { class: "tally" }, fixed, figure("new", "new", "toned error"), figure("open", "still open", null));
}

function goneList(title, gone) {
  const describe = finding => [badge("skipped", rules[finding.rule].title), findingHead(finding)];
  return gone.length > 0 && html("details", {}, html("summary", {}, title), growingList(gone, describe, 10, "gone"));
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
  const { fixed, unseen } = past;
  const previous = past.crawls.at(-2);
  byId("changes-section").hidden = false;
  fill("since", `since the crawl of ${moment(previous.began)}`);
  const lists = [
    hiddenNote(past.hidden),
    previous.caveat && html("p", { class: "muted" }, "That crawl checked less, so some of the new ones may be old."),
    goneList(`The ${counted(fixed.length, "fixed finding")}`, fixed),
    goneList(`${counted(unseen.length, "earlier finding")} that this crawl did not check again`, unseen),
  ];
  fill("changes", html("div", {}, changeFigures(), lists), trendTable());
}
