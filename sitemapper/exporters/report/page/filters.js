// Filters: what they let through, the controls that set them, and the chips that take them off.

import { fill, html } from "./dom.js";
import { hasWords, searchableUrl, searched, wordsOf } from "./search.js";
import { pageWithUrl, pages, readable } from "./site.js";
import { COLUMN_FILTER, change, state } from "./state.js";
import { alphabetically, counted, folded, number } from "./text.js";
import { nameOf } from "./titles.js";
import { descendants, treeFor } from "./trees.js";

export const EMPTY = "(empty)";
export const NOT_EMPTY = "(not empty)";

// A range is "2..5", "2..", "..5" or one number.
function boundsOf(range) {
  const [least, most = least] = range.split("..");
  return [least, most];
}

function testFor(type, wanted) {
  if (wanted === EMPTY) return value => value == null || value === "";
  if (wanted === NOT_EMPTY) return value => value != null && value !== "";
  if (type === "choice") return value => value === wanted;
  if (type === "number") {
    const [least, most] = boundsOf(wanted);
    return value => value != null && value >= Number(least || -Infinity) && value <= Number(most || Infinity);
  }
  const [words, searchable] = [wordsOf(wanted), type === "address" ? searchableUrl : folded];
  return value => hasWords(searchable(value ?? ""), words);
}

function describeRange(range) {
  const [least, most] = boundsOf(range);
  if (least === most) return least;
  return least && most ? `${least} to ${most}` : least ? `${least} or more` : `${most} or less`;
}

// A filter has the `name` of its parameter, a `label`, and a test that what it `keeps` passes.
export function columnFilter({ key, name, type, value }) {
  const wanted = state.get(COLUMN_FILTER + key);
  if (!wanted) return null;
  const test = testFor(type, wanted);
  const label = `${name}: ${type === "number" ? describeRange(wanted) : wanted}`;
  return { name: COLUMN_FILTER + key, label, keeps: page => test(value(page)) };
}

// One section of the outline. `pagesOf` gives the pages that an item concerns.
export function sectionFilter(pagesOf) {
  const url = state.get("under");
  if (!url) return null;
  const top = treeFor("outline").branches.get(pageWithUrl(url));
  const inside = new Set(top ? descendants(top).map(branch => branch.page) : []);
  const label = `Section: ${top ? nameOf(top.page) : readable(url)}`;
  return { name: "under", label, keeps: item => pagesOf(item).some(page => inside.has(page)) };
}

export const passing = (items, filters) => items.filter(item => filters.every(({ keeps }) => keeps(item)));

export function countOf(shown, all, noun) {
  return shown.length === all.length
    ? counted(all.length, noun)
    : `${number(shown.length)} of ${counted(all.length, noun)}`;
}

// `hidden` is how many matches of the search the filters hold back.
export function showChips(id, heading, filters, hidden) {
  const { words, query } = searched();
  const remover = (removed, attributes, text) => {
    function click() {
      change(Object.fromEntries(removed.map(({ name }) => [name, null])));
      heading.focus({ preventScroll: true });
    }
    return html("button", { ...attributes, click }, text);
  };
  const chip = filter => remover([filter], { class: "chip", "aria-label": `Remove ${filter.label}` }, filter.label);
  const warning = `Filters hide ${number(hidden)} ${hidden === 1 ? "match" : "matches"} of the search.`;
  fill(
    id,
    words.length > 0 && chip({ name: "q", label: `Search: ${query}` }),
    filters.map(chip),
    words.length > 0 && hidden > 0 && html("p", {}, warning, " ", remover(filters, {}, "Show all matches")),
  );
}

// A control has its `element`, and `show` to make that agree with the fragment.
export function choiceControl(name, section, label, anything, choices) {
  const options = [["", anything], ...choices].map(([value, text]) => html("option", { value }, text));
  const set = () => change({ [name]: element.value, show: section });
  const element = html("select", { "aria-label": label, change: set }, options);
  return { element, show: () => (element.value = state.get(name) ?? "") };
}

const setTyped = (name, value) => change({ [name]: value, show: "pages" }, { replace: state.has(name) });

function showTyped(input, value) {
  if (input.value !== value) input.value = value; // else the caret would jump
}

function textControl(name, label) {
  const input = () => setTyped(name, element.value);
  const element = html("input", { "aria-label": label, placeholder: "contains", list: "emptiness", input });
  return { element, show: () => showTyped(element, state.get(name) ?? "") };
}

function rangeControl(name, title) {
  const input = () => setTyped(name, ends.some(end => end.value) ? ends.map(end => end.value).join("..") : null);
  const endFor = (placeholder, words) =>
    html("input", { type: "number", min: 0, placeholder, "aria-label": `${title} ${words}`, input });
  const ends = [endFor("min", "at least"), endFor("max", "at most")];
  const show = () => boundsOf(state.get(name) ?? "").forEach((bound, place) => showTyped(ends[place], bound));
  return { element: html("div", { class: "range" }, ends), show };
}

export function columnControl({ key, name, type, value }) {
  const [parameter, label] = [COLUMN_FILTER + key, `Filter by ${name.toLowerCase()}`];
  if (type === "number") return rangeControl(parameter, name);
  if (type !== "choice") return textControl(parameter, label);
  const choices = [...new Set(pages.map(page => value(page) || EMPTY))].sort(alphabetically);
  return choiceControl(
    parameter,
    "pages",
    label,
    "All",
    choices.map(choice => [choice, choice]),
  );
}
