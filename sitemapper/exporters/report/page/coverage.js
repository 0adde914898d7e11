// What the crawl did not read or check. Nothing is called well without it.

import { badge, fill, growingList, html, muted } from "./dom.js";
import { causes, crawl, pages, readable, rules } from "./site.js";
import { counted, listed, number } from "./text.js";

const SKIPPED = {
  max_pages: "beyond the page limit (max_pages)",
  max_depth: "beyond the depth limit (max_depth)",
  unfinished: "not reached before the crawl stopped",
  rate_limited: "on hosts that asked the crawl to slow down",
  trap: "in what looks like an endless series",
  too_long: "too long to request",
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
const cuts = skips.filter(([reason]) => ["max_pages", "max_depth", "unfinished"].includes(reason));
const isPartial = !!crawl.gaps;
const readCount = pages.filter(page => page.outcome !== "skipped").length;

const describeSkips = some =>
  listed(some.map(([reason, count]) => `${number(count)} ${SKIPPED[reason] ?? reason}`));

export function coverageBadge() {
  if (isPartial) return badge("warning", "Partial crawl");
  return skips.length ? badge("skipped", "Some left out") : badge("ok", "Complete crawl");
}

export const skipNote = () => (skips.length ? `Not read: ${describeSkips(skips)}` : null);

export const uncheckedNote = () =>
  crawl.unchecked.length ? `Not checked: ${crawl.unchecked.map(name => CHECKS[name] ?? name).join("; ")}.` : null;

export function siteWideNote() {
  const wide = causes.filter(cause => cause.isSiteWide && cause.severity !== "notice");
  const titles = [...new Set(wide.map(({ rule }) => `“${rules[rule].title}”`))];
  return titles.length ? html("span", {}, `Left out here, being on nearly every page: ${listed(titles)}`) : null;
}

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

function gapsNote({ cut, isShell, unread }) {
  const reasons = [
    cuts.length ? `URLs were found but not read: ${describeSkips(cuts)}.` : cut && `It was cut short by ${cut}.`,
    isShell && "Its start page is empty until its scripts run; crawl it with --render auto.",
    unread.length > 0 && `It could not read ${counted(unread.length, "URL")} of the site.`,
    "What lies behind is unknown, so every figure here is of that part only.",
  ];
  const lead = html("p", {}, html("b", {}, "This crawl saw only part of the site. "), reasons.filter(Boolean).join(" "));
  const describe = ([url, detail]) => [readable(url), " ", muted(detail)];
  return html("div", { class: "callout" }, lead, unread.length > 0 && growingList(unread, describe, 3));
}

export function showCoverage() {
  fill("coverage", crawl.gaps && gapsNote(crawl.gaps), crawl.baseline && baselineNote(crawl.baseline));
}
