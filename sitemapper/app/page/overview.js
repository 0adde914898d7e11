// What to fix first, and the full report.

import { get, pathOf } from "./api.js";
import { hrefOf, isActive, repeat, shortUrl, siteLink, trendLine } from "./crawl.js";
import { alertBox, button, counted, figures, html, later, note, number, paged, pill, sentence, table, when } from "./dom.js";

const CHECKS = { assets: "images, scripts and styles", external: "links to other sites", fragments: "anchors", "soft-404": "soft 404s", content: "titles and content" };

// The first request for a list audits the crawl, where that has not been done.
export async function resultOf(crawl) {
  await get(pathOf(crawl, "/causes"), { limit: 0 });
  crawl.result = (await get(pathOf(crawl))).result;
  return crawl.result;
}

const LIMITS = { max_pages: "the limit on pages", max_time: "the time limit", max_depth: "the limit on depth" };

export function gapsNote(crawl, { gaps }) {
  if (!gaps) return null;
  const [box, limit] = [alertBox(), Object.keys(LIMITS).find(name => crawl.options[name] && gaps.includes(name))];
  const remedy = limit && !isActive(crawl) && button("Crawl without that limit", box, () => repeat(crawl, crawl.can_resume ? "resume" : "recrawl", { [limit]: null }));
  return [note("warning", `The site was not read whole, so there may be more: ${limit ? gaps.replace(limit, LIMITS[limit]) : gaps}.`, remedy), box];
}

export function findingLine(crawl, { url, detail, sources, source_count: count }, isFixed = false) {
  const from = sources.map((source, place) => [place > 0 && ", ", siteLink(source, shortUrl(crawl, source))]);
  const more = count > sources.length && ` and ${counted(count - sources.length, "more page")}`;
  return [siteLink(url, shortUrl(crawl, url)), html("span.muted.url", null, ` – ${isFixed ? "was: " : ""}${detail}`),
    count > 0 && html("small", null, isFixed ? "Was on " : "Found on ", from, more)];
}

function causeRow(crawl, cause) {
  const more = cause.count - cause.examples.length;
  return html("details", null,
    html("summary", null, pill(cause.severity, sentence(cause.severity)),
      html("span", null, html("b", null, cause.title), cause.why && html("span.muted", null, ` · ${cause.why}`), html("small.url", null, cause.summary))),
    html("div.stack", null,
      html("p", null, cause.reason), html("p", null, html("b", null, "To fix it: "), cause.fix),
      html("ul", null, cause.examples.map(finding => html("li", null, findingLine(crawl, finding)))),
      more > 0 && html("p", null, `${number(more)} more are in `, html("a", { href: hrefOf(crawl, "report") }, "the report"), ".")));
}

async function pagesAtRisk(crawl, unit) {
  const columns = [
    ["Page", page => siteLink(page.url, shortUrl(crawl, page.url)), "url"], [sentence(unit), page => number(page.clicks), "number"],
    ["Why", page => sentence(page.reason), "url"], ["To fix it", page => page.edit, "url"],
  ];
  const load = stretch => get(pathOf(crawl, "/at-risk"), stretch);
  return html("section.card.titled", null, html("h2", null, "Pages at risk"), await paged(load, table("Pages at risk", columns), total => counted(total, "page"), 10));
}

export const overviewTab = crawl => later("Auditing the crawl…", async () => {
  const result = await resultOf(crawl);
  const causes = await paged(
    stretch => get(pathOf(crawl, "/causes"), stretch),
    items => html("div.causes", null, items.map(cause => causeRow(crawl, cause))),
    total => (total > 0 ? `${counted(total, "cause")}, the most harmful first` : "No fault was found in what was read."),
    20,
  );
  const trend = trendLine(result, 110, 26);
  const unchecked = result.unchecked.length > 0 && ` Not checked: ${result.unchecked.map(name => CHECKS[name] ?? name).join("; ")}.`;
  return [
    gapsNote(crawl, result),
    html("section.card", { "aria-label": "Totals" },
      figures(["URLs", result.urls], ["Errors", result.errors, "error"], ["Warnings", result.warnings, "warning"], ["Notices", result.notices],
        result.new != null && ["New", result.new, "worse"], result.fixed != null && ["Fixed", result.fixed, "better"], trend && ["Errors over time", trend]),
      html("small", null, `From the crawl of ${when(result.began)}.`, unchecked)),
    result.at_risk > 0 && await pagesAtRisk(crawl, result.traffic_unit),
    html("section.card.titled", null, html("h2", null, "What to fix"), causes),
  ];
});

// The report holds a site's text. It is served in a sandbox, with an origin of its own.
export const reportTab = crawl => later("Writing the report…", async () => {
  const { url } = await get(pathOf(crawl, "/report"), null, "POST");
  return [html("p", null, html("a", { href: url, target: "_blank", rel: "noreferrer" }, "Open the report in a tab of its own")),
    html("iframe", { src: url, title: "The report" })];
});
