// One branch of the map as an element, and the legend that explains it.

import { siteWideNote } from "./coverage.js";
import { badge, fill, html, mark, muted, spoken } from "./dom.js";
import { cuttable, describeFaults, faultBadge, pageMark } from "./links.js";
import { OUTCOMES, pages, readable, statusOf } from "./site.js";
import { counted, number } from "./text.js";
import { labelOf } from "./trees.js";

// What may lie hidden in a branch: how to say it in short, and in full.
const HIDDEN = {
  matches: [count => `${count} found`, count => `${counted(count, "URL")} inside matching the search`],
  inbound: [count => `←${count}`, count => `${counted(count, "page")} inside linking to the selected one`],
  outbound: [count => `→${count}`, count => `${counted(count, "URL")} inside that the selected page links to`],
};

const hasSize = ({ children, isRest, pages }) => (children.length > 0 || !!isRest) && pages.all > 1;

function hiddenIn(branch, located) {
  return Object.entries(HIDDEN).flatMap(([kind, [abbreviate, describe]]) => {
    const count = located[kind].hidden.get(branch);
    return count ? [{ kind, text: abbreviate(number(count)), title: describe(count) }] : [];
  });
}

function faultsOf({ isRest, pages, faults }) {
  if (!isRest) return { sign: faultBadge(faults), words: describeFaults(faults) };
  const severity = ["error", "warning"].find(each => pages[each]);
  if (!severity) return { sign: null, words: [] };
  return { sign: badge(severity, `${severity}s`), words: [`${counted(pages[severity], "page")} with ${severity}s`] };
}

function faceOf(branch, located) {
  const { page, children, pages, isRest } = branch;
  return [
    !isRest && (page ? pageMark(page) : mark("folder")),
    html("span", { class: "label" }, cuttable(labelOf(branch))),
    hiddenIn(branch, located).map(({ kind, text, title }) => html("span", { class: `inside ${kind}`, title }, text)),
    page && page.outcome !== "ok" && muted(statusOf(page)),
    faultsOf(branch).sign,
    hasSize(branch) && html("span", { class: "size" }, number(pages.all)),
    children.length > 0 && html("span", { class: "toggle" }),
  ];
}

// All that its face shows, in words.
function describeBranch(branch, located) {
  const { page, pages } = branch;
  const phrases = [
    labelOf(branch),
    page && readable(page.url),
    page && page.outcome !== "ok" && statusOf(page),
    hasSize(branch) && counted(pages.all, "page"),
    ...faultsOf(branch).words,
    located.matches.showing.has(branch) && "matches the search",
    ...hiddenIn(branch, located).map(({ title }) => title),
  ];
  return [...new Set(phrases)].filter(Boolean).join(", ");
}

export function nodeFor(branch, isSelected, located) {
  const { level, pages, parent } = branch;
  const share = hasSize(branch) && parent ? pages.all / parent.pages.all : 0;
  const description = describeBranch(branch, located);
  const attributes = {
    class: `node ${branch.isRest ? "rest" : ""} ${located.matches.showing.has(branch) ? "match" : ""}`,
    style: `--level:${level};--share:${share}`,
    role: "treeitem",
    tabindex: -1,
    "aria-level": level + 1,
    "aria-selected": isSelected,
    "aria-expanded": branch.children.length ? !!branch.isOpen : null,
  };
  const face = html("span", { "aria-hidden": true, title: description }, faceOf(branch, located));
  return html("div", attributes, face, spoken(description));
}

export function showLegend() {
  const entry = (...children) => html("span", {}, children);
  const linkEntry = (way, words) => html("span", { class: "wide" }, html("i", { class: `stroke ${way}` }), words);
  const outcomes = new Set(pages.map(page => page.outcome));
  fill(
    "legend",
    Object.keys(OUTCOMES).map(outcome => outcomes.has(outcome) && entry(mark(outcome), OUTCOMES[outcome])),
    entry(mark("faulty", "error"), "Holds a fault"),
    entry(html("b", {}, "12"), "pages in the branch"),
    entry(badge("error", "3"), "errors in it, or else", badge("warning", "3"), "warnings"),
    linkEntry("outbound", "Link from the selected page"),
    linkEntry("inbound", "Link to it"),
    html("span", { class: "wide" }, "→2 ←2 such links hidden in a branch"),
    siteWideNote(),
  );
}
