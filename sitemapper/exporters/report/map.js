// The map: lays out and draws the open part of a tree.

const ROW = 25;
const GAP = 54;
const isNarrow = innerWidth <= 820;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;
const mostInlinks = site.pages.reduce((most, page) => Math.max(most, page.inlinks), 1);
let drawn = []; // the visible branches, top to bottom as a keyboard visits them
let crossLinks = { outbound: [], inbound: [] };

function visibleChildren(branch) {
  if (!branch.open) return [];
  const shown = branch.children.slice(0, branch.limit);
  if (branch.pinned && !shown.includes(branch.pinned)) shown.push(branch.pinned);
  const rest = branch.children.length - shown.length;
  const brokenIn = branches => branches.reduce((sum, each) => sum + each.broken, 0);
  const broken = brokenIn(branch.children) - brokenIn(shown);
  return rest ? [...shown, { ...newBranch(`${number(rest)} more…`), parent: branch, broken, isRest: true }] : shown;
}

function caption(branch) {
  const { page } = branch;
  const path = page && readable(page.url);
  let name = branch.label ?? (page.title && page.title !== branch.parent?.page?.title ? page.title : path);
  const longest = !isNarrow ? 36 : branch.open ? 10 : 22;
  if (name.length > longest) name = name === path ? `…${name.slice(1 - longest)}` : `${name.slice(0, longest - 1)}…`;
  const broken = branch.broken - (page && isBroken(page) ? 1 : 0);
  const notes = [
    page && page.outcome !== "ok" && statusOf(page),
    branch.children.length && !branch.open && number(branch.size - (page ? 1 : 0)),
    broken && !branch.open && `${number(broken)} broken`,
  ];
  return [name, notes.filter(Boolean).join(" · ")];
}

function layOut(root) {
  drawn = [];
  const widths = [];
  let rows = 0;
  for (const stack = [[root, 0]]; stack.length; ) {
    const [branch, level] = stack.pop();
    const text = caption(branch);
    const width = ruler.measureText(text.join("  ")).width + (branch.children.length ? 40 : 22);
    Object.assign(branch, { level, text, width, shown: visibleChildren(branch) });
    if (!branch.shown.length) branch.y = ROW * rows++;
    else widths[level] = Math.max(widths[level] ?? 0, width);
    drawn.push(branch);
    for (const child of branch.shown.toReversed()) stack.push([child, level + 1]);
  }
  for (const branch of drawn.toReversed()) if (branch.shown.length) branch.y = (branch.shown[0].y + branch.shown.at(-1).y) / 2;
  for (const branch of drawn) branch.x = branch === root ? 0 : branch.parent.x + widths[branch.level - 1] + GAP;
}

function edge(branch) {
  const { parent, x, y } = branch;
  return `M${parent.x + parent.width} ${parent.y}H${x - GAP}C${x - GAP / 2} ${parent.y} ${x - GAP / 2} ${y} ${x - 10} ${y}`;
}

function crossLinkPaths(from, pages, { branches }) {
  const visible = new Set(drawn);
  const ends = new Set();
  for (const page of pages) {
    let branch = branches.get(page);
    while (branch && !visible.has(branch)) branch = branch.parent;
    if (branch && branch !== from && branch !== from.parent && branch.parent !== from) ends.add(branch);
  }
  return [...ends].map(to => {
    const [left, right] = from.x <= to.x ? [from, to] : [to, from];
    const start = `M${left.x + left.width + 4} ${left.y}`;
    if (left.x < right.x) return `${start}C${right.x - 20} ${left.y} ${right.x - 60} ${right.y} ${right.x - 10} ${right.y}`;
    // Within a column, round the outside, clear of the tree's own edges.
    const bend = left.x + Math.max(left.width, right.width) + 30 + Math.min(Math.abs(left.y - right.y) / 3, 150);
    return `${start}C${bend} ${left.y} ${bend} ${right.y} ${right.x + right.width + 4} ${right.y}`;
  }).join("");
}

