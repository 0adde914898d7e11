// What the crawl did not read or check. Nothing is called well without it.

import { badge, fill, html } from "./dom.js";
import { crawl, findings, pages } from "./site.js";
import { counted, listed, number } from "./text.js";

const CUT_SHORT = {
  max_pages: "beyond the page limit (max_pages)",
  max_depth: "beyond the depth limit (max_depth)",
  unfinished: "not reached before the crawl stopped",
  rate_limited: "on hosts that asked the crawl to slow down",
  trap: "in what looks like an endless series",
  too_long: "too long to request",
};
const LEFT_OUT = {
  robots: "closed by robots.txt",
  excluded: "excluded by the options",
  nofollow: "marked nofollow",
  unsafe: "unsafe to follow",
};
const CHECKS = {
  assets: "images, styles and scripts",
  fragments: "links to a place in a page",
  external: "links to other sites",
  "soft-404": "error pages that answer 200",
  content: "the pages’ content",
};

const skips = Object.entries(crawl.skipped);
const cuts = skips.filter(([reason]) => !(reason in LEFT_OUT));
const isPartial = !crawl.complete || cuts.length > 0;
const unreadCount = findings.filter(({ rule }) => rule === "unread").length;
const readCount = pages.filter(page => page.outcome !== "skipped").length;

const describeSkips = some =>
  listed(some.map(([reason, count]) => `${number(count)} ${CUT_SHORT[reason] ?? LEFT_OUT[reason] ?? reason}`));

export function coverageBadge() {
  if (isPartial) return badge("warning", "Partial crawl");
  return skips.length || unreadCount ? badge("skipped", "Some left out") : badge("ok", "Complete crawl");
}

export const skipNote = () => (skips.length ? `Not read: ${describeSkips(skips)}` : null);

export const uncheckedNote = () =>
  crawl.unchecked.length ? `Not checked: ${crawl.unchecked.map(name => CHECKS[name] ?? name).join("; ")}.` : null;

export function allClear() {
  const read = `the ${counted(readCount, "URL")} that ${readCount === 1 ? "was" : "were"} read`;
  const none = `No ${crawl.baseline ? "new " : ""}faults were found in ${read}.`;
  return isPartial ? `${none} The rest of the site may have some.` : none;
}

function baselineNote({ known, fixed }) {
  const hidden = known > 0 ? counted(known, "known finding") : "what is known";
  const words = [
    `The baseline hides ${hidden}, so a page that looks healthy may hold a fault.`,
    fixed > 0 && ` Since it was written, ${number(fixed)} of its findings ${fixed === 1 ? "is" : "are"} gone.`,
  ];
  return html("p", { class: "callout" }, html("b", {}, "Only new findings show. "), words);
}

export function showCoverage() {
  const why = cuts.length
    ? `URLs were found but not read: ${describeSkips(cuts)}.`
    : "It did not read all that it found.";
  const consequence = "What lies behind them is unknown, so every figure here is of that part only.";
  fill(
    "coverage",
    isPartial &&
      html("p", { class: "callout" }, html("b", {}, "This crawl saw only part of the site. "), `${why} ${consequence}`),
    crawl.baseline && baselineNote(crawl.baseline),
  );
}
