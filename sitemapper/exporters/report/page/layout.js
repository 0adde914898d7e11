// Which branches of the map show, and where.

import { number } from "./text.js";
import { BRANCHES_AT_ONCE, descendants, lineage, newBranch } from "./trees.js";

const COLUMN_GAP = 34;
const MARGIN = 14;
const RIGHT_MARGIN = 30; // for the curves within the last column
const SMALL_TREE = 30; // URLs; all of it stays open

// On a narrow screen the map is an indented list that scrolls with the page.
export const narrowScreen = matchMedia("(max-width: 700px)");
const touchScreen = matchMedia("(pointer: coarse)");

export const rowHeight = () => (touchScreen.matches ? 46 : 30);

// A branch remembers whether it `isOpen`, the `limit` of children that show, and one `pinned` to show beyond that.
export function openAtFirst(root) {
  if (root.isOpen != null) return;
  if (root.size <= SMALL_TREE) for (const branch of descendants(root)) branch.isOpen = true;
  // A start that only redirects, or a lone folder, would be all that shows.
  const bulkOf = branch => branch?.children.find(child => child.size > 0.8 * root.size);
  for (const branch of [root, bulkOf(root), bulkOf(bulkOf(root))]) if (branch) branch.isOpen = true;
}

export function openWayTo(branch, shownNow) {
  const way = new Set(lineage(branch));
  if (!narrowScreen.matches && [...way].at(-1).size > SMALL_TREE) {
    for (const other of shownNow) if (!way.has(other)) other.isOpen = false;
  }
  for (const step of way) {
    step.isOpen = true;
    if (step.parent) step.parent.pinned = step;
  }
}

// Returns the first of those that it adds.
export function showMoreOf(branch) {
  const shown = branch.limit ?? BRANCHES_AT_ONCE;
  branch.limit = shown + 5 * BRANCHES_AT_ONCE;
  return branch.children[shown];
}

// It stands for the children that do not show. Its faults are counted in pages, since findings would count twice.
function restOf(branch, hidden) {
  const rest = { ...newBranch(`${number(hidden.length)} more…`), parent: branch, isRest: true };
  for (const child of hidden) {
    rest.size += child.size;
    for (const severity in rest.ailing) rest.ailing[severity] += child.ailing[severity];
  }
  return rest;
}

function shownChildren(branch) {
  if (!branch.isOpen) return [];
  const limit = branch.limit ?? BRANCHES_AT_ONCE;
  const shows = (child, place) => place < limit || child === branch.pinned || !!child.isAside;
  const groups = Map.groupBy(branch.children, shows);
  if ((groups.get(false)?.length ?? 0) < 2) return branch.children;
  return [...groups.get(true), restOf(branch, groups.get(false))];
}

// Children sit beside their parent, below whatever their column already holds. So opening a branch moves nothing above it.
function placeChildren(parent, columnEnds) {
  const row = rowHeight();
  const above = (Math.min(parent.shown.length, BRANCHES_AT_ONCE) - 1) / 2;
  const top = Math.max(parent.y - above * row, columnEnds[parent.level] ?? MARGIN);
  const x = parent.x + parent.width + COLUMN_GAP;
  parent.shown.forEach((child, place) => Object.assign(child, { x, y: top + place * row, width: parent.width }));
  columnEnds[parent.level] = top + (parent.shown.length + 0.4) * row;
}

// A page fits the frame together with its parent and its children, unless that leaves no room for their names.
function columnWidth(frameWidth) {
  const widthOf = columns => Math.floor((frameWidth - MARGIN - RIGHT_MARGIN - (columns - 1) * COLUMN_GAP) / columns);
  return Math.min(Math.max(widthOf(3) >= 240 ? widthOf(3) : widthOf(2), 220), 360);
}

// The branches that show, in the order of the keyboard, each with its `level`, its place and its `shown` children.
export function layOut(root, frameWidth) {
  const laidOut = [];
  const columnEnds = [];
  const middle = (Math.max(Math.min(root.children.length, BRANCHES_AT_ONCE), 1) - 1) / 2;
  Object.assign(root, { x: MARGIN, y: MARGIN + middle * rowHeight(), width: columnWidth(frameWidth) });
  for (const stack = [root]; stack.length;) {
    const branch = stack.pop();
    branch.level = branch.parent ? branch.parent.level + 1 : 0;
    branch.shown = shownChildren(branch);
    if (branch.shown.length) placeChildren(branch, columnEnds);
    laidOut.push(branch);
    for (const child of branch.shown.toReversed()) stack.push(child);
  }
  return laidOut;
}

export function extentOf(laidOut) {
  const most = measure => laidOut.reduce((largest, branch) => Math.max(largest, measure(branch)), 0);
  return { width: most(({ x, width }) => x + width) + RIGHT_MARGIN, height: most(({ y }) => y) + rowHeight() + MARGIN };
}

// Of these pages, the branches that show one itself, and how many lie hidden in each closed branch or "N more…".
export function locate(somePages, tree, laidOut) {
  const standIns = new Map(laidOut.map(branch => [branch, branch.shown.at(-1) ?? branch]));
  const found = { showing: new Set(), hidden: new Map() };
  const visible = new Set(laidOut);
  for (const page of somePages) {
    const branch = tree.branches.get(page);
    if (visible.has(branch)) {
      found.showing.add(branch);
      continue;
    }
    const climbed = [];
    let step = branch;
    for (; !standIns.has(step); step = step.parent) climbed.push(step);
    const standIn = standIns.get(step);
    for (const each of climbed) standIns.set(each, standIn);
    found.hidden.set(standIn, (found.hidden.get(standIn) ?? 0) + 1);
  }
  return found;
}
