// One site: the state of its crawl, what that has to say, and the tabs of its result.

import { pathOf, poll, post, remove, stopWaiting } from "./api.js";
import { changesTab } from "./changes.js";
import { hrefOf, isActive, nameOf, repeat, scopeOf, shortUrl, statePill } from "./crawl.js";
import { alertBox, ask, button, counted, figures, fill, fillIfChanged, html, note, sentence, when } from "./dom.js";
import { downloadsTab } from "./downloads.js";
import { overviewTab, reportTab } from "./overview.js";
import { extractTab, pagesTab } from "./pages.js";

const TABS = { overview: overviewTab, report: reportTab, pages: pagesTab, extract: extractTab, changes: changesTab, download: downloadsTab };

function progress(crawl) {
  if (crawl.phase === "queued") return html("p.muted", null, "It starts when another crawl has ended.");
  const rate = crawl.phase === "crawling" ? crawl.rate.toFixed(crawl.rate < 10 ? 1 : 0) : "–";
  return [
    figures(["Done", crawl.done], ["Queued", crawl.queued], ["Errors so far", crawl.errors, "error"], ["URLs a second", rate]),
    html("progress", { "aria-label": "Progress", value: crawl.done, max: crawl.done + crawl.queued || 1 }),
    crawl.phase === "auditing" && html("p.muted", null, "The crawl has ended. Its pages are being audited and indexed for search."),
    html("ul.latest", { "aria-label": "Latest URLs" }, crawl.latest.map(({ url, status, outcome }) =>
      html("li", null, html(`b.toned.${outcome}`, null, status), html("span", null, shortUrl(crawl, url))))),
  ];
}

function confirmDelete(crawl) {
  const what = html("p", null, "This deletes its crawl file, with all of its earlier crawls. It cannot be undone.");
  ask(`Delete ${nameOf(crawl)}?`, what, "Delete", async () => {
    await remove(pathOf(crawl));
    location.hash = "#/";
  }, ".danger");
}

function actions(crawl, box) {
  const buttons = isActive(crawl) ? [button("Stop", box, () => post(pathOf(crawl, "/stop")))] : crawl.start && [
    crawl.can_resume && button(crawl.state === "failed" ? "Try again" : "Resume", box, () => repeat(crawl, "resume"), ".primary"),
    crawl.has_result && button("Crawl again", box, () => repeat(crawl, "recrawl"), crawl.can_resume ? "" : ".primary"),
    button("Options", box, () => (location.hash = `#/options/${encodeURIComponent(crawl.id)}`)),
  ];
  return [buttons, button("Delete", box, () => confirmDelete(crawl))];
}

function notices(crawl, box) {
  const how = isActive(crawl) || crawl.can_resume ? "resume" : "recrawl";
  const stopped = `Stopped after ${counted(crawl.done, "URL")}. Resume goes on from there.`;
  return [
    crawl.state === "stopped" && note("notice", stopped),
    crawl.notices.map(({ text, remedy }, place) =>
      note(crawl.error && place === 0 ? "error" : "warning", /^http/.test(text) ? text : sentence(text),
        remedy && button(remedy.label, box, () => repeat(crawl, how, remedy.options)))),
  ];
}

export function siteView(id, tab, { signal, trouble }) {
  const [title, subtitle, buttons] = [html("h1", { tabindex: -1 }, id), html("p.muted.url", { role: "status" }), html("div.row")];
  const [box, messages, watch] = [alertBox(), html("div.stack", { role: "status" }), html("section.card", { hidden: true, "aria-label": "The running crawl" })];
  const [tabs, panel] = [html("nav.tabs", { hidden: true, "aria-label": "Results" }), html("div.stack")];
  let crawl = null;

  function showTab(name) {
    tab = Object.hasOwn(TABS, name) ? name : "overview";
    if (!crawl) return;
    tabs.hidden = isActive(crawl) ? !crawl.result : !crawl.has_result; // the last result stays while the next is made
    fillIfChanged(tabs, id, () => Object.keys(TABS).map(each => html("a", { href: hrefOf(crawl, each) }, sentence(each))));
    for (const link of tabs.children) link.ariaCurrent = link.hash.endsWith(`/${tab}`) ? "page" : null;
    fillIfChanged(panel, [tab, tabs.hidden, isActive(crawl), crawl.began], () => {
      stopWaiting();
      return !tabs.hidden && TABS[tab](crawl);
    });
  }

  function show(latest) {
    crawl = latest;
    const state = [crawl.phase, crawl.state, crawl.began, crawl.can_resume, crawl.has_result];
    fill(title, nameOf(crawl));
    document.title = `${nameOf(crawl)} – sitemapper`;
    fillIfChanged(subtitle, state, () => [statePill(crawl), " ", [crawl.began && when(crawl.began), scopeOf(crawl)].filter(Boolean).join(" · ")]);
    fillIfChanged(buttons, [isActive(crawl), state.slice(2)], () => actions(crawl, box));
    fillIfChanged(messages, [crawl.state, crawl.notices], () => notices(crawl, box));
    watch.hidden = !isActive(crawl);
    fill(watch, isActive(crawl) && progress(crawl));
    showTab(tab);
  }

  poll(pathOf({ id }), show, signal, trouble);
  const heading = html("div.row", null, html("div.grow", null, title, subtitle), buttons);
  return { content: [heading, box, messages, watch, tabs, panel], showTab };
}
