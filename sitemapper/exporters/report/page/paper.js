// What is printed in place of the map and the lists: the site's sections, and the findings of the whole crawl.

import { byId, fill, html, muted } from "./dom.js";
import { isOnItself } from "./finding.js";
import { byCause, causeHead } from "./findings.js";
import { partsOf, topOf } from "./overview.js";
import { findings, readable, urls, withPaths } from "./site.js";
import { counted, number } from "./text.js";
import { currentView, labelOf, treeFor } from "./trees.js";

const MOST_PRINTED = 400; // findings
const MOST_PRINTED_CAUSES = 150;
const MOST_PRINTED_NOTICES = 3; // of one cause
const MOST_PRINTED_SOURCES = 3;
const SMALLEST_SHARE = 0.005; // of the site

function sectionsTable() {
  const top = topOf(treeFor(currentView()).root);
  const parts = partsOf(top, Math.max(2, top.size * SMALLEST_SHARE));
  if (parts.length < 2) return null;
  const placeIn = part => (part.parent ? top.children.indexOf(part) : top.children.length);
  const cells = (tag, [name, ...figures]) =>
    html(
      "tr",
      {},
      html(tag, {}, name),
      figures.map(figure => html(tag, { class: "number" }, figure)),
    );
  const row = part => cells("td", [labelOf(part), ...[part.size, part.ailing.error, part.ailing.warning].map(number)]);
  return [
    html("h2", {}, "Sections"),
    html(
      "table",
      {},
      html("thead", {}, cells("th", ["Section", "Pages", "Broken or with errors", "With only warnings"])),
      html("tbody", {}, parts.sort((a, b) => placeIn(a) - placeIn(b)).map(row)),
    ),
  ];
}

function printedFinding(finding) {
  const { url, detail, change } = finding;
  const sources = isOnItself(finding) ? [] : finding.sources;
  const named = sources.slice(0, MOST_PRINTED_SOURCES).map(([source]) => readable(urls[source]));
  const more = sources.length - named.length;
  const where = named.length > 0 && `on ${named.join(", ")}${more ? ` and ${counted(more, "more page")}` : ""}`;
  const what = [readable(urls[url]), " ", muted(withPaths(detail), change === "new" && " (new)")];
  return html("tr", {}, html("td", {}, what), html("td", { class: "muted" }, where));
}

const printable = ({ severity }, some, share) => some.slice(0, severity === "notice" ? MOST_PRINTED_NOTICES : share);

// The most that each cause may list, so that a large one does not crowd out the others.
function shareOfEach(groups) {
  const total = share => groups.reduce((sum, [cause, some]) => sum + printable(cause, some, share).length, 0);
  let share = MOST_PRINTED;
  while (share > 1 && total(share) > MOST_PRINTED) share--;
  return share;
}

function leftOff(count, noun) {
  return count > 0 && html("p", { class: "muted" }, `The report’s file lists ${counted(count, `more ${noun}`)}.`);
}

function printedCause(cause, some, share) {
  const printed = printable(cause, some, share);
  const isSaidInFull = some.length === 1 && !some[0].sources.length;
  return [
    html("h3", {}, causeHead(cause, some)),
    !isSaidInFull && html("table", {}, html("tbody", {}, printed.map(printedFinding))),
    leftOff(some.length - printed.length, "finding"),
  ];
}

function printedFindings() {
  const all = byCause(findings);
  if (!all.length) return null;
  const groups = all.slice(0, MOST_PRINTED_CAUSES);
  const share = shareOfEach(groups);
  return [
    html("h2", {}, `${counted(findings.length, "finding")}, by cause`),
    groups.map(([cause, some]) => printedCause(cause, some, share)),
    leftOff(all.length - groups.length, "cause"),
  ];
}

export function startPaper() {
  const showPaper = () => fill("paper", sectionsTable(), printedFindings());
  addEventListener("beforeprint", showPaper);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && showPaper());
  byId("print").addEventListener("click", () => print());
}
