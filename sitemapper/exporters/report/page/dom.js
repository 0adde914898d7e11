// Building elements. Strings always become text nodes, so nothing from a site is parsed as markup.

import { number } from "./text.js";

export const byId = id => document.getElementById(id);

const present = children => children.flat(Infinity).filter(child => child != null && child !== false);

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

export const html = (tag, attributes = {}, ...children) => furnish(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(id, ...children) {
  byId(id).replaceChildren();
  furnish(byId(id), {}, children);
}

export const muted = (...children) => html("span", { class: "muted" }, children);
export const spoken = text => html("span", { class: "unseen" }, text);
export const badge = (tone, ...children) => html("span", { class: `badge ${tone}` }, children);
export const hasModifier = event => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

// Each outcome has its own shape, for readers who cannot tell the colours apart.
const SHAPES = {
  redirect: "M-5 -5L5 0L-5 5Z",
  http_error: "M-5 -5H5V5H-5Z",
  failed: "M0 -6L6 0L0 6L-6 0Z",
  faulty: "M0 -5.5L6 5H-6Z",
  folder: "M-6 -5h5l1.5 2H6V5H-6Z",
};
const CIRCLE = "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0";

export function mark(look, tone = look) {
  const shape = svg("path", { d: SHAPES[look] ?? CIRCLE });
  return svg("svg", { class: `mark ${tone}`, viewBox: "-6 -6 12 12", "aria-hidden": true }, shape);
}

const MORE_AT_ONCE = 200;

// Puts the first items in `list` and returns the button that adds more, since there may be 100,000.
export function growing(list, items, render, first) {
  const button = html("button", { class: "more", click: showMore });

  function add(count) {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + count).map(render));
    const left = items.length - list.childElementCount;
    button.textContent = left ? `Show more (${number(left)} left)` : "";
    button.hidden = !left;
    return list.children[shown];
  }

  function showMore() {
    const added = add(MORE_AT_ONCE);
    const control = added.querySelector("summary, a");
    if (!control) added.tabIndex = -1;
    (control ?? added).focus();
  }

  list.replaceChildren();
  add(first);
  return button;
}

export function growingList(items, render, first, kind = null) {
  const list = html("ul", { class: kind });
  return [list, growing(list, items, item => html("li", {}, render(item)), first)];
}
