// The two trees that the map can show. Each gives its root, and the branch of each page.

const BRANCHES_AT_ONCE = 18;

const newBranch = (label, page = null) =>
  ({ label, page, parent: null, children: [], size: 0, broken: 0, open: false, limit: BRANCHES_AT_ONCE, pinned: null });

function attach(parent, child) {
  child.parent = parent;
  parent.children.push(child);
  return child;
}

function clickPaths() {
  const branches = new Map(site.pages.map(page => [page, newBranch(null, page)]));
  const first = site.pages.find(page => page.url === site.start) ?? site.pages[0];
  const root = branches.get(first) ?? newBranch("No pages");
  const unlinked = newBranch("Not linked");
  for (const [page, branch] of branches) {
    if (branch !== root) attach(branches.get(site.byNumber[page.parent]) ?? unlinked, branch);
  }
  if (unlinked.children.length) attach(root, unlinked);
  return finished(root, branches);
}

function folders() {
  let root = newBranch("All hosts");
  const known = new Map();
  const branches = new Map();
  for (const page of site.pages) {
    const [, host, path, name] = page.url.match(/^(\w+:\/\/[^/]*)((?:[^?#]*\/))(.*)$/);
    let folder = root;
    let key = "";
    for (const part of [host, ...path.split("/").slice(1, -1)]) {
      key += `${part}/`;
      if (!known.has(key)) known.set(key, attach(folder, newBranch(readable(part.replace(/^\w+:\/\//, "")) + "/")));
      folder = known.get(key);
    }
    if (name) branches.set(page, attach(folder, newBranch(readable(name), page)));
    else branches.set(page, Object.assign(folder, { page }));
  }
  while (!root.page && root.children.length === 1 && root.children[0].children.length) {
    const [only] = root.children;
    if (root.label !== "All hosts") only.label = root.label + only.label;
    root = Object.assign(only, { parent: null });
  }
  return finished(root, branches);
}

function finished(root, branches) {
  const all = [root];
  for (const branch of all) for (const child of branch.children) all.push(child);
  const inlinks = branch => branch.page?.inlinks ?? 0;
  for (const branch of all.reverse()) {
    branch.size += branch.page ? 1 : 0;
    branch.broken += branch.page && isBroken(branch.page) ? 1 : 0;
    branch.children.sort((a, b) => b.size - a.size || b.broken - a.broken || inlinks(b) - inlinks(a));
    if (branch.parent) {
      branch.parent.size += branch.size;
      branch.parent.broken += branch.broken;
    }
  }
  // Open level by level while the rows fit on a screen.
  let rows = 1;
  for (const branch of all.reverse()) {
    const more = Math.min(branch.children.length, BRANCHES_AT_ONCE + 1) - 1;
    const visible = !branch.parent || (branch.parent.open && branch.parent.children.indexOf(branch) < BRANCHES_AT_ONCE);
    if (more < 0 || !visible || levelOf(branch) > 2 || rows + more > BRANCHES_AT_ONCE + 2) continue;
    branch.open = true;
    rows += more;
  }
  return { root, branches };
}

function levelOf(branch) {
  let level = 0;
  for (let above = branch.parent; above; above = above.parent) level++;
  return level;
}

const builtTrees = {};
const treeFor = view => (builtTrees[view] ??= view === "folders" ? folders() : clickPaths());
