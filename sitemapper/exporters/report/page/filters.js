// Filters: what they let through, the controls that set them, and the chips that take them off.

import { COLUMNS } from "./columns.js";
import { fill, html } from "./dom.js";
import { RANGE_HINT, parseRange } from "./ranges.js";
import { hasWords, searchableUrl, searched, wordsOf } from "./search.js";
import { pageAt, pages, readable } from "./site.js";
import { COLUMN_FILTER, change, state } from "./state.js";
import { alphabetically, counted, folded, number } from "./text.js";
import { branchAt, descendants, labelOf } from "./trees.js";

export const EMPTY = "(empty)";
export const NOT_EMPTY = "(not empty)";

function testFor(type, wanted) {
  if (wanted === EMPTY) return value => value == null || value === "";
  if (wanted === NOT_EMPTY) return value => value != null && value !== "";
  if (type === "choice") return value => value === wanted;
  if (type === "number") return parseRange(wanted).includes;
  const [words, searchable] = [wordsOf(wanted), type === "address" ? searchableUrl : folded];
  return value => hasWords(searchable(value ?? ""), words);
}

// A filter has the `name` of its parameter, a `label`, and the test of which pages it `keeps`.
function columnFilter({ key, name, type, value }) {
  const wanted = state.get(COLUMN_FILTER + key);
  if (!wanted) return null;
  const test = testFor(type, wanted);
  const label = `${name}: ${type === "number" && ![EMPTY, NOT_EMPTY].includes(wanted) ? parseRange(wanted).words : wanted}`;
  return { name: COLUMN_FILTER + key, label, keeps: page => test(value(page)) };
}

// One branch of the map.
export function sectionFilter(address) {
  const top = branchAt(address);
  const inside = new Set(top ? descendants(top).map(branch => branch.page) : []);
  return { name: "under", label: `Section: ${top ? labelOf(top) : readable(address)}`, keeps: page => inside.has(page) };
}

// These say which part of the site is meant, so the findings obey them as the table does.
const PLACE_COLUMNS = ["segment", "visits"];
export const PLACE_PARAMETERS = ["q", "under", ...PLACE_COLUMNS.map(key => COLUMN_FILTER + key)];

export const pageFilters = (columns = COLUMNS) =>
  [state.has("under") && sectionFilter(state.get("under")), ...columns.map(columnFilter)].filter(Boolean);

export const placeFilters = () => pageFilters(COLUMNS.filter(({ key }) => PLACE_COLUMNS.includes(key)));

export const passing = (items, filters) => items.filter(item => filters.every(({ keeps }) => keeps(item)));

// The findings that the pages which pass hold, each with only those of its sources.
export function heldWithin(some, filters) {
  if (!filters.length) return some;
  const isInside = url => !!pageAt[url] && filters.every(({ keeps }) => keeps(pageAt[url]));
  return some.flatMap(finding => {
    const sources = finding.sources.filter(([url]) => isInside(url));
    return sources.length || (finding.isOwn && isInside(finding.url)) ? [{ ...finding, sources }] : [];
  });
}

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

function textControl(name, attributes) {
  const input = () => setTyped(name, element.value);
  const element = html("input", { ...attributes, input });
  return { element, show: () => showTyped(element, state.get(name) ?? "") };
}

export function columnControl({ key, name, type, value }, section = "pages", anything = "All") {
  const [parameter, label] = [COLUMN_FILTER + key, `Filter by ${name.toLowerCase()}`];
  if (type === "choice") {
    const choices = [...new Set(pages.map(page => value(page) || EMPTY))].sort(alphabetically);
    return choiceControl(parameter, section, label, anything, choices.map(choice => [choice, choice]));
  }
  const hints = type === "number" ? { placeholder: ">2", title: RANGE_HINT } : { placeholder: "contains", list: "emptiness" };
  return textControl(parameter, { "aria-label": label, ...hints });
}
