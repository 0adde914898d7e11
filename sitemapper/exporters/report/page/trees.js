// The three ways to arrange the site. A tree has its `root`, and `branches` with the branch of each page.

import { findings, isBroken, pageAt, pages, readable, worstOf } from "./site.js";
import { state } from "./state.js";
import { alphabetically, decoded } from "./text.js";
import { nameOf } from "./titles.js";

export const BRANCHES_AT_ONCE = 16;

export const VIEWS = {
  outline: {
    name: "Outline",
    note: "Each page under the one that the site puts above it",
    arrange: branches => arrangeBy("up", branches),
  },
  paths: {
    name: "Click paths",
    note: "Each page on its shortest way from the start",
    arrange: branches => arrangeBy("parent", branches),
  },
  folders: { name: "Folders", note: "Each page by the path in its URL", arrange: arrangeByFolder },
};

// `size` counts the URLs in a branch, its own included, and `faults` its findings.
// `ailing` counts its URLs by their worst finding, and those that were not read.
export const newBranch = (label, page = null) => ({
  label,
  page,
  parent: null,
  children: [],
  size: 0,
  faults: { error: 0, warning: 0, notice: 0 },
  ailing: { error: 0, warning: 0, notice: 0, skipped: 0 },
});

export function* lineage(branch) {
  for (let step = branch; step; step = step.parent) yield step;
}

// Parents come before their children. There is no recursion, since a chain of pages may be very long.
export function descendants(branch) {
  const all = [branch];
  for (const each of all) for (const child of each.children) all.push(child);
  return all;
}

function attach(parent, child) {
  child.parent = parent;
  parent.children.push(child);
  return child;
}

function attachGroup(root, label, members) {
  if (!members.length) return null;
  const group = attach(root, newBranch(label));
  for (const member of members) attach(group, member);
  return group;
}

function arrangeBy(field, branches) {
  const start = branches.get(pages.find(page => page.depth === 0 && page[field] == null)) ?? newBranch("The site");
  const loose = [];
  for (const [page, branch] of branches) {
    const above = branches.get(pageAt[page[field]]);
    if (branch === start) continue;
    if (above) attach(above, branch);
    else loose.push(branch);
  }
  attachGroup(start, "Not reached from the start", loose);
  return start;
}

function arrangeByFolder(branches) {
  let root = newBranch("");
  const folders = new Map();
  for (const [page, branch] of branches) {
    const [, host, path, name] = page.url.match(/^(\w+:\/\/[^/]*)([^?#]*\/)(.*)$/);
    let folder = root;
    let key = "";
    for (const part of [host, ...path.split("/").slice(1, -1)]) {
      key += `${part}/`;
      if (!folders.has(key)) folders.set(key, attach(folder, newBranch(`${decoded(part.replace(/^\w+:\/\//, ""))}/`)));
      folder = folders.get(key);
    }
    if (name) attach(folder, Object.assign(branch, { label: decoded(name) }));
    else branches.set(page, Object.assign(folder, { page }));
  }
  while (!root.page && root.children.length === 1 && root.children[0].children.length) {
    const [only] = root.children;
    root = Object.assign(only, { label: root.label + only.label, parent: null });
  }
  root.label ||= "All hosts";
  return root;
}

function addUp(root, branches) {
  for (const branch of descendants(root).reverse()) {
    const { page, parent, ailing } = branch;
    if (page) branch.size++;
    if (page?.findings.length) ailing[worstOf(page)]++;
    else if (isBroken(page)) ailing.error++; // its finding is ignored, or in the baseline
    if (page?.outcome === "skipped") ailing.skipped++;
    if (!parent) continue;
    parent.size += branch.size;
    for (const kind in ailing) parent.ailing[kind] += ailing[kind];
  }
  // A finding counts once in a branch, on however many of its pages it is.
  for (const finding of findings) {
    const reached = new Set();
    for (const page of finding.pages) {
      for (let step = branches.get(page); step && !reached.has(step); step = step.parent) {
        reached.add(step);
        step.faults[finding.severity]++;
      }
    }
  }
}

// In the order of the parent's own links, as in a table of contents. Where not all show at once, the largest lead.
function sortChildren({ page, children }, view) {
  const places = new Map(view === "folders" ? [] : page?.links.map((url, place) => [url, place]));
  const placeIn = branch => places.get(branch.page?.number) ?? places.size;
  const byName = (a, b) => (view === "folders" ? alphabetically(a.label, b.label) : !a.page - !b.page);
  const bySite = (a, b) => placeIn(a) - placeIn(b) || byName(a, b);
  const byWeight = (a, b) => b.size - a.size || b.faults.error - a.faults.error || bySite(a, b);
  const order = children.length > BRANCHES_AT_ONCE ? byWeight : bySite;
  children.sort((a, b) => !!a.isAside - !!b.isAside || order(a, b));
}

function buildTree(view) {
  const kinds = Map.groupBy(pages, page => page.kind);
  const branchesOf = kind => (kinds.get(kind) ?? []).map(page => newBranch(null, page));
  const branches = new Map(branchesOf("page").map(branch => [branch.page, branch]));
  const root = VIEWS[view].arrange(branches);
  for (const [kind, label] of Object.entries({ asset: "Images, styles and scripts", external: "Other sites" })) {
    const group = attachGroup(root, label, branchesOf(kind));
    if (!group) continue;
    group.isAside = true;
    for (const branch of group.children)
      branches.set(branch.page, Object.assign(branch, { label: readable(branch.page.url) }));
  }
  addUp(root, branches);
  for (const branch of descendants(root)) if (branch.children.length > 1) sortChildren(branch, view);
  return { root, branches };
}

const builtTrees = {};

export const treeFor = view => (builtTrees[view] ??= buildTree(view));
export const currentView = () => (Object.hasOwn(VIEWS, state.get("view")) ? state.get("view") : "outline");

// Pages that share their title with a sibling or their parent are told apart by their paths.
export function labelOf(branch) {
  const { label, page, parent } = branch;
  if (label) return label;
  if (!parent) return nameOf(page);
  parent.titles ??= Map.groupBy([parent, ...parent.children], each => each.page?.title);
  return parent.titles.get(page.title).length > 1 ? readable(page.url) : nameOf(page);
}
