// Wiring: the fragment decides what is shown, and every control sets the fragment.

let shownFragment = null;

function showFragment() {
  if (shownFragment === location.hash) return;
  const asked = new URLSearchParams(location.hash.slice(1));
  const view = asked.get("view") === "folders" ? "folders" : "paths";
  const viewChanged = shownFragment === null || view !== state.view;
  shownFragment = location.hash;
  const url = asked.get("page");
  Object.assign(state, { view, page: site.pages.find(page => page.url === url) });
  for (const button of document.querySelectorAll("[data-view]")) button.setAttribute("aria-pressed", button.dataset.view === view);
  const inbound = state.page ? linksTo(state.page) : [];
  showOnMap(state.page, inbound, viewChanged);
  showPanel(state.page, inbound);
}

function select(page, view) {
  location.hash = fragmentFor(page, view);
  showFragment();
}

addEventListener("hashchange", showFragment);
addEventListener("click", event => {
  const { page, view, goto } = event.target.closest("[data-page], [data-view], [data-goto]")?.dataset ?? {};
  if (page && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    select(site.byNumber[page]);
    byId("map-section").scrollIntoView({ block: "nearest" });
    treeFor(state.view).branches.get(state.page).element.focus({ preventScroll: true });
  }
  if (view) select(state.page, view);
  if (goto) byId(goto).scrollIntoView();
});
byId("zoom-in").addEventListener("click", () => viewport.zoom(1.3));
byId("zoom-out").addEventListener("click", () => viewport.zoom(1 / 1.3));
byId("zoom-fit").addEventListener("click", () => viewport.fit(drawn));
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

showSummary();
showFragment();
showFindings();
showTable();
