// The selected page: its facts, its path from the start, and its links.

function showPanel(page, inbound) {
  const panel = byId("panel");
  panel.scrollTop = 0;
  if (!page) {
    const top = site.pages.toSorted((a, b) => b.inlinks - a.inlinks).slice(0, 10);
    panel.replaceChildren(
      html("p", { class: "muted" }, "Select a page to see its facts, its path from the start and its links."),
      html("h3", {}, "Most linked"),
      growingList(top, each => [pageLink(each.number), html("span", { class: "muted" }, ` · ${number(each.inlinks)}`)]),
    );
    return;
  }
  const linkTo = urlNumber => urlNumber != null && pageLink(urlNumber);
  const facts = {
    Outcome: [mark(page.outcome), [OUTCOMES[page.outcome], page.status, page.reason].filter(Boolean).join(" · ")],
    "Redirects to": linkTo(page.redirect_to),
    Depth: page.depth == null ? "No link leads here" : counted(page.depth, "click"),
    Inbound: `${counted(page.references, "link")} on ${counted(page.inlinks, "page")}`,
    Type: page.content_type,
    Size: page.size != null && (page.size < 1000 ? `${page.size} B` : `${number(Math.round(page.size / 1000))} kB`),
    Response: page.elapsed_ms != null && `${number(page.elapsed_ms)} ms`,
    Modified: page.last_modified?.slice(0, 10),
    Canonical: linkTo(page.canonical),
    "Duplicate of": linkTo(page.duplicate_of),
    Aliases: page.aliases.map(readable).join(", "),
    Notes: [page.noindex && "noindex", page.in_sitemap && "in the sitemap", page.rendered && "rendered"].filter(Boolean).join(", "),
  };
  const path = [];
  for (let step = page; step && page.depth != null; step = site.byNumber[step.parent]) path.unshift(step.number);
  const section = (title, urlNumbers) =>
    urlNumbers.length ? [html("h3", {}, title), growingList(urlNumbers, pageLink, 8)] : [];
  panel.replaceChildren(
    html("h2", {}, page.title ?? readable(page.url)),
    html("a", { href: /^https?:/.test(page.url) ? page.url : null, target: "_blank", rel: "noreferrer" }, page.url),
    html("dl", {}, Object.entries(facts).flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : []))),
    ...section("Path from the start", path),
    ...section(`Links in (${number(inbound.length)})`, inbound.map(each => each.number)),
    ...section(`Links out (${number(page.links.length)})`, page.links),
  );
}
