// The first view: a new crawl, and the sites with their last results.

import { get, poll } from "./api.js";
import { hrefOf, isActive, nameOf, repeat, scopeOf, statePill, trendLine } from "./crawl.js";
import { alertBox, button, figures, fill, fillIfChanged, html, when } from "./dom.js";
import { crawlForm } from "./form.js";

function siteRow(box) {
  const [name, counts, trend, action] = [html("div"), html("div"), html("div"), html("div.stack")];
  const row = html("li", null, name, counts, trend, action);
  row.show = crawl => {
    const { result, began } = crawl;
    fillIfChanged(name, [crawl.phase, crawl.state, began, result?.gaps], () => [
      html("a", { href: hrefOf(crawl) }, nameOf(crawl)), " ", statePill(crawl),
      html("small.url", null, [began && when(began), result?.gaps && "not read whole", scopeOf(crawl)].filter(Boolean).join(" · ")),
    ]);
    if (isActive(crawl)) fill(counts, figures(["Done", crawl.done], ["Queued", crawl.queued], ["Errors so far", crawl.errors, "error"]));
    else if (crawl.error) fill(counts, html("small.url", null, crawl.notices[0].text));
    else if (result) fill(counts, figures(["URLs", result.urls], ["Errors", result.errors, "error"], ["Warnings", result.warnings, "warning"]));
    else fill(counts, figures(["URLs", crawl.done], crawl.state === "done" ? ["Errors", "…"] : ["Queued", crawl.queued]));
    fill(trend, trendLine(result));
    const [label, how] = crawl.state === "stopped" ? ["Resume", "resume"] : ["Crawl again", "recrawl"];
    fillIfChanged(action, [isActive(crawl), how, crawl.needs], () => !isActive(crawl) && crawl.start && button(label, box, () => repeat(crawl, how)));
  };
  return row;
}

export function homeView({ signal, trouble }) {
  const [about, box, list, hint] = [get("/options"), alertBox(), html("ul.card.sites"), html("small.url")];
  const sites = html("section.stack", { hidden: true }, html("h2", null, "Your sites"), box, list);
  let rows = new Map();
  function show(crawls) {
    rows = new Map(crawls.map(({ id }) => [id, rows.get(id) ?? siteRow(box)]));
    for (const crawl of crawls) rows.get(crawl.id).show(crawl);
    fillIfChanged(list, [...rows.keys()], () => [...rows.values()]);
    sites.hidden = crawls.length === 0;
  }
  poll("/crawls", show, signal, trouble);
  about.then(({ folder }) => fill(hint, `Crawls are kept in ${folder}. A crawl file that you put there shows here too.`), () => {});
  return { content: [html("h1", { tabindex: -1 }, "Crawl a site"), crawlForm(about), sites, hint] };
}
