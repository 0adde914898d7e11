// Every format, the usual ones first.

import { download, get, pathOf } from "./api.js";
import { alertBox, button, html, later } from "./dom.js";
import { gapsNote, resultOf } from "./overview.js";

const USUAL = {
  xlsx: ["Excel workbook", "The findings and every page, sheet by sheet"],
  html: ["Report", "One file to send to anyone; it opens offline"],
  csv: ["Pages as CSV", "A row for each URL"],
  "findings-csv": ["Findings as CSV", "A row for each place to fix"],
  links: ["Links as CSV", "Every link, with its text and status"],
  "link-ideas": ["Link ideas", "Words on one page that could link to another"],
  sitemap: ["XML sitemap", "The indexable pages"],
  markdown: ["Pages as Markdown", "A zip file with each page's main content"],
  llms: ["llms.txt", "The site's outline, for AI assistants"],
};

export const tile = (title, hint, box, action) => button([html("b", null, title), html("small", null, hint)], box, action, ".download");

export const downloadsTab = crawl => later("Reading the crawl…", async () => {
  const [{ formats }, result, box] = [await get("/options"), await resultOf(crawl), alertBox()];
  const save = format => () => download(pathOf(crawl, "/export"), { format }, crawl.id);
  const usual = Object.entries(USUAL).filter(([format]) => formats.includes(format));
  return [gapsNote(crawl, result), box, html("section.card", null,
    html("h2", null, "Download"),
    html("div.columns", null, usual.map(([format, words]) => tile(...words, box, save(format)))),
    html("h3", null, "For programs"),
    html("div.row", null, formats.filter(format => !USUAL[format]).map(format => button(format, box, save(format)))))];
});
