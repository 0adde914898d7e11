// Building elements. Strings always become text nodes, so nothing from a site is parsed as markup.

const byId = id => document.getElementById(id);
const number = value => value.toLocaleString("en-US");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(child => child != null && child !== false));
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const OUTCOMES = { ok: "OK", redirect: "Redirect", http_error: "HTTP error", failed: "Failed", skipped: "Skipped" };

// Each outcome has its own shape, for readers who cannot tell the colours apart.
function shape(outcome, r) {
  if (outcome === "redirect") return `M${-r} ${-r}L${r} 0L${-r} ${r}Z`;
  if (outcome === "http_error") return `M${-r} ${-r}H${r}V${r}H${-r}Z`;
  if (outcome === "failed") return `M0 ${-r * 1.2}L${r * 1.2} 0L0 ${r * 1.2}L${-r * 1.2} 0Z`;
  if (outcome === "folder") return `M${-r} ${-r * 0.8}h${r * 0.8}l${r * 0.3} ${r * 0.35}H${r}V${r * 0.8}H${-r}Z`;
  return `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
}

const mark = outcome =>
  svg("svg", { class: `mark ${outcome}`, viewBox: "-6 -6 12 12", "aria-hidden": true }, svg("path", { d: shape(outcome, 5) }));

// A list that grows on request, since a page may have 100,000 links.
function growingList(items, render, first = 20) {
  const list = html("ul");
  const more = html("button", { class: "more", click: () => grow(200) });
  function grow(count) {
    const shown = list.childElementCount;
    list.append(...items.slice(shown, shown + count).map(item => html("li", {}, render(item))));
    more.textContent = `Show more (${number(items.length - list.childElementCount)})`;
    more.hidden = list.childElementCount === items.length;
  }
  grow(first);
  return html("div", {}, list, more);
}
