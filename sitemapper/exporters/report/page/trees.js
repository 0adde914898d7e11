// The three ways to arrange the site. A tree has its `root`, the `branches` of pages, and `groups` such as folders.

import { findings, healthOf, isReal, pageAt, pageWithUrl, pages, readable, wholeUrl } from "./site.js";
import { state } from "./state.js";
import { alphabetically, decoded } from "./text.js";
import { nameOf } from "./titles.js";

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

const newTally = () => ({ all: 0, error: 0, warning: 0 });

// `pages` and `traffic` add up a branch, itself included: in all, and by the health of each page.
// `faults` counts the findings that its pages hold.
export const newBranch = (label, page = null) => ({
  label,
  page,
  address: page?.url,
  parent: null,
  children: [],
  pages: newTally(),
  traffic: newTally(),
  faults: { error: 0, warning: 0, notice: 0 },
});

export function addTallies(sum, part, sign = 1) {
  for (const kind in sum.pages) {
    sum.pages[kind] += sign * part.pages[kind];
    sum.traffic[kind] += sign * part.traffic[kind];
  }
}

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
  const group = attach(root, Object.assign(newBranch(label), { address: label }));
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
      if (!folders.has(key)) {
        const label = `${decoded(part.replace(/^\w+:\/\//, ""))}/`;
        folders.set(key, attach(folder, Object.assign(newBranch(label), { address: key })));
      }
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
    const { page, parent } = branch;
    for (const kind of page?.kind === "page" ? ["all", healthOf(page)].filter(Boolean) : []) {
      branch.pages[kind] += isReal(page);
      branch.traffic[kind] += page.visits ?? 0; // a dead URL's too, since that is what is lost
    }
    if (parent) addTallies(parent, branch);
  }
  // A finding counts once in a branch, on however many of its pages it is.
  for (const { cause, holders, severity } of findings) {
    const reached = new Set([root]);
    root.faults[severity]++;
    for (const page of cause.isSiteWide ? [] : holders) {
      for (let step = branches.get(page); step && !reached.has(step); step = step.parent) {
        reached.add(step);
        step.faults[severity]++;
      }
    }
  }
}

// In the order of the parent's own links, as in a table of contents. What holds no real page comes last.
function sortChildren({ page, children }, view) {
  const places = new Map(view === "folders" ? [] : page?.links.map((url, place) => [url, place]));
  const placeIn = branch => places.get(branch.page?.number) ?? places.size;
  const rankOf = branch => (branch.isAside ? 3 : !branch.pages.all ? 2 : view !== "folders" && !branch.page ? 1 : 0);
  children.sort((a, b) => rankOf(a) - rankOf(b) || placeIn(a) - placeIn(b) || alphabetically(a.address, b.address));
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
  const all = descendants(root);
  for (const branch of all) if (branch.children.length > 1) sortChildren(branch, view);
  root.address ??= root.label;
  return { root, branches, groups: new Map(all.filter(each => !each.page).map(each => [each.address, each])) };
}

const builtTrees = {};

export const treeFor = view => (builtTrees[view] ??= buildTree(view));
export const currentView = () => (Object.hasOwn(VIEWS, state.get("view")) ? state.get("view") : "outline");
export const currentTree = () => treeFor(currentView());

export function branchAt(address) {
  const { branches, groups } = currentTree();
  const group = () => groups.get(address) ?? groups.get(wholeUrl(address).replace(/\/?$/, "/"));
  return branches.get(pageWithUrl(address)) ?? group();
}

// Pages that share their title with a sibling or their parent are told apart by their paths.
export function labelOf(branch) {
  const { label, page, parent } = branch;
  if (label) return label;
  if (!parent) return nameOf(page);
  parent.titles ??= Map.groupBy([parent, ...parent.children], each => each.page?.title);
  return parent.titles.get(page.title).length > 1 ? readable(page.url) : nameOf(page);
}
