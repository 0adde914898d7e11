// Letting the page work: its timers run one at a time, each once the page has nothing else to do.

const MIN_SYNC_INTERVAL = 250;
const QUIET = 100; // of real time, for work that cannot be seen, such as a database's
const WORKER_TIME = 2500; // a worker's timers run in real time
const MAX_DELIVERY_TIME = 1000;

let messages = 0;
let bodiesBeingRead = 0;
let hasAsked = false;
let hasSlowRequests = false;
let hasNewWorker = false;
const watched = new Map(); // by IntersectionObserver, the elements that it watches for coming into view
let observed = 0;
const scrollListeners = new Set();
let syncedAt = 0;

const arrived = new Set();
const { observe: watch, unobserve: unwatch } = IntersectionObserver.prototype;
const readJson = Response.prototype.json;

const sleep = time => new Promise(done => setRealTimeout(done, time));
const { port1, port2 } = new MessageChannel();
const postToSelf = port2.postMessage.bind(port2);
const nextTask = () => new Promise(done => postToSelf(void (port1.onmessage = done)));
// Observers report just after a frame.
const nextFrame = () => new Promise(done => (requestRealFrame(done), setRealTimeout(done, 3000))).then(nextTask);

function spy(owner, name, notice) {
  const original = owner[name];
  owner[name] = function (...given) {
    const result = original.apply(this, given);
    notice(result, this, ...given);
    return result;
  };
}

function installSpies(view) {
  observe(view.document);
  spy(view.Element.prototype, "attachShadow", addShadowRoot);
  spy(view, "fetch", () => (hasAsked = true));
  spy(view.XMLHttpRequest.prototype, "send", (_, request) => {
    hasAsked = true;
    const onHeaders = () => {
      if (request.readyState !== request.HEADERS_RECEIVED) return;
      bodiesBeingRead++;
      request.addEventListener("loadend", () => bodiesBeingRead--, { once: true });
    };
    request.addEventListener("readystatechange", onHeaders, { once: true });
  });
  const onArrival = entries => entries.getEntries().forEach(({ name }) => arrived.add(name.split("#")[0]));
  new view.PerformanceObserver(onArrival).observe({ type: "resource" });
  for (const name of ["arrayBuffer", "blob", "bytes", "json", "text"]) {
    spy(view.Response.prototype, name, body => (bodiesBeingRead++, body.catch(() => {}).then(() => bodiesBeingRead--)));
  }
  // React and others render in slices, which they queue as messages.
  spy(view.MessagePort.prototype, "postMessage", () => messages++);
  view.addEventListener("message", () => messages++);
  const { prototype: observers } = view.IntersectionObserver;
  spy(observers, "observe", (_, by, element) => {
    observed++;
    watched.set(by, (watched.get(by) ?? new Set()).add(element));
  });
  spy(observers, "unobserve", (_, by, element) => watched.get(by)?.delete(element));
  spy(observers, "disconnect", (_, by) => watched.delete(by));
  spy(view.EventTarget.prototype, "addEventListener", (_, on, type) => /^scroll/.test(type) && scrollListeners.add(on ?? view));
  view.Worker = new Proxy(view.Worker, {
    construct: (...given) => ((hasNewWorker = true), Reflect.construct(...given)),
  });
}

// Only the crawler sees all requests, imports among them. This one queues behind them, and is answered once they are.
// True if there were any since the last time.
async function waitForRequests(path = "") {
  hasAsked = false;
  const state = await realFetch(SYNC_URL + path).then(answer => readJson.call(answer), () => sleep(QUIET));
  if (!state) return true; // a navigation cancelled it
  hasSlowRequests = state.open > 0;
  // On a busy machine a large script arrives well after it was sent. A worker's never shows here.
  for (let n = 0; n < MAX_DELIVERY_TIME / 10 && state.scripts.some(url => !arrived.has(url)); n++) await sleep(10);
  return state.answered > 0;
}

async function finishWork({ sync = false } = {}) {
  let wasAnswered = false;
  for (let before; before !== messages || sync || hasAsked || bodiesBeingRead; ) {
    before = messages;
    await nextTask();
    await nextTask();
    if (bodiesBeingRead) await sleep(1);
    if (sync || hasAsked) {
      sync = await waitForRequests();
      wasAnswered ||= sync;
      syncedAt = pageTime;
    }
  }
  if (wasAnswered) cause.work += REQUEST_WORK;
}

// Before time moves on by much, the page gets what it would have had by then.
async function catchUp() {
  for (const animation of document.getAnimations()) {
    const willEnd = animation.playbackRate && animation.effect.getComputedTiming().endTime < Infinity;
    if (willEnd && animation.playState === "running") animation.finish();
  }
  await nextFrame();
  await finishWork({ sync: true });
  if (!hasNewWorker) return;
  await sleep(WORKER_TIME);
  hasNewWorker = false;
  await finishWork({ sync: true });
}

async function runTimersFor(duration) {
  const end = pageTime + duration;
  await finishWork();
  for (let timer; (timer = nextTimer()) && timer.due <= end; ) {
    // Asking the crawler before each timer would make a ticking clock cost more than its page.
    if (timer.due - syncedAt > Math.max(MIN_SYNC_INTERVAL, syncedAt / 2)) {
      await catchUp();
      if (timer === nextTimer()) syncedAt = timer.due;
      continue;
    }
    // A link that is replaced at once may be a template's placeholder.
    if (timer.due > MIN_SYNC_INTERVAL && timer.due >> 8 !== pageTime >> 8) collectLinks();
    runTimer(timer);
    await finishWork();
  }
  cause = { work: 0 };
}

// Also where no timer is due that soon, so that many short waits add up.
async function passTime(duration) {
  const end = pageTime + duration;
  await runTimersFor(duration);
  if (timers.size) pageTime = end;
}

// Runs that much of the page's time, and ends once nothing more follows from it.
async function runUntilQuiet(duration) {
  const end = pageTime + duration;
  for (let before; before !== changes + lastTimerId + messages; ) {
    await runTimersFor(end - pageTime);
    before = changes + lastTimerId + messages;
    await sleep(QUIET);
    await catchUp();
  }
  collectLinks();
}
