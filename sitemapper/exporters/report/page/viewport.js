// Moving about the map. It scrolls as any box does, so touch needs no help; the mouse can also drag and zoom.

import { byId } from "./dom.js";
import { narrowScreen } from "./layout.js";

const frame = byId("frame");
const canvas = byId("canvas");
const CLEARANCE = 14;
const CLICK_SLOP = 5; // pixels that a click may move before it is a drag
const MIN_READABLE_SCALE = 0.8;
let scale = 1;

export function resizeCanvas({ width, height }) {
  canvas.style.setProperty("--width", `${width}px`);
  canvas.style.setProperty("--height", `${height}px`);
}

function zoomBy(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
  const before = scale;
  const [left, top] = [frame.scrollLeft + x, frame.scrollTop + y];
  scale = Math.min(Math.max(scale * factor, 0.2), 2);
  canvas.style.setProperty("--scale", scale);
  frame.scrollTo((left * scale) / before - x, (top * scale) / before - y);
}

// No smaller than can be read: a long branch scrolls instead.
export function zoomToFit() {
  const { width, height } = canvas.getBoundingClientRect();
  const fitting = Math.min(frame.clientWidth / width, frame.clientHeight / height, 1 / scale);
  zoomBy(Math.max(fitting, MIN_READABLE_SCALE / scale));
}

// Scrolls the map as little as it takes to show each in turn, so the last is sure to show.
export function bringIntoFrame(...elements) {
  if (narrowScreen.matches) return;
  const shortfall = (start, end, room) => Math.min(start - CLEARANCE, Math.max(0, end + CLEARANCE - room));
  for (const element of elements.filter(Boolean)) {
    const [box, { left, top }] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
    frame.scrollBy(
      shortfall(box.left - left, box.right - left, frame.clientWidth),
      shortfall(box.top - top, box.bottom - top, frame.clientHeight),
    );
  }
}

function onWheel(event) {
  if (narrowScreen.matches || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  const { left, top } = frame.getBoundingClientRect();
  zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200), event.clientX - left, event.clientY - top);
}

function allowDragging() {
  let last = null;
  let travelled = 0;
  canvas.addEventListener("pointerdown", event => {
    last = event.pointerType === "mouse" && event.button === 0 ? event : null;
    travelled = 0;
  });
  addEventListener("pointerup", () => (last = null));
  addEventListener("pointermove", event => {
    if (!last) return;
    const [dx, dy] = [last.clientX - event.clientX, last.clientY - event.clientY];
    frame.scrollBy(dx, dy);
    travelled += Math.hypot(dx, dy);
    last = event;
  });
  canvas.addEventListener("click", event => travelled > CLICK_SLOP && event.stopPropagation(), { capture: true });
}

export function startViewport() {
  allowDragging();
  frame.addEventListener("wheel", onWheel, { passive: false });
  byId("zoom-in").addEventListener("click", () => zoomBy(1.25));
  byId("zoom-out").addEventListener("click", () => zoomBy(0.8));
}
