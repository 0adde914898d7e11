// Downloads that Excel opens rightly.

import { html } from "./dom.js";
import { searched } from "./search.js";
import { crawl, siteLabel } from "./site.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it Excel does not read UTF-8
const MAX_CELL_LENGTH = 32000; // Excel spills a longer one into the next row
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = (FORMULA.test(value) ? `'${value}` : value).slice(0, MAX_CELL_LENGTH);
  return `"${text.replaceAll('"', '""')}"`;
}

const slug = text => [...text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}.]+/gu, "-")].slice(0, 40).join("");

// Such as example.com-findings-errors-2026-05-01.csv
function fileName(what, filters) {
  const parts = [siteLabel, what, searched().query, ...filters.map(({ label }) => label).slice(0, 3)];
  return `${[...parts.map(slug), crawl.began.slice(0, 10)].join("-").replace(/-+/g, "-").replace(/^[-.]+/, "")}.csv`;
}

export function download(what, filters, rows) {
  const lines = rows.map(row => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, lines.join("")], { type: "text/csv;charset=utf-8" }));
  html("a", { href, download: fileName(what, filters) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
