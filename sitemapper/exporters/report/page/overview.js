// The whole site at once: a tile for each branch, as large as its share of the pages or of the traffic.
// As much of a tile is red as is on pages with errors, so the colours have true sizes too.

import { siteWideNote } from "./coverage.js";
import { badge, byId, fill, html, spoken } from "./dom.js";
import { narrowScreen } from "./layout.js";
import { cuttable } from "./links.js";
import { crawl, readable } from "./site.js";
import { change, goTo, link, state, watch } from "./state.js";
import { capitalized, counted, number } from "./text.js";
import { squarify } from "./treemap.js";
import { VIEWS, addTallies, currentTree, currentView, labelOf, newBranch } from "./trees.js";

const LINE_HEIGHT = 16;
const MAX_SECTIONS = 20;
// In square pixels. Smaller branches share a tile.
const MIN_SECTION_AREA = 3600;
const MIN_PART_AREA = 200;

const currentMeasure = () => (crawl.unit && state.get("area") === "traffic" ? "traffic" : "pages");

// Past a start that only redirects, or a folder that holds everything.
export function topOf(root) {
  const sections = root.children.filter(child => child.pages.all);
  const isPassed = sections.length === 1 && sections[0].pages.all > 1 && !root.parent?.parent;
  return isPassed && sections[0].traffic.all === root.traffic.all ? topOf(sections[0]) : root;
}

// Its largest children, and one last part that holds the other children and its own page.
export function partsOf(branch, measure, smallest, most = Infinity) {
  const sizeOf = part => part[measure].all;
  const bySize = branch.children.filter(sizeOf).sort((a, b) => sizeOf(b) - sizeOf(a));
  const parts = bySize.slice(0, most).filter(child => sizeOf(child) >= smallest);
  const [children, whole] = [bySize.slice(parts.length), branch.whole ?? branch];
  const label = !children.length && !branch.whole ? labelOf(branch) : parts.length ? "Other pages" : "Pages";
  const rest = Object.assign(newBranch(label), { children, whole, address: whole.address });
  addTallies(rest, branch);
  for (const part of [...parts, ...branch.children.filter(child => !sizeOf(child))]) addTallies(rest, part, -1);
  return sizeOf(rest) > sizeOf(branch) * 1e-9 ? [...parts, rest] : parts; // fractions do not cancel exactly
}

function describeTile(part) {
  const { pages, traffic, whole, address } = part;
  const phrases = [
    labelOf(part),
    !whole && readable(address),
    counted(pages.all, "page"),
    pages.error && `${number(pages.error)} with errors`,
    pages.warning && `${number(pages.warning)} with only warnings`,
    traffic.all && `${number(traffic.all)} ${crawl.unit}`,
    traffic.error && `${number(traffic.error)} of them on pages with errors`,
  ];
  return [...new Set(phrases)].filter(Boolean).join(", ");
}

// Places are percentages, so that the picture also fits a sheet of paper.
function tilesOf(branch, room, isTop) {
  const measure = currentMeasure();
  const perPixel = branch[measure].all / (room.width * room.height);
  const smallest = (isTop ? MIN_SECTION_AREA : MIN_PART_AREA) * perPixel;
  const parts = partsOf(branch, measure, smallest, isTop ? MAX_SECTIONS : Infinity);
  parts.sort((a, b) => b[measure].all - a[measure].all);
  if (!isTop && parts.length < 2) return null;
  const sizes = parts.map(part => part[measure].all);
  const percent = (length, whole) => `${(100 * length) / whole}%`;
  return squarify(sizes, { x: 0, y: 0, ...room }).map(({ x, y, width, height }, place) => {
    const part = parts[place];
    const { all, error, warning } = part[measure];
    const band = size => (size > 0 ? `max(2px, ${percent(size, all)})` : "0px");
    const style = `left:${percent(x, room.width)};top:${percent(y, room.height)};
      width:${percent(width, room.width)};height:${percent(height, room.height)};
      --errors:${band(error)};--faults:${band(error + warning)}`;
    const [title, values] = [describeTile(part), { page: part.address, show: "map" }];
    const face = html("span", { class: "face", "aria-hidden": true }, tileContent(part, width, height, isTop));
    if (isTop) return link(values, { class: "tile section", style, title }, face, spoken(title));
    function click(event) {
      event.preventDefault();
      event.stopPropagation();
      goTo(values);
    }
    return html("span", { class: "tile", style, title, click }, face);
  });
}

// The name takes the lines that it needs, and the figures follow it where there is room.
function tileContent(part, width, height, isTop) {
  const lines = Math.floor((height - 6) / LINE_HEIGHT);
  const hasParts = isTop && !narrowScreen.matches && width > 110 && lines > 5;
  const inner = hasParts && tilesOf(part, { width, height: height - 1.5 * LINE_HEIGHT }, false);
  if (isTop ? width < 36 || lines < 1 : width < 84 || lines < 2) return null;
  const style = `--lines:${inner ? 3 : Math.max(1, lines - isTop)}`;
  const name = html("span", { class: "name", style }, cuttable(labelOf(part).replaceAll("\u00a0", " ")));
  const { all, error } = part[currentMeasure()];
  const figures = isTop && [html("b", {}, number(all)), error > 0 && badge("error", number(error))];
  const kind = ["caption", width < 110 && "narrow", lines < 2 && "low"].filter(Boolean).join(" ");
  const caption = html("span", { class: kind }, name, figures && html("span", { class: "figures" }, figures));
  return [caption, inner ? html("span", { class: "parts" }, inner) : null];
}

function startAreaSwitch() {
  const names = { pages: "Pages", traffic: capitalized(crawl.unit) };
  const buttons = Object.entries(names).map(([area, name]) =>
    html("button", { value: area, click: () => change({ area }) }, name),
  );
  fill("areas", buttons);
  byId("areas").hidden = false;
  watch(["area"], () => buttons.forEach(each => each.setAttribute("aria-pressed", each.value === currentMeasure())));
}

export function startOverview() {
  const box = byId("overview");
  let drawnFor = null;

  function drawOverview() {
    const room = { width: box.clientWidth, height: box.clientHeight };
    const wanted = JSON.stringify([currentView(), currentMeasure(), room]);
    if (wanted === drawnFor || !room.width) return;
    drawnFor = wanted;
    const unit = currentMeasure() === "pages" ? "pages" : crawl.unit;
    fill("overview-note", `${VIEWS[currentView()].name}; the area is the number of ${unit}`);
    fill("overview", tilesOf(topOf(currentTree().root), room, true));
  }

  if (crawl.unit) startAreaSwitch();
  byId("overview-legend").append(siteWideNote() ?? "");
  watch(["view", "area"], drawOverview);
  new ResizeObserver(drawOverview).observe(box);
}
