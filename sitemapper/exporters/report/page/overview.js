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
const SMALLEST_PART = 260; // square pixels; smaller branches share a tile
const smallestSection = () => (narrowScreen.matches ? 2400 : 900);

const pagesIn = branch => branch.children.reduce((size, child) => size - (child.isAside ? child.size : 0), branch.size);

// Past a start that only redirects, or a folder that holds everything.
export function topOf(root) {
  const sections = root.children.filter(child => !child.isAside);
  return sections.length === 1 && sections[0].children.length && !root.parent?.parent ? topOf(sections[0]) : root;
}

// Its children by size. The small ones and its own page are together in one last part.
export function partsOf(branch, smallest) {
  const sections = branch.children.filter(child => !child.isAside);
  const parts = sections.filter(child => child.size >= smallest).sort((a, b) => b.size - a.size);
  const rest = { ...newBranch(parts.length ? "Other pages" : "Pages"), size: pagesIn(branch), leadsTo: branch };
  rest.ailing = { ...branch.ailing };
  for (const part of [...parts, ...branch.children.filter(child => child.isAside)]) {
    if (!part.isAside) rest.size -= part.size;
    for (const severity in rest.ailing) rest.ailing[severity] -= part.ailing[severity];
  }
  if (rest.size === 1 && branch.page) rest.label = labelOf(branch);
  return rest.size ? [...parts, rest] : parts;
}

function healthOf({ ailing, size }) {
  const severity = ["error", "warning"].find(each => ailing[each]);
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
  const smallest = isTop ? smallestSection() : SMALLEST_PART;
  const parts = partsOf(branch, (smallest * pagesIn(branch)) / (room.width * room.height));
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
  const hasCaption = width > (isTop ? 30 : 64) && height > CAPTION_HEIGHT;
  const size = isTop && width > 60 && html("b", {}, number(part.size));
  const caption = hasCaption && html("span", { class: "caption" }, html("span", {}, labelOf(part)), size);
  const hasRoom = isTop && !narrowScreen.matches && width > 50 && height > 2.5 * CAPTION_HEIGHT;
  const inner = hasRoom && tilesOf(part, { width, height: height - CAPTION_HEIGHT }, false);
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
