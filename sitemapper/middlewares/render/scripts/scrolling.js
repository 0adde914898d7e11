// Scrolling the page and its panes, a screen at a time, for what loads when it comes into view.

const MAX_PASSES = 50; // each follows a growth, and a feed may have no end
const TIME_PER_SCREEN = 250; // for timers that look at the position
const TIME_PER_HANDLER = 1000; // for one that waits until the scrolling pauses
const TIME_PER_PASS = 2500;
const MIN_STEP = 100;
const WIDE = "pre, table, math"; // these overflow, but load nothing
const DOWN = { edge: "top", at: "scrollTop", size: "scrollHeight", screen: "clientHeight", overflow: "overflowY" };
const ACROSS = { edge: "left", at: "scrollLeft", size: "scrollWidth", screen: "clientWidth", overflow: "overflowX" };

const scrolled = new Map([DOWN, ACROSS].map(axis => [axis, new Set()]));
let isEndless = false;

const isPage = pane => pane === pane.ownerDocument.scrollingElement;
// The body's handlers are the window's.
const listens = target =>
  scrollListeners.has(target) || (target.localName !== "body" && (target.onscroll || target.onscrollend));

function needsScrolling(pane, axis) {
  const page = isPage(pane) && pane.ownerDocument;
  if (pane[axis.size] <= pane[axis.screen] + 1) {
    // What fits into this tall window may overflow a visitor's.
    return axis === DOWN && (page ? watched.size || listens(page.defaultView) || listens(page) : listens(pane));
  }
  if (listens(pane)) return true; // also with `overflow: hidden`, where a script draws the scroll bar
  if (axis === ACROSS && !pane.querySelector(LINKS) && (pane.matches(WIDE) || pane.querySelector(WIDE))) return false;
  return page || /auto|scroll/.test(getComputedStyle(pane)[axis.overflow]);
}

// -1 for a pane that begins at its right or its foot, as in Arabic or in a chat.
function directionOf(pane, axis) {
  pane.scrollTo({ [axis.edge]: -pane[axis.size], behavior: "instant" });
  return pane[axis.at] < 0 ? -1 : 1;
}

// A trigger that has stayed in view fires again only when it is watched anew.
function watchAnew() {
  for (const [by, elements] of watched) for (const each of elements) unwatch.call(by, each), watch.call(by, each);
}

async function moveTo(pane, axis, position) {
  const [before, timerBefore] = [changes, lastTimerId];
  pane.scrollTo({ [axis.edge]: position, behavior: "instant" });
  // The browser's own event comes with a frame, which is most of the cost, and which only observers need.
  for (const type of ["scroll", "scrollend"]) {
    (isPage(pane) ? pane.ownerDocument : pane).dispatchEvent(new Event(type, { bubbles: isPage(pane) }));
  }
  if (observed) await nextFrame();
  await passTime(lastTimerId === timerBefore ? TIME_PER_SCREEN : TIME_PER_HANDLER);
  if (changes !== before) await catchUp();
  collectLinks();
}

// The panes in a row must be scrolled before the row is recycled.
async function scrollPanesIn(outer) {
  const isInside = each => each !== outer && each.nodeType === Node.ELEMENT_NODE && outer.contains(each);
  await scrollAll([...scrollListeners].filter(isInside));
}

async function scrollThrough(pane, axis) {
  let step = 0.9 * Math.min(pane[axis.screen], innerHeight);
  if (!step) return; // it is hidden
  if (pane !== document.scrollingElement) pane.scrollIntoView({ behavior: "instant", block: "nearest" });
  const direction = directionOf(pane, axis);
  for (let pass = 1, from = 0; ; pass++) {
    const [size, links] = [pane[axis.size], linksSeen.size];
    let [grewAt, gainedAt, fresh, skipped] = [null, null, [], false];
    if (from) await moveTo(pane, axis, 0); // a trigger may fire only as the pane reaches it
    watchAnew();
    for (let position = from; position < size - pane[axis.screen] + step && !skipped; position += step) {
      const [shown, known] = [linksShown, linksSeen.size];
      await moveTo(pane, axis, direction * position);
      if (pane[axis.size] > size) grewAt ??= position;
      if (linksSeen.size > known) gainedAt = position;
      if (linksShown !== shown) {
        // A list that draws fewer rows than this window holds has rows between two steps.
        skipped = step > MIN_STEP && fresh.length > 2 && !fresh.some(href => linksShown.has(href));
        fresh = [...linksShown].filter(href => !shown.has(href));
      }
      if (!skipped) await scrollPanesIn(pane);
    }
    if (skipped) {
      step /= 2;
      continue;
    }
    if (grewAt === null || linksSeen.size === links) await runUntilQuiet(TIME_PER_PASS);
    const [hasNewLinks, growth] = [linksSeen.size > links, pane[axis.size] - size];
    if (!hasNewLinks && growth <= step / 4) return; // a ticker's few lines do not count
    if (pass >= MAX_PASSES) return void (isEndless ||= hasNewLinks);
    // A feed need not grow: it may be shorter than the window still, or drop its oldest rows.
    from = Math.max(0, (grewAt ?? (growth > 0 ? from : (gainedAt ?? size - pane[axis.screen]))) - step);
  }
}

async function scrollAll(elements, beforeEach) {
  for (const [axis, panes] of scrolled) {
    for (const pane of elements.filter(each => !panes.has(each) && needsScrolling(each, axis))) {
      if (panes.has(pane)) continue; // with the pane around it
      panes.add(pane);
      beforeEach?.();
      await scrollThrough(pane, axis);
    }
  }
}

// Scrolling one pane may bring another.
async function scrollEverything(beforeEach) {
  for (const panes of scrolled.values()) panes.clear();
  for (let round = 1; !isEndless; round++) {
    const [links, before, elements] = [linksSeen.size, changes, selectAll("*")];
    if (!(observed || scrollListeners.size || timers.size || [window, document, ...elements].some(listens))) return;
    await scrollAll(elements, beforeEach);
    if (round === 1 ? changes === before : linksSeen.size === links) return;
  }
}
