// The table of all pages: searched, filtered and sorted.

const ROWS_AT_ONCE = 100;
const COLUMNS = [
  ["URL", page => page.url, page => pageLink(page.number)],
  ["Title", page => page.title, page => page.title],
  ["Status", statusOf, statusOf],
  ["Depth", page => page.depth, page => page.depth ?? "–"],
  ["Inlinks", page => page.inlinks, page => number(page.inlinks)],
  ["Links", page => page.links.length, page => number(page.links.length)],
];
let sortedPages = site.pages;
let matchingPages = [];

function addRows() {
  const shown = byId("rows").childElementCount;
  const rowFor = page => html("tr", {}, COLUMNS.map(([, , cell]) => html("td", {}, cell(page))));
  byId("rows").append(...matchingPages.slice(shown, shown + ROWS_AT_ONCE).map(rowFor));
  byId("more-rows").hidden = byId("rows").childElementCount === matchingPages.length;
}

function filterTable() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [outcome, depth] = [byId("outcome").value, byId("depth").value];
  const textOf = page => (page.searchText ??= `${page.url} ${readable(page.url)} ${page.title ?? ""}`.toLowerCase());
  matchingPages = sortedPages.filter(page =>
    (!outcome || page.outcome === outcome) && (!depth || depthBar(page) === depth) && words.every(word => textOf(page).includes(word)));
  byId("matches").textContent = `${number(matchingPages.length)} of ${number(site.pages.length)}`;
  byId("rows").replaceChildren();
  addRows();
}

function sortTable(heading, key) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of byId("columns").children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  sortedPages = site.pages.toSorted((one, other) => {
    const [a, b] = [key(one), key(other)];
    return (a == null) - (b == null) || sign * ((a > b) - (a < b));
  });
  filterTable();
}

function showTable() {
  for (const [name, key] of COLUMNS) {
    const heading = html("th", { scope: "col", click: () => sortTable(heading, key) }, html("button", {}, name));
    byId("columns").append(heading);
  }
  byId("outcome").append(...outcomesPresent.map(outcome => html("option", { value: outcome }, OUTCOMES[outcome])));
  byId("depth").append(...[...depthCounts.keys()].map(depth => html("option", { value: depth }, `Depth ${depth}`)));
  for (const id of ["search", "outcome", "depth"]) byId(id).addEventListener("input", filterTable);
  // On a narrow screen the search box would scroll away with the page, so there it takes Enter.
  const showMatches = () => byId("pages-section").scrollIntoView();
  byId("search").addEventListener("input", () => !isNarrow && showMatches());
  byId("search").addEventListener("keydown", event => event.key === "Enter" && showMatches());
  byId("more-rows").addEventListener("click", addRows);
  filterTable();
}
