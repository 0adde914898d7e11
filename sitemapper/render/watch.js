// Runs before a page's own scripts, so that the crawler can tell when the page has settled and read it whole.
(() => {
  const LONGEST_AWAITED_TIMER = 2500;
  const timers = new Set();
  let changes = 0;
  let requests = 0;

  const observer = new MutationObserver(() => changes++);
  const observe = root => observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href", "src"] });
  observe(document);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    observe(root);
    return root;
  };

  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (callback, delay, ...rest) => {
    const timer = set(callback, delay, ...rest);
    if (!(delay > LONGEST_AWAITED_TIMER)) {
      timers.add(timer);
      set(() => timers.delete(timer) && changes++, delay); // what it began may not show yet
    }
    return timer;
  };
  window.clearTimeout = timer => {
    timers.delete(timer);
    clear(timer);
  };

  // The crawler sees requests too, but only after a trip through the browser, which is slow on a busy machine.
  const { fetch } = window;
  const { send } = XMLHttpRequest.prototype;
  const answered = () => {
    requests--;
    changes++;
  };
  window.fetch = (...given) => {
    requests++;
    return fetch(...given).finally(answered);
  };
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

  Object.defineProperty(window, "__sitemapper", {
    value: {
      state: () => ({
        loaded: document.readyState === "complete",
        pending: timers.size + requests,
        changes,
        links: new Set([document, ...shadowRoots()].flatMap(root => [...root.querySelectorAll("a[href]")].map(a => a.getAttribute("href")))).size,
        height: document.documentElement.scrollHeight > innerHeight ? document.documentElement.scrollHeight : 0,
      }),
      async scroll() {
        const { scrollHeight } = document.documentElement;
        for (let top = scrollY; top < scrollHeight - innerHeight; ) {
          top += Math.max(innerHeight, scrollHeight / 20);
          scrollTo({ top, behavior: "instant" });
          await new Promise(done => requestAnimationFrame(() => set(done)));
        }
      },
      read: () => ({
        url: location.href,
        markup: (document.doctype ? "<!doctype html>" : "") + document.documentElement.getHTML({ shadowRoots: shadowRoots() }),
      }),
    },
  });
})();
