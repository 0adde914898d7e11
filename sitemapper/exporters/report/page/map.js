// The map: the open part of a tree, and what the mouse and the keyboard do to it.

import { byId, fill, hasModifier, html } from "./dom.js";
import {
  extentOf, layOut, locate, narrowScreen, openAtFirst, openWayTo, rowHeight, showMoreOf, shownBranches,
} from "./layout.js";
import { drawLines } from "./lines.js";
import { nodeFor, showLegend } from "./node.js";
import { searched } from "./search.js";
import { selection } from "./selection.js";
import { change, onArrival, watch } from "./state.js";
import { VIEWS, currentTree, currentView } from "./trees.js";
import { bringIntoFrame, resizeCanvas, startViewport, zoomToFit } from "./viewport.js";
import { saveWithView } from "./views.js";

const SPARE_WIDTH = 4; // for rounding
let drawn = [];
let cursor = null; // the branch that Tab stops at

const selectedBranch = () => selection().branch;
const branchOf = event => drawn.find(branch => branch.element.contains(event.target));

// A node never narrows again, so that the columns do not jump as its counts of links come and go.
function placeNodes() {
  for (const branch of drawn) branch.needs = Math.max(branch.needs ?? 0, branch.element.offsetWidth + SPARE_WIDTH);
  layOut(drawn, byId("frame").clientWidth);
  for (const { element, x, y, width } of drawn) element.style.cssText += `--x:${x}px;--y:${y}px;--span:${width}px`;
  resizeCanvas(extentOf(drawn));
}

function drawMap() {
  const [tree, selected, search] = [currentTree(), selectedBranch(), searched()];
  const hadFocus = byId("map").contains(document.activeElement);
  openAtFirst(tree.root);
  drawn = shownBranches(tree.root);
  const located = {
    matches: locate(search.words.length ? search.pages : [], tree, drawn),
    inbound: locate(selection().inbound, tree, drawn),
    outbound: locate(selection().outbound, tree, drawn),
  };
  for (const branch of drawn) branch.element = nodeFor(branch, branch === selected, located);
  byId("map").style.setProperty("--row", `${rowHeight()}px`);
  fill(
    "map",
    drawn.map(branch => branch.element),
  );
  if (!narrowScreen.matches) {
    placeNodes();
    drawLines(drawn, selected, located);
  }
  setCursor([cursor, selected, tree.root].find(branch => drawn.includes(branch)));
  if (hadFocus) cursor.element.focus({ preventScroll: true });
}

function setCursor(branch) {
  cursor?.element.setAttribute("tabindex", -1);
  cursor = branch;
  cursor.element.setAttribute("tabindex", 0);
}

function moveCursor(branch) {
  if (!branch) return;
  setCursor(branch);
  branch.element.focus({ preventScroll: true });
  bringIntoFrame(branch.element);
  branch.element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// With its parent and its children, as far as there is room.
function frameBranch({ parent, shown, element }) {
  bringIntoFrame(parent?.element, shown.at(-1)?.element, shown[0]?.element, element);
}

function setOpen(branch, isOpen) {
  branch.isOpen = isOpen;
  drawMap();
  frameBranch(branch);
  moveCursor(branch);
}

function reveal(branch) {
  if (branch) openWayTo(branch, drawn);
  drawMap();
  if (branch) setCursor(branch);
  frameBranch(branch ?? cursor);
}

function goToBranch(branch) {
  reveal(branch);
  if (narrowScreen.matches && branch) branch.element.scrollIntoView({ block: "start" });
  else byId("map-section").scrollIntoView();
  moveCursor(cursor);
  if (selection().isUnknown) byId("panel").scrollIntoView({ block: "nearest" });
}

function activate(branch) {
  if (branch.isRest) {
    const firstAdded = showMoreOf(branch.parent);
    drawMap();
    moveCursor(firstAdded);
  } else if (branch !== selectedBranch()) {
    change({ page: branch.address, show: "map" });
    moveCursor(branch);
  } else {
    setOpen(branch, !branch.isOpen);
  }
}

function onMapClick(event) {
  if (event.detail > 1) return; // a double click would undo itself, or hit what has moved under the pointer
  const branch = branchOf(event);
  if (event.target.matches(".toggle")) setOpen(branch, !branch.isOpen);
  else if (branch) activate(branch);
}

function onMapKey(event) {
  const branch = branchOf(event);
  const place = drawn.indexOf(branch);
  const action = {
    ArrowDown: () => moveCursor(drawn[place + 1]),
    ArrowUp: () => moveCursor(drawn[place - 1]),
    ArrowRight: () => (branch.children.length && !branch.isOpen ? setOpen(branch, true) : moveCursor(branch.shown[0])),
    ArrowLeft: () => (branch.shown.length ? setOpen(branch, false) : moveCursor(branch.parent)),
    Home: () => moveCursor(drawn[0]),
    End: () => moveCursor(drawn.at(-1)),
    Enter: () => activate(branch),
    " ": () => activate(branch),
  }[event.key];
  if (!action || hasModifier(event)) return; // Alt+Left is the browser's
  event.preventDefault();
  action();
}

export function clearSelection() {
  const wasInMap = byId("map-section").contains(document.activeElement);
  change({ page: null });
  if (wasInMap) moveCursor(cursor);
}

// Turning a phone changes the layout, and with it where the selection is. Its keyboard changes only the height.
function refitOnResize() {
  let width = innerWidth;
  let isWatched = false;
  new IntersectionObserver(entries => (isWatched = entries.at(-1).isIntersecting)).observe(byId("frame"));
  addEventListener("resize", () => {
    if (innerWidth === width) return;
    width = innerWidth;
    if (isWatched && selectedBranch()) goToBranch(selectedBranch());
    else reveal(selectedBranch());
  });
}

function startViewSwitch() {
  // Sections and folders are those of one view.
  const choose = view => change({ view, page: selection().page?.url, under: null, show: "map" });
  const buttons = Object.entries(VIEWS).map(([view, { name }]) =>
    html("button", { value: view, click: () => choose(view) }, name),
  );
  fill("views", buttons);
  watch(["view"], () => {
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === currentView());
    fill("view-note", VIEWS[currentView()].note);
  });
}

function saveMap() {
  const branches = drawn.map(branch => [branch, { isOpen: branch.isOpen, limit: branch.limit, pinned: branch.pinned }]);
  const [cursorThen, hadFocus] = [cursor, byId("map").contains(document.activeElement)];
  return () => {
    for (const [branch, then] of branches) Object.assign(branch, then);
    cursor = cursorThen;
    drawMap();
    if (hadFocus) cursor.element.focus({ preventScroll: true });
  };
}

export function startMap() {
  startViewSwitch();
  startViewport();
  showLegend();
  refitOnResize();
  saveWithView(saveMap);
  byId("zoom-fit").addEventListener("click", () => {
    zoomToFit();
    frameBranch(cursor);
  });
  byId("map").addEventListener("click", onMapClick);
  byId("map").addEventListener("keydown", onMapKey);
  watch(["view", "page"], () => reveal(selectedBranch()));
  watch(["q"], drawMap);
  onArrival("map", () => goToBranch(selectedBranch()));
}
