// The pages whose traffic is at risk: what a report with traffic opens with.

import { download } from "./csv.js";
import { byId, fill, growingList, html } from "./dom.js";
import { urlLink } from "./links.js";
import { crawl, pageAt, risks, urls, withPaths } from "./site.js";
import { capitalized, counted, number } from "./text.js";

const FIRST_RISKS = 5;
const MAX_PRINTED_RISKS = 40;

const describeRisks = () =>
  `${counted(risks.length, "page")}, ${number(risks.reduce((sum, { clicks }) => sum + clicks, 0))} ${crawl.unit}`;

const riskRow = ({ url, clicks, reason, edit }) => [
  html("span", { class: "number" }, html("b", { class: "toned error" }, number(clicks)), ` ${crawl.unit}`),
  html("span", {}, urlLink(url)),
  html("span", {}, capitalized(withPaths(reason))),
  html("span", { class: "muted" }, withPaths(edit)),
];

function downloadRisks() {
  const rows = risks.map(({ url, clicks, reason, edit }) => [urls[url], clicks, reason, edit, pageAt[url]?.segment]);
  download("pages at risk", [], [["URL", capitalized(crawl.unit), "Reason", "Edit", "Segment"], ...rows]);
}

function printedRisks() {
  const rows = risks.slice(0, MAX_PRINTED_RISKS).map(risk => html("li", {}, riskRow(risk)));
  const more = risks.length > rows.length && html("p", { class: "legend" }, `The first ${rows.length}; the report’s file has all.`);
  return [html("ul", {}, rows), more];
}

export function startRisks() {
  if (!risks.length) return;
  byId("risks-section").hidden = false;
  fill("risks-total", describeRisks());
  fill("risks", growingList(risks, riskRow, FIRST_RISKS));
  fill("printed-risks", printedRisks());
  byId("download-risks").addEventListener("click", downloadRisks);
}
