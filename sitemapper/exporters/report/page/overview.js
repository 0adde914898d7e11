// The whole site at once: a tile for each branch, as large as its share of the pages and coloured by its faults.

import { byId, fill, html, spoken } from "./dom.js";
import { narrowScreen } from "./layout.js";
import { describeFaults, placeOf } from "./links.js";
import { goToBranch } from "./map.js";
import { goTo, watch } from "./state.js";
import { counted, number } from "./text.js";
import { squarify } from "./treemap.js";
import { VIEWS, currentView, labelOf, newBranch, treeFor } from "./trees.js";

const CAPTION_HEIGHT = 20;
const MOST_SECTIONS = 20;
// In square pixels. Smaller branches share a tile.
const SMALLEST_SECTION = 2400;
const SMALLEST_PART = 260;

const pagesIn = branch => branch.children.reduce((size, child) => size - (child.isAside ? child.size : 0), branch.size);

// Past a start that only redirects, or a folder that holds everything.
export function topOf(root) {
  const sections = root.children.filter(child => !child.isAside);
  return sections.length === 1 && sections[0].children.length && !root.parent?.parent ? topOf(sections[0]) : root;
}

// Its largest children, and one last part that holds the other children and its own page.
export function partsOf(branch, smallest, most = Infinity) {
  const bySize = branch.children.filter(child => !child.isAside).sort((a, b) => b.size - a.size);
  const parts = bySize.slice(0, most).filter(child => child.size >= smallest);
  const rest = Object.assign(newBranch(parts.length ? "Other pages" : "Pages"), {
    children: bySize.slice(parts.length),
    size: branch.size,
    ailing: { ...branch.ailing },
    leadsTo: branch.leadsTo ?? branch,
  });
  for (const part of [...parts, ...branch.children.filter(child => child.isAside)]) {
    rest.size -= part.size;
    for (const kind in rest.ailing) rest.ailing[kind] -= part.ailing[kind];
  }
  if (rest.size === 1 && !rest.children.length) rest.label = labelOf(rest.leadsTo);
  return rest.size ? [...parts, rest] : parts;
}

function healthOf({ ailing, size }) {
  const severity = ["error", "warning"].find(each => ailing[each]);
  if (!severity && ailing.skipped > size / 2) return { tone: "skipped", strength: 0, words: ["mostly not read"] };
  if (!severity) return { tone: "clean", strength: 0, words: [] };
  const words = [`${counted(ailing[severity], "page")} with ${severity}s`];
  return { tone: severity, strength: ailing[severity] / size, words };
}

function openTile(event, branch) {
  event.stopPropagation();
  const target = branch.leadsTo ?? branch;
  if (target.page) goTo(placeOf(target.page));
  else goToBranch(target);
}

// Places are percentages, so that the picture also fits a sheet of paper.
function tilesOf(branch, room, isTop) {
  const smallest = isTop ? SMALLEST_SECTION : SMALLEST_PART;
  const pagesPerPixel = pagesIn(branch) / (room.width * room.height);
  const parts = partsOf(branch, smallest * pagesPerPixel, isTop ? MOST_SECTIONS : Infinity);
  parts.sort((a, b) => b.size - a.size);
  if (!isTop && parts.length < 2) return null;
  const boxes = squarify(
    parts.map(part => part.size),
    { x: 0, y: 0, ...room },
  );
  const percent = (length, whole) => `${(100 * length) / whole}%`;
  return parts.map((part, place) => {
    const { x, y, width, height } = boxes[place];
    const { tone, strength, words } = healthOf(part);
    const title = [labelOf(part), counted(part.size, "page"), ...describeFaults(part.faults), ...words].join(", ");
    const style = `left:${percent(x, room.width)};top:${percent(y, room.height)};--strength:${strength};
      width:${percent(width, room.width)};height:${percent(height, room.height)}`;
    const attributes = { class: `tile ${tone}`, style, title, click: event => openTile(event, part) };
    const face = html("span", { class: "face", "aria-hidden": true }, tileContent(part, width, height, isTop));
    return isTop ? html("button", attributes, face, spoken(title)) : html("span", attributes, face);
  });
}

function tileContent(part, width, height, isTop) {
  const hasCaption = width > (isTop ? 44 : 80) && height > CAPTION_HEIGHT;
  const size = isTop && width > 60 && html("b", {}, number(part.size));
  const hasRoom = isTop && !narrowScreen.matches && width > 50 && height > 2.5 * CAPTION_HEIGHT;
  const inner = hasRoom && tilesOf(part, { width, height: height - CAPTION_HEIGHT }, false);
  const look = !inner && width > 80 && height > 2 * CAPTION_HEIGHT ? "caption wraps" : "caption";
  const caption = hasCaption && html("span", { class: look }, html("span", {}, labelOf(part)), size);
  return [caption, inner ? html("span", { class: "parts" }, inner) : null];
}

export function startOverview() {
  const box = byId("overview");
  let drawnFor = null;

  function drawOverview() {
    const room = { width: box.clientWidth, height: box.clientHeight };
    const wanted = JSON.stringify([currentView(), room]);
    if (wanted === drawnFor || !room.width) return;
    drawnFor = wanted;
    fill("overview-note", `${VIEWS[currentView()].name}; the area is the number of pages`);
    fill("overview", tilesOf(topOf(treeFor(currentView()).root), room, true));
  }

  watch(["view"], drawOverview);
  new ResizeObserver(drawOverview).observe(box);
}
