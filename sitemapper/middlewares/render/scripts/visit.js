// A visit to a page, from its first script to its markup. tab.py joins the scripts of this folder into one.

const REDIRECT_TIME = 2500; // a page that leaves later than this was there to be read
const CONTENT_TIME = 5000; // what comes later, such as an offer or a lock screen, counts only for its links
const LINK_TIME = 60000;
const LAST_STRETCH = 10000; // a page that still adds links this near the end may have more

const held = []; // navigations that the crawler must ask about
const laterTargets = [];
let holdsNavigations = false;
let parsedWhole = false;
let url = null;
let snapshot = null;
let problem = "its time ran out before its scripts had finished";

const isLoaded = () => document.readyState === "complete";
const loading = new Promise(done => document.addEventListener("readystatechange", () => isLoaded() && done()));

// Chromium stops parsing a page that begins to leave, even if it then stays.
function onNavigate(event) {
  if (event.destination.sameDocument) return;
  if (event.navigationType === "reload" || event.destination.url === location.href) {
    if (url && linksSeen.size) return event.preventDefault(); // it only keeps itself fresh
  } else if (!event.formData && (holdsNavigations || url || pageTime > REDIRECT_TIME)) {
    (url || pageTime > REDIRECT_TIME ? laterTargets : held).push(event.destination.url);
    return event.preventDefault();
  }
  hasAsked = true;
}

async function visit() {
  while (!isLoaded()) {
    await Promise.race([loading, sleep(1000)]);
    if (!isLoaded()) await passTime(1000); // its loading may depend on one
  }
  findShadowRoots();
  await runUntilQuiet(CONTENT_TIME);
  url = location.href; // feeds change it as they are scrolled
  let unscrolled;
  await scrollEverything(() => (unscrolled ??= takeSnapshot()));
  snapshot = takeSnapshot();
  // Some go on into the next article, with its title and its canonical.
  const hasTurned = ({ title, path }) => title && (title !== snapshot.title || path !== snapshot.path);
  if (unscrolled && hasTurned(unscrolled)) snapshot = unscrolled;

  const reasonsToScroll = () => [linksSeen.size, observed, scrollListeners.size].join();
  const [before, end] = [reasonsToScroll(), pageTime + LINK_TIME];
  if (timers.size) await runUntilQuiet(LINK_TIME);
  const isStillAdding = timers.size && lastNewLink > end - LAST_STRETCH;
  if (reasonsToScroll() !== before && !isStillAdding) await scrollEverything();
  if (!snapshot.hrefs.size && linksSeen.size) snapshot = takeSnapshot(); // the first was of a splash screen
  problem = isEndless || isStillAdding ? "its scripts never stopped adding links" : null;

  // Time went on without the slowest requests, which may be long polls.
  while (hasSlowRequests && (await waitForRequests("all"))) {
    await runUntilQuiet(CONTENT_TIME);
    await scrollEverything();
    snapshot = takeSnapshot();
  }
  return read();
}

function read() {
  const markup = withMissingLinks(snapshot ?? takeSnapshot());
  return { loaded: isLoaded(), url: url ?? location.href, markup, held, laterTargets, parsedWhole, problem };
}

function leave() {
  navigation.removeEventListener("navigate", onNavigate);
  location.replace("about:blank");
}

function install(view) {
  installClock(view);
  installSpies(view);
  view.open = () => null;
  view.print = () => {};
}

if (window === top) {
  Object.defineProperty(window, "__sitemapper", {
    value: { visit, read, leave, install, holdNavigations: () => (holdsNavigations = true) },
  });
  // Laying a page out costs more than all the rest, and only a script could tell. None needs it painted.
  // Scroll anchoring would hold the window at the foot of a feed, which would then load without end.
  const isInert = document.referrer === INERT_REFERER;
  const style = new CSSStyleSheet();
  style.replaceSync(`:root { ${isInert ? "display: none" : "opacity: 0"} !important; overflow-anchor: none }`);
  document.adoptedStyleSheets = [style];
  addEventListener("DOMContentLoaded", () => (parsedWhole = true), true);
  navigation.addEventListener("navigate", onNavigate);
  addEventListener("message", onReportOfLinks, true);
  if (!isInert) install(window);
} else if (frameElement) {
  top.__sitemapper.install(window); // a frame of the page's own origin shares its time
} else if (location.href === "about:srcdoc") {
  reportLinksToPage();
}
