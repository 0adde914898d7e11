// Virtual time. The page's timers wait here until `runTimer` is called, and its clocks then jump ahead to match.
// So an hour's timer costs no more than a second's, and the order of events does not depend on the machine's speed.

// Taken now, since they are replaced below, and a page may replace them again.
const { setTimeout: setRealTimeout, requestAnimationFrame: requestRealFrame, fetch: realFetch, Promise } = window;
const realNow = performance.now.bind(performance);

const FRAME = 16;
// A timer's `work` is that of the chain of timers that led to it. Past the limit, as in an animation or a poll that
// never ends, the chain is slowed down more and more.
const FULL_SPEED_WORK = 600;
const REQUEST_WORK = 25;
const DELAY_PER_WORK = 40;

const timers = new Map();
let lastTimerId = 0;
let pageTime = 0;
let skipped = 0; // what the page's clocks are ahead by
let cause = { work: 0 }; // the timer that ran last, and so led to whatever happens now
const now = () => realNow() + skipped;

function setTimer(callback, delay, repeats = false, id = ++lastTimerId) {
  const wait = Math.max(delay | 0, 1, (cause.work - FULL_SPEED_WORK) * DELAY_PER_WORK);
  timers.set(id, { id, callback, delay, repeats, cause, due: pageTime + wait, notBefore: now() + wait });
  return id;
}

function nextTimer() {
  let next = null;
  for (const timer of timers.values()) if (!next || timer.due < next.due) next = timer;
  return next;
}

function runTimer({ id, callback, delay, repeats, due, notBefore, cause: { work } }) {
  timers.delete(id);
  pageTime = due;
  skipped += Math.max(0, Math.ceil(notBefore - now()));
  cause = { work: work + 1 };
  if (repeats) setTimer(callback, delay, repeats, id);
  const began = realNow();
  try {
    callback();
  } catch (error) {
    reportError(error);
  }
  cause.work += Math.min(Math.floor(realNow() - began), REQUEST_WORK);
}

function installClock(view) {
  const timer = repeats => (code, delay, ...rest) =>
    setTimer(() => (typeof code === "function" ? code.apply(view, rest) : view.eval(String(code))), delay, repeats);
  view.setTimeout = timer(false);
  view.setInterval = timer(true);
  view.requestAnimationFrame = callback => setTimer(() => callback(view.performance.now()), FRAME);
  view.requestIdleCallback = callback => setTimer(() => callback({ didTimeout: false, timeRemaining: () => 50 }), FRAME);
  view.clearTimeout = view.clearInterval = view.cancelAnimationFrame = view.cancelIdleCallback = id =>
    void timers.delete(Number(id));
  const postTask = view.scheduler.postTask.bind(view.scheduler);
  view.scheduler.postTask = (task, { delay, ...options } = {}) =>
    new Promise(done => setTimer(done, delay)).then(() => postTask(task, options));

  const sinceOrigin = view.performance.now.bind(view.performance);
  view.performance.now = () => sinceOrigin() + skipped;
  const RealDate = view.Date;
  const sinceEpoch = RealDate.now;
  const today = (RealDate.now = () => sinceEpoch() + skipped);
  view.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => String(new RealDate(today())),
    construct: (_, given, kind) => Reflect.construct(RealDate, given.length ? given : [today()], kind),
  });
}
