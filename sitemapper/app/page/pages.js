// The pages: listing and searching them, reading one as Markdown, and trying a selector on them all.

import { download, get, pathOf } from "./api.js";
import { hrefOf, repeat, shortUrl, siteLink } from "./crawl.js";
import { alertBox, button, checkbox, counted, field, fill, html, later, note, number, openDialog, paged, table } from "./dom.js";
import { gapsNote, resultOf } from "./overview.js";

function showMarkdown(crawl, url) {
  const [title, box] = [shortUrl(crawl, url), alertBox()];
  const text = later("Reading the page…", async () => {
    const { markdown } = await get(pathOf(crawl, "/markdown"), { url });
    copy.hidden = !markdown;
    return markdown ? html("pre", null, markdown) : html("p.muted", null, "This page has no text of its own.");
  });
  const copy = button("Copy", box, () => navigator.clipboard.writeText(text.textContent));
  const close = html("button", { type: "button", autofocus: true, click: () => dialog.close() }, "Close");
  copy.hidden = true;
  const heading = html("div.row", null, html("h2.grow", null, title), siteLink(url, "Open on the site"), copy, close);
  const dialog = openDialog("dialog.wide", `${title} as Markdown`, html("div.stack", null, heading, box, text));
}

function pageCell(crawl, { url, title }, hasText = true) {
  const name = shortUrl(crawl, url);
  const link = hasText ? html("button.link", { type: "button", click: () => showMarkdown(crawl, url) }, name) : name;
  return [link, title && html("small", null, title)];
}

function allPages(crawl, keepsPages) {
  const hasText = page => keepsPages && page.kind === "page" && page.outcome === "ok" && /html/.test(page.content_type);
  const count = name => page => page[name] != null && number(page[name]);
  const columns = [
    ["URL", page => pageCell(crawl, page, hasText(page)), "url"],
    ["Status", page => html(`span.toned.${page.outcome}`, null, page.status ?? page.reason)],
    ["Indexability", page => page.indexability], ["Depth", count("depth"), "number"],
    ["Inlinks", count("inlinks"), "number"], ["Words", count("word_count"), "number"],
  ];
  const draw = items => {
    const extracted = [...new Set(items.flatMap(page => Object.keys(page.extracted ?? {})))];
    return table("Pages", [...columns, ...extracted.map(name => [name, page => page.extracted?.[name]?.join(", ")])])(items);
  };
  return paged(stretch => get(pathOf(crawl, "/pages"), stretch), draw, total =>
    [counted(total, "URL"), ". To sort and filter them, use ", html("a", { href: hrefOf(crawl, "report") }, "the report"), "."]);
}

function hits(crawl, query, heading) {
  const columns = [["Page", hit => pageCell(crawl, hit), "url"]];
  if (!query.without) columns.push([heading, hit => hit.snippet, "url"], ["Matches", hit => number(hit.matches), "number"]);
  const describe = total => (total > 0 ? counted(total, "page") : "No page matches.");
  return paged(stretch => get(pathOf(crawl, "/search"), { ...query, ...stretch }), table("Matches", columns), describe);
}

function notKept(crawl) {
  const box = alertBox();
  const remedy = button("Crawl again and keep them", box, () => repeat(crawl, "recrawl", { bodies: "always" }));
  return [note("notice", "This crawl did not keep its pages, which search, Markdown and selectors need.", remedy), box];
}

const onSubmit = action => ({
  submit(event) {
    event.preventDefault();
    action();
  },
});

export const pagesTab = crawl => later("Reading the crawl…", async () => {
  const result = await resultOf(crawl);
  const keepsPages = result.keeps_pages;
  const words = html("input.grow", { type: "search", "aria-label": "Search the pages' text", placeholder: "Search the pages' text: words, or \"a phrase\"" });
  const [without, list] = [checkbox("Pages without these words", {}), html("div.stack", null, await allPages(crawl, keepsPages))];
  const search = () => fill(list, later("Searching…", () =>
    words.value.trim() ? hits(crawl, { q: words.value, without: without.control.checked }, "Text") : allPages(crawl, keepsPages)));
  const form = html("form.row", { role: "search", ...onSubmit(search) }, words, html("button.primary", null, "Search"), without);
  return [gapsNote(crawl, result), html("section.card", { "aria-label": "Pages" }, keepsPages ? form : notKept(crawl), list)];
});

export const extractTab = crawl => later("Reading the crawl…", async () => {
  const result = await resultOf(crawl);
  if (!result.keeps_pages) return notKept(crawl);
  const selector = html("input", { required: true, placeholder: ".price", spellcheck: "false", autocapitalize: "off" });
  const [name, box, list] = [html("input", { required: true, value: "value" }), alertBox(), html("div.stack")];
  async function found(q) {
    const save = format => () => download(pathOf(crawl, "/export"), { format, extract: `${name.value}=${q}` }, crawl.id);
    const matches = await hits(crawl, { q, by: "selector" }, name.value);
    const buttons = [button("Download as Excel", box, save("xlsx")), button("Download as CSV", box, save("csv"))];
    return [html("div.row", null, html("p.grow", null, "Get every page's record with this as a column:"), buttons), box, matches];
  }
  const selectorField = field("Selector", selector);
  selectorField.classList.add("grow");
  return [gapsNote(crawl, result), html("section.card", null,
    html("div", null, html("h2", null, "Extract a column"),
      html("p.muted", null, "From the kept pages, with no new crawl. Use CSS, such as .price or meta[name=author]::attr(content), or XPath after xpath:")),
    html("form.row.fields", onSubmit(() => fill(list, later("Reading every page…", () => found(selector.value)))),
      selectorField, field("Name of the column", name), html("button.primary", null, "Try it")),
    list)];
});
