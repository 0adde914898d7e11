// The table of all URLs: searched, filtered, sorted and downloaded.

import { COLUMNS, USUAL_COLUMNS } from "./columns.js";
import { download } from "./csv.js";
import { byId, fill, growing, html } from "./dom.js";
import { EMPTY, NOT_EMPTY, columnControl, countOf, pageFilters, passing, showChips } from "./filters.js";
import { searched } from "./search.js";
import { pages } from "./site.js";
import { COLUMN_FILTER, change, state, watch } from "./state.js";
import { alphabetically } from "./text.js";

const FIRST_ROWS = 50;
const heads = new Map(); // by column; kept, so that a control does not lose the focus as it is used
let listedPages = [];

const chosenKeys = () => state.get("columns")?.split(",") ?? USUAL_COLUMNS;
const sortKey = () => state.get("sort")?.replace(/^-/, "");
const isDescending = () => state.get("sort")?.startsWith("-");

// What is filtered or sorted by shows too.
const isInUse = ({ key }) => key === "url" || key === sortKey() || state.has(COLUMN_FILTER + key);
const shownColumns = () => COLUMNS.filter(column => chosenKeys().includes(column.key) || isInUse(column));

// Pages without a value come last either way.
function sortedPages(some) {
  const column = COLUMNS.find(({ key }) => key === sortKey());
  if (!column) return some;
  const compare = column.type === "number" ? (a, b) => a - b : alphabetically;
  const sign = isDescending() ? -1 : 1;
  const keyed = some.map(page => [column.value(page), page]);
  keyed.sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b)));
  return keyed.map(([, page]) => page);
}

function headFor(column) {
  const { key, name, type } = column;
  const sort = () => change({ sort: state.get("sort") === key ? `-${key}` : key, show: "pages" });
  const control = columnControl(column);
  return {
    heading: html("th", { scope: "col", class: type, click: sort }, html("button", {}, name)),
    filter: html("td", { class: type }, control.element),
    control,
  };
}

function showHeads(columns) {
  for (const column of columns) if (!heads.has(column)) heads.set(column, headFor(column));
  for (const [id, part] of [
    ["headings", "heading"],
    ["filters", "filter"],
  ]) {
    const cells = columns.map(column => heads.get(column)[part]);
    for (const cell of [...byId(id).children]) if (!cells.includes(cell)) cell.remove();
    cells.forEach((cell, place) => cell.isConnected || byId(id).insertBefore(cell, byId(id).children[place]));
  }
  for (const [{ key }, { heading, control }] of heads) {
    if (key === sortKey()) heading.setAttribute("aria-sort", isDescending() ? "descending" : "ascending");
    else heading.removeAttribute("aria-sort");
    control.show();
  }
}

function cellFor({ key, type, cell }, page) {
  const content = cell(page);
  const tone = ["errors", "warnings"].includes(key) && (content === "0" ? "muted" : `toned ${key.slice(0, -1)}`);
  return html(
    "td",
    { class: [type, tone].filter(Boolean).join(" "), title: type === "text" ? content : null },
    content,
  );
}

function showTable() {
  const columns = shownColumns();
  const filters = pageFilters();
  listedPages = sortedPages(passing(searched().pages, filters));
  showHeads(columns);
  showChips("page-chips", byId("pages-heading"), filters, searched().pages.length - listedPages.length);
  fill("pages-count", countOf(listedPages, pages, "URL"));
  const rowFor = page =>
    html(
      "tr",
      {},
      columns.map(column => cellFor(column, page)),
    );
  const more = growing(byId("rows"), listedPages, rowFor, FIRST_ROWS);
  fill("more-rows", listedPages.length ? more : html("p", { class: "muted" }, "No URL matches."));
  for (const box of byId("choices").querySelectorAll("input"))
    box.checked = columns.some(({ key }) => key === box.value);
}

// Hiding a column also ends the filtering and sorting by it.
function chooseColumn({ target: { value: key, checked } }) {
  const keys = chosenKeys().filter(other => other !== key);
  const released = { [COLUMN_FILTER + key]: null, sort: key === sortKey() ? null : state.get("sort") };
  change({ columns: (checked ? [...keys, key] : keys).join(","), show: "pages", ...(!checked && released) });
}

function downloadPages() {
  const columns = shownColumns();
  download("pages", pageFilters(), [
    columns.map(({ name }) => name),
    ...listedPages.map(page => columns.map(({ value }) => value(page))),
  ]);
}

export function startTable() {
  const choiceFor = ({ key, name }) => html("label", {}, html("input", { type: "checkbox", value: key }), name);
  fill("choices", COLUMNS.slice(1).map(choiceFor));
  fill(
    "emptiness",
    [EMPTY, NOT_EMPTY].map(value => html("option", { value })),
  );
  byId("choices").addEventListener("change", chooseColumn);
  byId("download-pages").addEventListener("click", downloadPages);
  addEventListener("click", event => (byId("chooser").open &&= byId("chooser").contains(event.target)));
  watch(["q", "under", "sort", "columns", COLUMN_FILTER], showTable);
}
