// What is printed in place of the map and the lists: the site's sections, and the findings of the whole crawl.

import { withChange } from "./changes.js";
import { siteWideNote } from "./coverage.js";
import { byId, fill, html, muted } from "./dom.js";
import { detailOf, isOnItself, suggestionOf } from "./finding.js";
import { byCause, causeHead } from "./findings.js";
import { partsOf, topOf } from "./overview.js";
import { crawl, findings, occurrences, readable, urls } from "./site.js";
import { capitalized, counted, number } from "./text.js";
import { currentTree, labelOf } from "./trees.js";

const MAX_PRINTED_ROWS = 300;
const MAX_PRINTED_CAUSES = 150;
const MAX_ROWS_OF_CAUSE = { error: 100, warning: 10, notice: 3 };
const MAX_PRINTED_PAGES = 3; // in a row
const MIN_SECTION_SHARE = 0.005; // of the site

function sectionsTable() {
  const top = topOf(currentTree().root);
  const parts = partsOf(top, "pages", Math.max(2, top.pages.all * MIN_SECTION_SHARE));
  if (parts.length < 2) return null;
  const placeIn = part => (part.parent ? top.children.indexOf(part) : top.children.length);
  const cells = (tag, [name, ...figures]) =>
    html(
      "tr",
      {},
      html(tag, {}, name),
      figures.map(figure => html(tag, { class: "number" }, figure)),
    );
  const figuresOf = ({ pages, traffic }) => [pages.all, pages.error, pages.warning, ...(crawl.unit ? [traffic.all] : [])];
  const row = part => cells("td", [labelOf(part), ...figuresOf(part).map(number)]);
  const headings = ["Section", "Pages", "With errors", "With only warnings"];
  if (crawl.unit) headings.push(capitalized(crawl.unit));
  return [
    html("h2", {}, "Sections"),
    html(
      "table",
      {},
      html("thead", {}, cells("th", headings)),
      html("tbody", {}, parts.sort((a, b) => placeIn(a) - placeIn(b)).map(row)),
    ),
    html("p", { class: "muted" }, siteWideNote()),
  ];
}

function firstPages(items, describe) {
  const more = items.length - MAX_PRINTED_PAGES;
  const lines = [...items.slice(0, MAX_PRINTED_PAGES).map(describe), more > 0 && muted(`and ${counted(more, "more page")}`)];
  return lines.map(line => line && html("div", {}, line));
}

function printedSource([source, ...places]) {
  const texts = [...new Set(places.map(place => occurrences[place].text))].filter(Boolean);
  const quoted = texts.slice(0, 2).map(text => ` “${text}”`);
  return [muted("on "), readable(urls[source]), muted(quoted.join(","), texts.length > 2 && ", …")];
}

// Pages with the very same fault share a row.
const rowsOfCause = some => [...Map.groupBy(some, each => (each.sources.length ? each : each.detail)).values()];

function printedRow(alike) {
  const [first] = alike;
  const target = ({ url, change }) => [readable(urls[url]), change === "new" && muted(" (new)")];
  const row = (left, right) => html("tr", {}, html("td", {}, left), html("td", {}, right));
  if (!first.sources.length) return row(firstPages(alike, target), muted(detailOf(first)));
  const written = first.sources[0].slice(1).map(place => occurrences[place]);
  const what = [target(first), " ", muted(detailOf(first)), suggestionOf(written.find(each => each.suggestion) ?? {})];
  return row(what, (!isOnItself(first) || written.some(each => each.text)) && firstPages(first.sources, printedSource));
}

const printable = (rows, share) => rows.slice(0, Math.min(MAX_ROWS_OF_CAUSE[rows[0][0].severity], share));

// The most rows that each cause may have, so that a large one does not crowd out the others.
function shareOfEach(groups) {
  const total = share => groups.reduce((sum, rows) => sum + printable(rows, share).length, 0);
  let share = MAX_ROWS_OF_CAUSE.error;
  while (share > 1 && total(share) > MAX_PRINTED_ROWS) share--;
  return share;
}

function leftOff(count, noun) {
  return count > 0 && html("p", { class: "muted" }, `The report’s file lists ${counted(count, `more ${noun}`)}.`);
}

function printedCause(rows, share) {
  const [some, printed] = [rows.flat(), printable(rows, share)];
  const [{ cause, sources }] = some;
  const isSaidInFull = cause && rows.length === 1 && !sources.length && (some.length === 1 || cause.isSiteWide);
  return [
    html("h3", {}, causeHead(some)),
    !isSaidInFull && html("table", {}, html("tbody", {}, printed.map(printedRow))),
    leftOff(some.length - printed.flat().length, "finding"),
  ];
}

function printedFindings(some, heading) {
  const all = byCause(some);
  if (!all.length) return null;
  const groups = all.slice(0, MAX_PRINTED_CAUSES).map(rowsOfCause);
  const share = shareOfEach(groups);
  return [html("h2", {}, heading), groups.map(rows => printedCause(rows, share)), leftOff(all.length - groups.length, "cause")];
}

function showPaper() {
  const fixed = withChange("fixed");
  fill(
    "paper",
    printedFindings(fixed, `${counted(fixed.length, "finding")} fixed since the crawl before`),
    sectionsTable(),
    printedFindings(findings, `${counted(findings.length, "finding")}, by cause`),
  );
}

export function startPaper() {
  addEventListener("beforeprint", showPaper);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && showPaper());
  byId("print").addEventListener("click", () => print());
}
