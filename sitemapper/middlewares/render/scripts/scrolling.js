// Scrolling the page and its panes, a screen at a time, for what loads when it comes into view.

const MAX_PASSES = 50; // each follows a growth, and a feed may have no end
const TIME_PER_SCREEN = 250; // for timers that look at the position
const TIME_PER_HANDLER = 1000; // for one that waits until the scrolling pauses
const TIME_PER_PASS = 2500;
const DOWN = { edge: "top", size: "scrollHeight", screen: "clientHeight", overflow: "overflowY" };
const ACROSS = { edge: "left", size: "scrollWidth", screen: "clientWidth", overflow: "overflowX" };

let isEndless = false;

const isPage = pane => pane === pane.ownerDocument.scrollingElement;
const listens = target => scrollListeners.has(target) || target.onscroll || target.onscrollend;

function needsScrolling(pane, axis) {
  const overflows = pane[axis.size] > pane[axis.screen] + 1;
  // What fits into this tall window may overflow a visitor's.
  if (!overflows) return axis === DOWN && (isPage(pane) ? listens(window) || listens(document) : listens(pane));
  if (axis === ACROSS && !pane.querySelector("a[href]")) return false; // code and tables
  return isPage(pane) || /auto|scroll/.test(getComputedStyle(pane)[axis.overflow]);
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

async function scrollThrough(pane, axis) {
  const step = 0.9 * Math.min(pane[axis.screen], innerHeight);
  if (!step) return; // it is hidden
  if (pane !== document.scrollingElement) pane.scrollIntoView({ behavior: "instant" });
  for (let pass = 1, from = 0; ; pass++) {
    const [size, links] = [pane[axis.size], linksSeen.size];
    let grewAt = null;
    // A trigger that has stayed in view fires again only after it has been out of it.
    if (from) await moveTo(pane, axis, 0);
    for (let position = from; position < size - pane[axis.screen] + step; position += step) {
      await moveTo(pane, axis, position);
      if (pane[axis.size] > size) grewAt ??= position;
    }
    if (grewAt === null || linksSeen.size === links) await runUntilQuiet(TIME_PER_PASS);
    const hasNewLinks = linksSeen.size > links;
    if (pane[axis.size] - size <= (hasNewLinks ? 0 : step / 4)) return; // a ticker's few lines do not count
    if (pass === MAX_PASSES) return void (isEndless ||= hasNewLinks);
    from = Math.max(0, (grewAt ?? from) - step);
  }
}

// Scrolling one pane may bring another.
async function scrollEverything() {
  const scrolled = new Map([DOWN, ACROSS].map(axis => [axis, new Set()]));
  for (let links; links !== linksSeen.size && !isEndless; ) {
    links = linksSeen.size;
    const elements = selectAll("*");
    if (!(observed || scrollListeners.size || timers.size || [window, document, ...elements].some(listens))) return;
    for (const [axis, panes] of scrolled) {
      for (const pane of elements.filter(each => !panes.has(each) && needsScrolling(each, axis))) {
        panes.add(pane);
        await scrollThrough(pane, axis);
      }
    }
  }
}
