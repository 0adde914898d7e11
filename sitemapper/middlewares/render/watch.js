// Runs before a page's own scripts, so that the crawler can tell when the page has settled and read it whole.
(() => {
  const LONGEST_AWAITED_TIMER = 2500;
  const QUIET = 200; // with no request, timer or change
  const RESTLESS = 3000; // with no new link, on a page that polls or animates for ever
  const MOST_SCROLLS = 10;

  // tab.py fills in the referer of a page without scripts.
  // Only a script could tell, and laying a page out costs more than all the rest.
  if (document.referrer === "INERT_REFERER") {
    const hiding = new CSSStyleSheet();
    hiding.replaceSync(":root { display: none !important }");
    document.adoptedStyleSheets = [hiding];
  }

  // Taken now, since a page may replace them.
  const { setTimeout: set, clearTimeout: clear, requestAnimationFrame, fetch, Promise } = window;
  const now = performance.now.bind(performance);

  const timers = new Set();
  let requests = 0;
  let lastChange = 0;
  let wake = () => {};
  const changed = () => {
    lastChange = now();
    wake();
  };

  const observer = new MutationObserver(changed);
  const observe = root => observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href", "src"] });
  observe(document);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    observe(root);
    return root;
  };

  window.setTimeout = (callback, delay, ...rest) => {
    const timer = set(callback, delay, ...rest);
    if (!(delay > LONGEST_AWAITED_TIMER)) {
      timers.add(timer);
      set(() => timers.delete(timer) && changed(), delay); // what it began may not show yet
    }
    return timer;
  };
  window.clearTimeout = timer => {
    if (timers.delete(timer)) wake();
    clear(timer);
  };

  // React and others render in slices, which they queue as messages, and change nothing until the last.
  const { postMessage } = MessagePort.prototype;
  MessagePort.prototype.postMessage = function (...given) {
    lastChange = now();
    postMessage.apply(this, given);
  };

  // The crawler sees requests too, but only after a trip through the browser, which is slow on a busy machine.
  const { send } = XMLHttpRequest.prototype;
  const answered = () => {
    requests--;
    changed();
  };
  const counted = begin =>
    function (...given) {
      requests++;
      return begin.apply(this, given).finally(answered);
    };
  window.fetch = counted(fetch.bind(window));
  for (const name of ["arrayBuffer", "blob", "json", "text"]) Response.prototype[name] = counted(Response.prototype[name]);
  XMLHttpRequest.prototype.send = function (...given) {
    send.apply(this, given);
    if (this.readyState === XMLHttpRequest.DONE) return; // it was synchronous
    requests++;
    this.addEventListener("loadend", answered, { once: true });
  };

  window.open = () => null;
  window.print = () => {};

  function shadowRoots() {
    const roots = [document];
    for (const root of roots) for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
    return roots.slice(1);
  }

  function countLinks() {
    const links = [document, ...shadowRoots()].flatMap(root => [...root.querySelectorAll("a[href]")]);
    return new Set(links.map(link => link.getAttribute("href"))).size;
  }

  const isLoaded = () => document.readyState === "complete";
  // These give the time that they took, less what a busy machine added.
  const sleep = time => new Promise(done => set(done, time, time));
  function nextChange(longest) {
    const began = now();
    return new Promise(done => set((wake = () => done(Math.min(now() - began, longest))), longest));
  }

  const nextFrame = () =>
    new Promise(done => {
      requestAnimationFrame(() => set(done));
      set(done, RESTLESS);
    });

  // A busy machine may not have drawn a frame, after which observers report, in all the quiet time. Nor may the
  // crawler have heard of an import yet; it has once it refuses this request, which queues behind.
  async function staysQuiet() {
    const before = lastChange;
    await nextFrame();
    await Promise.all([nextFrame(), fetch("https://sitemapper.invalid/").catch(() => {})]);
    return lastChange === before && !(timers.size + requests);
  }

  // True once the page is quiet, and false once it has gained no link for long. It was last answered at `since`.
  async function calm(since) {
    let links = countLinks();
    for (let patience = RESTLESS; patience > 0; ) {
      const quietIn = Math.max(lastChange, since) + QUIET - now();
      if (timers.size + requests) {
        patience -= await nextChange(QUIET); // so a stall costs no more patience than that
        patience -= await sleep(QUIET / 4); // a busy page's changes are taken in batches
      } else if (quietIn > 0) {
        patience -= await sleep(quietIn);
      } else if (await staysQuiet()) {
        return true;
      }
      const before = links;
      if ((links = countLinks()) !== before) patience = RESTLESS;
    }
    return false;
  }

  let scrolls = 0;
  let scrolledHeight = 0;
  let lastStep = 0;
  const hasUnseenPart = () =>
    scrolls < MOST_SCROLLS && document.documentElement.scrollHeight > Math.max(innerHeight, scrolledHeight);

  // For what loads when it comes into view.
  async function passOver() {
    const height = document.documentElement.scrollHeight;
    for (let top = scrollY; top < height - innerHeight; ) {
      top += Math.max(innerHeight, height / 20);
      scrollTo({ top, behavior: "instant" });
      await nextFrame();
    }
    return height;
  }

  // Some of the page's scripts may not be watching yet. So this pass does not count, and ends where it began.
  let earlyPass = null;
  let isScrolling = false;
  function scrollEarly() {
    earlyPass ??= loading.then(async () => {
      if (isScrolling) return;
      const top = scrollY;
      await passOver();
      scrollTo({ top, behavior: "instant" });
      await nextFrame();
    });
  }

  async function scroll() {
    isScrolling = true;
    await earlyPass;
    earlyPass = null;
    const height = await passOver();
    [scrolls, scrolledHeight, lastStep, isScrolling] = [scrolls + 1, height, now(), false];
  }

  const held = [];
  let parsedWhole = false;
  addEventListener("DOMContentLoaded", () => (parsedWhole = true), true);
  const loading = new Promise(done =>
    document.addEventListener("readystatechange", () => isLoaded() && done((lastStep = now()))),
  );

  Object.defineProperty(window, "__sitemapper", {
    value: {
      // Waits for a page that was last answered `idle` ms ago.
      async settle(idle) {
        const lastAnswer = now() - idle;
        await loading;
        const isQuiet = await calm(Math.max(lastAnswer, lastStep));
        return { isRestless: !isQuiet, hasUnseenPart: hasUnseenPart() };
      },
      // The few lines that a ticker has added since the last scroll do not count.
      isUnscrolled: () => hasUnseenPart() && document.documentElement.scrollHeight > scrolledHeight + innerHeight / 4,
      scroll,
      scrollEarly,
      // Chromium stops parsing a page that begins to leave, even if it then stays.
      holdNavigations: () =>
        navigation.addEventListener("navigate", event => {
          if (event.destination.sameDocument || event.navigationType === "reload" || event.formData) return;
          held.push(event.destination.url);
          event.preventDefault();
        }),
      read: () => ({
        loaded: isLoaded(),
        url: location.href,
        held,
        parsedWhole,
        markup: (document.doctype ? "<!doctype html>" : "") + document.documentElement.getHTML({ shadowRoots: shadowRoots() }),
      }),
    },
  });
})();
