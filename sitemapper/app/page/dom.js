// Elements are built from text, never from markup, so a site's words stay words.

const present = children => children.flat(Infinity).filter(child => child != null && child !== false && child !== "");

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

// The name may have classes, as in "p.muted".
export function html(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const fill = (element, ...children) => element.replaceChildren(...present(children));

// Draws anew only when `key` has changed, so that focus and a click in progress survive polling.
export function fillIfChanged(element, key, draw) {
  if (element.drawn === (element.drawn = JSON.stringify(key))) return;
  const hadFocus = element.contains(document.activeElement);
  fill(element, draw());
  if (hadFocus) element.querySelector("button, a")?.focus();
}

export const number = value => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);
export const when = time => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const pill = (tone, text) => html(`span.pill.${tone}`, null, text);
export const note = (tone, text, ...more) => html(`div.note.${tone}`, null, html("p", null, text), more);

export const figures = (...items) =>
  html("dl.figures", null, items.filter(Boolean).map(([name, value, tone]) =>
    html("div", null, html("dt", null, name), html("dd", { class: value && tone ? tone : null }, typeof value === "number" ? number(value) : value))));

export const field = (label, control, hint) =>
  html("label.field", null, html("span", null, label), control, hint && html("small", null, hint));

export const checkbox = (label, attributes, hint) =>
  html("label.check", null, html("input", { type: "checkbox", ...attributes }), html("span", null, label, hint && html("small", null, hint)));

export const fold = (title, ...content) => html("details.fold", null, html("summary", null, title), html("div.stack", null, content));

export const alertBox = () => html("div", { role: "alert" });

export function say(box, error) {
  fillIfChanged(box, error?.message, () => error && note("error", sentence(error.message)));
}

// An event handler that shows its control as busy, and says in `box` why it failed.
export const attempt = (box, action) => async event => {
  event.preventDefault();
  const control = event.submitter ?? event.currentTarget;
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  say(box, null);
  try {
    await action(event);
  } catch (error) {
    say(box, error);
    box.scrollIntoView({ block: "nearest" });
  }
  control.removeAttribute("aria-busy");
};

export const button = (label, box, action, classes = "") =>
  html(`button${classes}`, { type: "button", click: attempt(box, action) }, label);

// An element that says what it is waiting for, and then shows what `make` gives, or why it failed.
export function later(waiting, make) {
  const element = html("div.stack", null, html("p.muted", { role: "status" }, waiting));
  make().then(
    content => fill(element, content),
    error => fill(element, html("div", { role: "alert" }, note("error", sentence(error.message)))),
  );
  return element;
}

export function openDialog(name, title, ...content) {
  const dialog = html(name, { "aria-label": title, close: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// The dialog stays open, with the reason, if `action` fails.
export function ask(title, content, label, action, classes = "") {
  const box = alertBox();
  const submit = attempt(box, async () => {
    await action();
    dialog.close();
  });
  const cancel = html("button", { type: "button", click: () => dialog.close() }, "Cancel");
  const buttons = html("div.row.end", null, cancel, html(`button.primary${classes}`, null, label));
  const dialog = openDialog("dialog", title, html("form.stack", { submit }, html("h2", null, title), content, box, buttons));
}

// `load` takes an offset and a limit, and gives {total, items}. `draw` takes the items.
export async function paged(load, draw, describe, limit = 50) {
  const [list, box, count] = [html("div"), alertBox(), html("p.muted.grow", { role: "status" })];
  let offset = 0;
  async function show(from) {
    const { total, items } = await load({ offset: from, limit });
    offset = from;
    fill(list, items.length > 0 && draw(items));
    fill(count, total > limit && `${number(offset + 1)}–${number(offset + items.length)} of `, describe(total));
    previous.hidden = next.hidden = total <= limit;
    [previous.disabled, next.disabled] = [offset === 0, offset + limit >= total];
  }
  const previous = button("Previous", box, () => show(offset - limit));
  const next = button("Next", box, () => show(offset + limit));
  await show(0);
  return html("div.stack", null, html("div.row", null, count, previous, next), box, list);
}

// Each column is [heading, cell, class].
export const table = (label, columns) => items =>
  html("div.scroll", { role: "region", "aria-label": label, tabindex: 0 }, html("table", null,
    html("thead", null, html("tr", null, columns.map(([heading, , kind]) => html("th", { class: kind }, heading)))),
    html("tbody", null, items.map(item =>
      html("tr", null, columns.map(([heading, cell, kind]) => html("td", { class: kind, "data-heading": heading }, cell(item))))))));
