// What is shown lives in the URL's fragment, so that it can be shared and the back button works.

import { byId, hasModifier, html } from "./dom.js";

export const COLUMN_FILTER = "is."; // before a column's name
export const FINDING_FILTERS = ["severity", "rule", "cause", "change"];
const isFilter = name => ["q", "under", ...FINDING_FILTERS].includes(name) || name.startsWith(COLUMN_FILTER);

export let state = new URLSearchParams(location.hash.slice(1));

const watchers = [];
const arrivals = new Map();
const focusWhenLeft = new Map(); // by fragment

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
  focusWhenLeft.set(before, { element: document.activeElement, part: document.activeElement.closest("section") });
  history[replace ? "replaceState" : "pushState"](null, "", `#${state}`);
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

// The element that was left may have been drawn anew since.
function restoreFocus({ element, part }) {
  const twin = () => [...(part?.querySelectorAll("a") ?? [])].find(each => each.href === element.href);
  const target = element.isConnected ? element : twin();
  target?.focus({ preventScroll: true });
  if (target === document.activeElement) return;
  if (part?.closest("#map-section")) arrivals.get("map")();
  else arrive();
}

export function followFragment() {
  addEventListener("hashchange", () => {
    state = new URLSearchParams(location.hash.slice(1));
    notifyWatchers();
    if (focusWhenLeft.has(String(state))) restoreFocus(focusWhenLeft.get(String(state)));
    else arrive();
  });
  notifyWatchers();
  arrive();
}
