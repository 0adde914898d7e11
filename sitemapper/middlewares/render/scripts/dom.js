// Reading the page: its markup, and the links that it showed at any time.

const WATCHED_CHANGES = { subtree: true, childList: true, attributeFilter: ["href"] };
const FRAME_NUMBER = "data-sitemapper-frame";

const shadowRoots = new Set(); // closed ones too
let changes = 0;
const observer = new MutationObserver(() => changes++);
const observe = root => observer.observe(root, WATCHED_CHANGES);

function addShadowRoot(root) {
  shadowRoots.add(root);
  observe(root);
  changes++;
}

// Those that markup declares were attached by no script.
function findShadowRoots() {
  for (let known; known !== shadowRoots.size; ) {
    known = shadowRoots.size;
    for (const { shadowRoot: root } of selectAll("*")) if (root && !shadowRoots.has(root)) addShadowRoot(root);
  }
}

// What a frame shows is the page's own, unless it has a URL.
const isInline = frame => frame.hasAttribute("srcdoc") || /^(about:|javascript:|$)/.test(frame.src);
const inlineFrames = root =>
  [...root.querySelectorAll("iframe")].filter(frame => isInline(frame) && frame.contentDocument?.documentElement);

function selectAll(selector) {
  const roots = [document, ...[...shadowRoots].filter(root => root.isConnected)];
  for (const root of roots) roots.push(...inlineFrames(root).map(frame => frame.contentDocument));
  return roots.flatMap(root => [...root.querySelectorAll(selector)]);
}

// A list that recycles its rows, or a carousel, never holds all of its links at once.
const LINKS = "a[href], area[href]";
const linksSeen = new Map();
let linksShown = new Set();
let changesSeen = -1;
let lastNewLink = 0;

// As the page would have to write it. A frame may have a base and ids of its own.
const hrefOf = link => (link.ownerDocument === document ? link.getAttribute("href") : absoluteHref(link));

function absoluteHref(link) {
  const href = link.getAttribute("href");
  return href.startsWith("#") ? "" : (URL.parse(href, link.baseURI)?.href ?? href);
}

function rememberLink(href, markup) {
  linksSeen.set(href, markup);
  lastNewLink = pageTime;
}

function markupOfLink(link, href) {
  if (href === link.getAttribute("href")) return link.outerHTML;
  const copy = link.cloneNode(true);
  copy.setAttribute("href", href);
  return copy.outerHTML;
}

function collectLinks() {
  if (changesSeen === changes) return;
  changesSeen = changes;
  linksShown = new Set();
  for (const link of selectAll(LINKS)) {
    const href = hrefOf(link);
    linksShown.add(href);
    if (!linksSeen.has(href)) rememberLink(href, markupOfLink(link, href));
  }
}

// The page cannot look into a sandboxed frame, so the frame reports its links.
function reportLinksToPage() {
  const report = () => {
    const links = [...document.querySelectorAll(LINKS)].map(link => [absoluteHref(link), link]);
    top.postMessage({ __sitemapper: links.map(([href, link]) => [href, markupOfLink(link, href)]) }, "*");
  };
  const begin = () => (report(), new MutationObserver(report).observe(document, WATCHED_CHANGES));
  addEventListener("DOMContentLoaded", begin, true);
}

function onReportOfLinks(event) {
  if (!event.data?.__sitemapper) return;
  event.stopImmediatePropagation();
  for (const [href, markup] of event.data.__sitemapper) if (!linksSeen.has(href)) rememberLink(href, markup);
}

// Shadow roots become declarative ones, and a frame's `srcdoc` becomes what the frame now shows.
function markupOf({ compatMode, head, documentElement: root }) {
  // A parser ends the head at the first of these, and would miss a canonical that follows.
  head?.append(...head.querySelectorAll(":scope > :not(base, link, meta, noscript, script, style, template, title)"));
  const startTag = element => element.cloneNode().outerHTML.replace(/<\/[^<]+>$/, "");
  const isOwn = each => each.isConnected && each.ownerDocument === root.ownerDocument;
  const frames = [root, ...[...shadowRoots].filter(isOwn)].flatMap(inlineFrames);
  frames.forEach((frame, n) => frame.setAttribute(FRAME_NUMBER, n)); // their tags may be alike
  let markup = root.getHTML({ shadowRoots: [...shadowRoots] });
  for (const frame of frames) {
    const written = startTag(frame);
    frame.removeAttribute(FRAME_NUMBER);
    const live = Object.assign(frame.cloneNode(), { srcdoc: markupOf(frame.contentDocument) });
    markup = markup.replace(written, () => startTag(live));
  }
  return (compatMode === "BackCompat" ? "" : "<!doctype html>") + startTag(root) + markup;
}

function takeSnapshot() {
  findShadowRoots();
  const hrefs = new Set(selectAll(LINKS).map(hrefOf));
  return { markup: markupOf(document), hrefs, title: document.title, path: location.pathname + location.search };
}

function withMissingLinks({ markup, hrefs }) {
  return markup + [...linksSeen].map(([href, link]) => (hrefs.has(href) ? "" : link)).join("");
}
