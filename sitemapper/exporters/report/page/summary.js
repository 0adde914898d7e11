// The first screen: the figures, each a way to what it counts, and the causes to start with.

import { allClear, coverageBadge, showCoverage, skipNote, uncheckedNote } from "./coverage.js";
import { fill, html, mark, spoken } from "./dom.js";
import { EMPTY } from "./filters.js";
import { causeHead } from "./findings.js";
import { OUTCOMES, SEVERITIES, causes, crawl, findings, ofSeverity, pages, realPages, siteLabel } from "./site.js";
import { COLUMN_FILTER, figureLink } from "./state.js";
import { counted, day, duration, number } from "./text.js";

const FIRST_CAUSES = 5;
const DEEPEST_BAR = 6;
const KINDS = { asset: "asset", external: "external link" };
const REAL = { kind: "page", outcome: OUTCOMES.ok };

const figureCard = (title, ...content) => html("div", { class: "card" }, html("h2", {}, title), content);
const spaced = (...children) => html("p", { class: "counts" }, children);

function pagesWhere(filters, attributes, ...children) {
  const values = Object.entries(filters).map(([key, value]) => [COLUMN_FILTER + key, value]);
  return figureLink({ ...Object.fromEntries(values), show: "pages" }, attributes, children);
}

function findingsCard() {
  const figure = (severity, kind) => {
    const { length } = ofSeverity(findings, severity);
    const attributes = { class: `${kind} ${length ? `toned ${severity}` : ""}` };
    return figureLink({ severity, show: "findings" }, attributes, counted(length, severity));
  };
  const lesser = SEVERITIES.slice(1).filter(
    severity => severity === "warning" || ofSeverity(findings, severity).length,
  );
  const holders = realPages.filter(page => ofSeverity(page.findings, "error").length).length;
  const holding = { errors: ">0", ...REAL };
  return figureCard(
    crawl.baseline ? "New findings" : "Findings",
    spaced(figure("error", "figure"), holders > 0 && pagesWhere(holding, {}, `on ${counted(holders, "page")}`)),
    spaced(lesser.map(severity => figure(severity, ""))),
  );
}

function urlsCard() {
  const kinds = [...Map.groupBy(pages, page => page.kind)].filter(([kind]) => kind in KINDS);
  const note = skipNote();
  return figureCard(
    "Pages",
    spaced(pagesWhere(REAL, { class: "figure" }, number(realPages.length)), coverageBadge()),
    spaced(
      pagesWhere({}, {}, `${counted(pages.length, "URL")} in all`),
      kinds.map(([kind, { length }]) => pagesWhere({ kind }, {}, counted(length, KINDS[kind]))),
    ),
    note && html("p", { class: "muted" }, note),
  );
}

function outcomesCard() {
  const groups = Map.groupBy(pages, page => page.outcome);
  const present = Object.keys(OUTCOMES).filter(outcome => groups.has(outcome));
  const count = outcome => groups.get(outcome).length;
  const figure = outcome =>
    pagesWhere({ outcome: OUTCOMES[outcome] }, {}, mark(outcome), `${number(count(outcome))} ${OUTCOMES[outcome]}`);
  return figureCard(
    "Answers",
    html(
      "div",
      { class: "stack" },
      present.map(outcome => html("i", { class: outcome, style: `flex:${count(outcome)}` })),
    ),
    spaced(present.map(figure)),
  );
}

function depthsCard() {
  const barOf = ({ depth }) => (depth == null ? EMPTY : depth >= DEEPEST_BAR ? `${DEEPEST_BAR}..` : `${depth}`);
  const bars = [...Map.groupBy(realPages, barOf)];
  const tallest = Math.max(...bars.map(([, { length }]) => length));
  const bar = ([depth, { length }]) => {
    const name = depth === EMPTY ? "none" : depth.replace("..", "+");
    const words = spoken(` ${length === 1 ? "page" : "pages"} at depth `);
    const column = html("i", { style: `height:${(26 * length) / tallest}px` });
    return pagesWhere({ depth, ...REAL }, {}, number(length), words, column, html("b", {}, name));
  };
  return figureCard("Pages by clicks from the start", html("div", { class: "depths" }, bars.map(bar)));
}

function firstCause(cause, place) {
  const wayIn = { cause: place, show: "findings" };
  return html("li", {}, figureLink(wayIn, { class: cause.severity }, causeHead(cause.findings)));
}

function showFirstCauses() {
  const note = uncheckedNote();
  // A blemish on every page can outrank an error on a few, which must still not be overlooked.
  const further = ofSeverity(causes.slice(FIRST_CAUSES), "error").flatMap(cause => cause.findings);
  const words = `Further down: ${counted(further.length, "error")}`;
  const errorsLink = figureLink({ severity: "error", show: "findings" }, { class: "toned error" }, words);
  fill(
    "first",
    causes.length
      ? html("ol", {}, causes.slice(0, FIRST_CAUSES).map(firstCause))
      : html("p", { class: "clear" }, allClear()),
    (further.length > 0 || note) && html("p", { class: "legend" }, further.length > 0 && errorsLink, html("span", {}, note)),
  );
  const all = `All ${counted(causes.length, "cause")}`;
  fill("all-causes", causes.length > FIRST_CAUSES && figureLink({ show: "findings" }, {}, all));
}

export function showSummary() {
  const what = crawl.folder ? `The folder ${crawl.folder}, read` : "Crawled";
  document.title = `Site report of ${siteLabel}`;
  fill("site", siteLabel);
  fill("when", `${what} on ${day(crawl.began)}, in ${duration(crawl.seconds)}`);
  showCoverage();
  fill("figures", findingsCard(), urlsCard(), outcomesCard(), depthsCard());
  showFirstCauses();
}
