// What is shown lives in the URL's fragment, so that it can be shared and the back button works.

import { byId, hasModifier, html } from "./dom.js";
import { restoreView, saveView } from "./views.js";

export const COLUMN_FILTER = "is."; // before a column's name
export const FINDING_FILTERS = ["severity", "rule", "cause", "change"];
const isFilter = name => ["q", "under", ...FINDING_FILTERS].includes(name) || name.startsWith(COLUMN_FILTER);

export let state = new URLSearchParams(location.hash.slice(1));

const watchers = [];
const arrivals = new Map();
let step = null; // names the current entry of the history

// Calls `show` at the start, and whenever a parameter changes whose name begins with one of these.
export const watch = (names, show) => watchers.push({ names, show, shown: null });

// Says how a section is brought into view, where its heading is not the place to go.
export const onArrival = (section, action) => arrivals.set(section, action);

function notifyWatchers() {
  for (const watcher of watchers) {
    const values = JSON.stringify([...state].filter(([name]) => watcher.names.some(each => name.startsWith(each))));
    if (values !== watcher.shown) watcher.show();
    watcher.shown = values;
  }
}

function arrive() {
  const section = state.get("show") ?? (state.has("page") ? "map" : null);
  if (section) document.activeElement.blur(); // see scroll-padding in base.css
  if (arrivals.has(section)) return arrivals.get(section)();
  byId(`${section}-section`)?.scrollIntoView();
  byId(`${section}-heading`)?.focus({ preventScroll: true });
}

// An empty value removes the parameter. Typing `replace`s the last step, so that Back does not undo single letters.
export function change(values, { replace = false } = {}) {
  const before = String(state);
  for (const [name, value] of Object.entries(values)) {
    if (value == null || value === "") state.delete(name);
    else state.set(name, value);
  }
  if (String(state) === before) return;
  const url = Object.assign(new URL(location.href), { hash: `#${state}` });
  if (!replace) {
    saveView(step);
    step = Math.random();
  }
  history[replace ? "replaceState" : "pushState"](step, "", url);
  notifyWatchers();
}

export function goTo(values) {
  change(values);
  arrive();
}

function anchor(values, follow, attributes, children) {
  function click(event) {
    if (hasModifier(event)) return;
    event.preventDefault();
    follow();
  }
  return html("a", { ...attributes, href: `#${new URLSearchParams(values)}`, click }, children);
}

export const link = (values, attributes, ...children) => anchor(values, () => goTo(values), attributes, children);

// A figure's link drops the other filters, so that what it shows is as many as it says.
export function figureLink(values, attributes, ...children) {
  const noFilters = () => Object.fromEntries([...state.keys()].filter(isFilter).map(name => [name, null]));
  return anchor(values, () => goTo({ ...noFilters(), ...values }), attributes, children);
}

function showEntry() {
  step = history.state ?? Math.random();
  history.replaceState(step, "");
  state = new URLSearchParams(location.hash.slice(1));
  notifyWatchers();
  if (!restoreView(step)) arrive();
}

export function followFragment() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    saveView(step);
    showEntry();
  });
  showEntry();
}
