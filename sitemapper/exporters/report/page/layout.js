// Which branches of the map show, and where.

import { pages } from "./site.js";
import { number } from "./text.js";
import { addTallies, descendants, lineage, newBranch } from "./trees.js";

const BRANCHES_AT_ONCE = 16;
const LARGE_SHARE = 0.1; // of its parent; such a branch never hides under "more"
const COLUMN_GAP = 44;
const MAX_COLUMN_WIDTH = 560;
const MARGIN = 14;
const RIGHT_MARGIN = 40; // for the curves within the last column
const SMALL_TREE = 30; // URLs; all of it stays open

// On a narrow screen the map is an indented list that scrolls with the page.
export const narrowScreen = matchMedia("(max-width: 700px)");
const touchScreen = matchMedia("(pointer: coarse)");

export const rowHeight = () => (touchScreen.matches ? 46 : 30);

const isSmall = () => pages.length <= SMALL_TREE;

// A branch remembers whether it `isOpen`, the `limit` of children that show, and one `pinned` to show beyond that.
export function openAtFirst(root) {
  if (root.isOpen != null) return;
  if (isSmall()) for (const branch of descendants(root)) branch.isOpen = true;
  // A start that only redirects, or a lone folder, would be all that shows.
  const bulkOf = branch => branch?.children.find(child => child.pages.all > 0.8 * root.pages.all);
  for (const branch of [root, bulkOf(root), bulkOf(bulkOf(root))]) if (branch) branch.isOpen = true;
}

export function openWayTo(branch, shownNow) {
  const way = new Set(lineage(branch));
  if (!narrowScreen.matches && !isSmall()) {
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
  for (const child of hidden) addTallies(rest, child);
  return rest;
}

function shownChildren(branch) {
  if (!branch.isOpen) return [];
  const limit = branch.limit ?? BRANCHES_AT_ONCE;
  const isLarge = child => child.pages.all > Math.max(1, LARGE_SHARE * branch.pages.all);
  const shows = (child, place) => place < limit || child === branch.pinned || !!child.isAside || isLarge(child);
  const groups = Map.groupBy(branch.children, shows);
  if ((groups.get(false)?.length ?? 0) < BRANCHES_AT_ONCE) return branch.children;
  const { true: asides = [], false: own } = Object.groupBy(groups.get(true), child => !!child.isAside);
  return [...own, restOf(branch, groups.get(false)), ...asides];
}

// The branches that show, in the order of the keyboard, each with its `level` and its `shown` children.
export function shownBranches(root) {
  const all = [];
  for (const stack = [root]; stack.length;) {
    const branch = stack.pop();
    branch.level = branch.parent ? branch.parent.level + 1 : 0;
    branch.shown = shownChildren(branch);
    all.push(branch);
    for (const child of branch.shown.toReversed()) stack.push(child);
  }
  return all;
}

// A column is as wide as its longest name, which each branch gives as `needs`.
// Children sit beside their parent, below whatever their column already holds. So opening a branch moves nothing above it.
export function layOut(branches, frameWidth) {
  const row = rowHeight();
  const widest = Math.min(MAX_COLUMN_WIDTH, frameWidth - 2 * MARGIN);
  const columns = [];
  for (const { level, needs } of branches) {
    columns[level] ??= { width: 0, end: MARGIN };
    columns[level].width = Math.max(columns[level].width, Math.min(needs, widest));
  }
  const halfOf = ({ shown }) => (Math.max(Math.min(shown.length, BRANCHES_AT_ONCE) - 1, 0) * row) / 2;
  Object.assign(branches[0], { x: MARGIN, y: MARGIN + halfOf(branches[0]), width: columns[0].width });
  for (const parent of branches.filter(branch => branch.shown.length)) {
    const column = columns[parent.level + 1];
    const [x, top] = [parent.x + parent.width + COLUMN_GAP, Math.max(parent.y - halfOf(parent), column.end)];
    parent.shown.forEach((child, place) => Object.assign(child, { x, y: top + place * row, width: column.width }));
    column.end = top + (parent.shown.length + 0.4) * row;
  }
}

export function extentOf(laidOut) {
  const most = measure => laidOut.reduce((largest, branch) => Math.max(largest, measure(branch)), 0);
  return { width: most(({ x, width }) => x + width) + RIGHT_MARGIN, height: most(({ y }) => y) + rowHeight() + MARGIN };
}

// Of these pages, the branches that show one itself, and how many lie hidden in each closed branch or "N more…".
export function locate(somePages, tree, laidOut) {
  const standIns = new Map(laidOut.map(branch => [branch, branch.shown.find(child => child.isRest) ?? branch]));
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