function nodeFor(branch, selected) {
  const { page, text: [name, notes], width } = branch;
  const look = page?.outcome ?? "folder";
  const radius = page ? 3.5 + 5.5 * Math.sqrt(page.inlinks / mostInlinks) : 7;
  const sign = `M${width - 11} 0h8${branch.open ? "" : `M${width - 7} -4v8`}`;
  const toggle = event => { event.stopPropagation(); setOpen(branch, !branch.open); };
  return (branch.element = svg(
    "g",
    {
      class: `node ${look}${branch.isRest ? " rest" : ""}`,
      transform: `translate(${branch.x} ${branch.y})`,
      role: "treeitem",
      tabindex: branch === (selected ?? drawn[0]) ? 0 : -1,
      "aria-label": [name, page && readable(page.url), notes].filter(Boolean).join(", "),
      "aria-level": branch.level + 1,
      "aria-selected": branch === selected,
      "aria-expanded": branch.children.length ? branch.open : null,
      click: () => activate(branch),
      keydown: event => onKey(event, branch),
    },
    page && svg("title", {}, [page.title, page.url].filter(Boolean).join("\n")),
    svg("rect", { class: "plate", x: 10, y: -11, width: width - 8, height: 22, rx: 6 }),
    !branch.isRest && svg("path", { class: "shape", d: shape(look, radius) }),
    svg("text", { x: 15 }, name, notes && svg("tspan", { dx: 7 }, notes)),
    branch.children.length > 0 &&
      svg("path", { class: "toggle", d: `M${width - 14} -7h14v14h-14Z${sign}`, click: toggle }),
  ));
}

function drawMap() {
  const tree = treeFor(state.view);
  layOut(tree.root);
  const selected = drawn.find(branch => branch.page && branch.page === state.page);
  const route = [];
  for (let branch = selected; branch?.parent; branch = branch.parent) route.push(edge(branch));
  viewport.layer.replaceChildren(
    svg("path", { class: "edges", d: drawn.slice(1).map(edge).join("") }),
    ...Object.entries(selected ? crossLinks : {}).map(([way, pages]) => svg("path", { class: way, d: crossLinkPaths(selected, pages, tree) })),
    svg("path", { class: "route", d: route.join("") }),
    ...drawn.map(branch => nodeFor(branch, selected)),
  );
}

// Redraw, keeping the branch where it is on the screen.
function redrawAround(branch) {
  const { x, y } = branch;
  drawMap();
  viewport.panBy(x - branch.x, y - branch.y);
  branch.element.focus({ preventScroll: true });
}

function setOpen(branch, open) {
  branch.open = open;
  redrawAround(branch);
  if (branch.shown.length) viewport.reveal(branch.shown[branch.shown.length >> 1]);
}

function activate(branch) {
  if (branch.isRest) {
    const last = branch.parent.children[branch.parent.limit - 1];
    branch.parent.limit += 5 * BRANCHES_AT_ONCE;
    redrawAround(last);
  } else if (!branch.page || branch.page === state.page) {
    setOpen(branch, !branch.open);
  } else {
    select(branch.page);
    setOpen(branch, true);
  }
}

function onKey(event, branch) {
  const place = drawn.indexOf(branch);
  const moveTo = target => { if (target) { target.element.focus({ preventScroll: true }); viewport.reveal(target); } };
  const action = {
    ArrowDown: () => moveTo(drawn[place + 1]),
    ArrowUp: () => moveTo(drawn[place - 1]),
    ArrowRight: () => (branch.children.length && !branch.open ? setOpen(branch, true) : moveTo(branch.shown[0])),
    ArrowLeft: () => (branch.shown.length ? setOpen(branch, false) : moveTo(branch.parent)),
    Home: () => moveTo(drawn[0]),
    End: () => moveTo(drawn.at(-1)),
    Enter: () => activate(branch),
    " ": () => activate(branch),
  }[event.key];
  if (action) event.preventDefault();
  action?.();
}

function showOnMap(page, inbound, viewChanged) {
  const branch = treeFor(state.view).branches.get(page);
  for (let step = branch; step?.parent; step = step.parent) Object.assign(step.parent, { open: true, pinned: step });
  crossLinks = { outbound: page?.links.map(n => site.byNumber[n]) ?? [], inbound };
  drawMap();
  if (viewChanged) viewport.fit(drawn, 0.8);
  if (branch) viewport.reveal(branch);
}
