// The search box, and the first matches beneath it.

import { byId, fill, hasModifier, html, muted } from "./dom.js";
import { cuttable, oneLine, pageMark, placeOf } from "./links.js";
import { bestMatches, searched } from "./search.js";
import { readable } from "./site.js";
import { change, figureLink, goTo, link, state, watch } from "./state.js";
import { counted } from "./text.js";
import { nameOf } from "./titles.js";

const MAX_SUGGESTIONS = 6;
const searchBox = byId("search");
const suggestions = byId("suggestions");

function suggestionFor(page) {
  const [name, path] = [nameOf(page), readable(page.url)];
  return link(placeOf(page), {}, pageMark(page), html("span", {}, cuttable(name)), name !== path && muted(oneLine(path)));
}

function showSuggestions() {
  const { query, words, pages, findings, gone } = searched();
  const fixed = gone.filter(finding => finding.change === "fixed");
  const totals = `${counted(pages.length, "URL")} and ${counted(findings.length, "finding")} match`;
  const all = (show, count, noun, more) =>
    count > 0 && figureLink({ q: query, show, ...more }, { class: "all" }, `List ${counted(count, noun)}`);
  fill("search-status", words.length > 0 && totals);
  fill(
    "suggestions",
    words.length > 0 && bestMatches(MAX_SUGGESTIONS).map(suggestionFor),
    all("pages", pages.length, "URL"),
    all("findings", findings.length, "finding"),
    all("findings", fixed.length, "fixed finding", { change: "fixed" }),
    !pages.length && !findings.length && !fixed.length && html("p", { class: "muted" }, "Nothing in this crawl matches."),
  );
  suggestions.hidden = !words.length || document.activeElement !== searchBox;
}

function openMatches() {
  const { pages, findings, exact } = searched();
  const only = exact ?? (pages.length === 1 ? pages[0] : null);
  goTo(only ? placeOf(only) : { show: pages.length || !findings.length ? "pages" : "findings" });
}

function onFinderKey(event) {
  if (hasModifier(event) || event.isComposing) return;
  const stops = [searchBox, ...suggestions.querySelectorAll("a")];
  const place = stops.indexOf(event.target);
  if (event.key === "ArrowDown") {
    suggestions.hidden = !searched().words.length;
    stops[place + 1]?.focus();
  } else if (event.key === "ArrowUp") {
    stops[place - 1]?.focus();
  } else if (event.key === "Enter" && event.target === searchBox) {
    openMatches();
  } else if (event.key === "Escape") {
    searchBox.focus();
    if (suggestions.hidden) change({ q: null });
    suggestions.hidden = true;
  } else {
    return;
  }
  event.preventDefault();
}

export function startFinder() {
  const finder = byId("finder");
  searchBox.addEventListener("input", () => change({ q: searchBox.value }, { replace: state.has("q") }));
  searchBox.addEventListener("click", showSuggestions);
  finder.addEventListener("keydown", onFinderKey);
  finder.addEventListener("focusout", event => (suggestions.hidden ||= !finder.contains(event.relatedTarget)));
  // Safari gives a clicked link no focus, so the list would close before the click.
  suggestions.addEventListener("mousedown", event => event.preventDefault());
  watch(["q"], () => {
    if (searchBox.value !== searched().query) searchBox.value = searched().query;
    showSuggestions();
  });
}
