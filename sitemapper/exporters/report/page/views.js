// How the report looked at each step of the browser's history, so that Back and Forward return to just that.

const MAX_SAVED_VIEWS = 50;
const savedViews = new Map(); // by step
const savers = [];

// For what the elements do not hold. `save` returns the function that restores it.
export const saveWithView = save => savers.push(save);

// The elements themselves are kept, and with them which lists were opened, and how far.
function saveBox(box) {
  const { scrollLeft, scrollTop } = box;
  const children = [...box.childNodes];
  return () => {
    if (box.firstChild !== children[0]) box.replaceChildren(...children);
    box.scrollTo(scrollLeft, scrollTop);
  };
}

export function saveView(step) {
  const restorers = [...savers.map(save => save()), ...[...document.querySelectorAll("[data-kept]")].map(saveBox)];
  const focused = document.activeElement.closest("#finder")?.querySelector("input") ?? document.activeElement;
  savedViews.delete(step);
  savedViews.set(step, { restorers, focused, top: scrollY });
  if (savedViews.size > MAX_SAVED_VIEWS) savedViews.delete(savedViews.keys().next().value);
}

// Returns whether there was one.
export function restoreView(step) {
  if (!savedViews.has(step)) return false;
  const { restorers, focused, top } = savedViews.get(step);
  document.activeElement.blur();
  for (const restore of restorers) restore();
  focused.focus({ preventScroll: true });
  scrollTo(0, top);
  // Browsers show the focus only after a key, and Back is mostly a click.
  const current = document.activeElement;
  current.classList.add("returned");
  current.addEventListener("blur", () => current.classList.remove("returned"), { once: true });
  return true;
}
