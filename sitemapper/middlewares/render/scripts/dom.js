// Reading the page: its markup, and the links that it showed at any time.

const shadowRoots = new Set(); // closed ones too
let changes = 0;
const observer = new MutationObserver(() => changes++);
const observe = root => observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href"] });

function addShadowRoot(root) {
  shadowRoots.add(root);
  observe(root);
  return root;
}

// Those that the HTML declares were attached by no script.
function findShadowRoots(root = document) {
  for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) findShadowRoots(addShadowRoot(shadowRoot));
}

const inlineFrames = root => [...root.querySelectorAll("iframe[srcdoc]")].filter(frame => frame.contentDocument);

function selectAll(selector) {
  const roots = [document, ...[...shadowRoots].filter(root => root.isConnected)];
  for (const root of roots) roots.push(...inlineFrames(root).map(frame => frame.contentDocument));
  return roots.flatMap(root => [...root.querySelectorAll(selector)]);
}

// A list that recycles its rows, or a carousel, never holds all of its links at once.
const linksSeen = new Map();
let changesSeen = -1;
let lastNewLink = 0;
const currentLinks = () => selectAll("a[href], area[href]");

function collectLinks() {
  if (changesSeen === changes) return;
  changesSeen = changes;
  for (const link of currentLinks()) {
    const href = link.getAttribute("href");
    if (linksSeen.has(href)) continue;
    linksSeen.set(href, link.outerHTML);
    lastNewLink = pageTime;
  }
}

// Shadow roots become declarative ones, and a frame's `srcdoc` becomes what the frame now shows.
function markupOf({ doctype, head, documentElement: root }) {
  // A parser ends the head at the first of these, and would miss a canonical that follows.
  head?.append(...head.querySelectorAll(":scope > :not(base, link, meta, noscript, script, style, template, title)"));
  const startTag = element => element.cloneNode().outerHTML.replace(/<\/[^<]+>$/, "");
  let markup = root.getHTML({ shadowRoots: [...shadowRoots] });
  for (const frame of selectAll("iframe[srcdoc]")) {
    if (frame.ownerDocument !== root.ownerDocument || !frame.contentDocument?.documentElement) continue;
    const live = Object.assign(frame.cloneNode(), { srcdoc: markupOf(frame.contentDocument) });
    markup = markup.replace(startTag(frame), () => startTag(live));
  }
  return (doctype ? "<!doctype html>" : "") + startTag(root) + markup;
}

function takeSnapshot() {
  return { markup: markupOf(document), hrefs: new Set(currentLinks().map(link => link.getAttribute("href"))) };
}

function withMissingLinks({ markup, hrefs }) {
  return markup + [...linksSeen].map(([href, link]) => (hrefs.has(href) ? "" : link)).join("");
}
