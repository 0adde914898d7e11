// The map's lines: the tree's own, and a curve for each link between the selected page and another that shows.

import { fill, svg } from "./dom.js";
import { rowHeight } from "./layout.js";
import { lineage } from "./trees.js";

const middleOf = branch => branch.y + rowHeight() / 2 - 2;
const rightOf = branch => [branch.x + branch.width, middleOf(branch)];
const leftOf = branch => [branch.x, middleOf(branch)];

// From the side of `one` that faces `other`. Within a column it goes round the outside.
function curveBetween(one, other) {
  const [x1, y1] = one.x <= other.x ? rightOf(one) : leftOf(one);
  const [x2, y2] = one.x < other.x ? leftOf(other) : rightOf(other);
  const bend = one.x === other.x ? x1 + Math.min(14 + Math.abs(y2 - y1) / 8, 38) : (x1 + x2) / 2;
  return { d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`, end: [x2 + Math.sign(bend - x2) * 3, y2] };
}

function treeLines(kind, branches) {
  const paths = branches.filter(branch => branch.parent).map(branch => curveBetween(branch.parent, branch).d);
  return svg("path", { class: kind, d: paths.join("") });
}

// The dot tells where a curve ends from where it only passes behind a page.
function linkCurve(way, selected, other) {
  const { d, end } = curveBetween(selected, other);
  const dot = svg("circle", { cx: end[0], cy: end[1], r: way === "outbound" ? 4 : 2.5 });
  return svg("g", { class: way, "data-url": other.page.url }, svg("path", { d }), dot);
}

export function drawLines(laidOut, selected, { outbound, inbound }) {
  const isShown = laidOut.includes(selected);
  const curves = (way, { showing }) => [...showing].map(other => linkCurve(way, selected, other));
  fill(
    "lines",
    treeLines("edges", laidOut),
    isShown && [treeLines("route", [...lineage(selected)]), curves("outbound", outbound), curves("inbound", inbound)],
  );
}
