// Downloads that Excel opens rightly.

import { html } from "./dom.js";
import { origin } from "./site.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it Excel does not read UTF-8
const LONGEST_CELL = 32000; // Excel spills a longer one into the next row
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const text = (FORMULA.test(value) ? `'${value}` : value).slice(0, LONGEST_CELL);
  return `"${text.replaceAll('"', '""')}"`;
}

export function download(what, rows) {
  const lines = rows.map(row => `${row.map(csvCell).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, lines.join("")], { type: "text/csv;charset=utf-8" }));
  html("a", { href, download: `${new URL(origin).hostname}-${what}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
