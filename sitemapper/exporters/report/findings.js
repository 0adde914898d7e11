// The findings, by rule. Each target and source leads to its place on the map.

function findingFor([, target, detail, count, sources]) {
  const sourceFor = ([source, text]) => ["on ", pageLink(source), text && html("span", { class: "muted" }, ` “${text}”`)];
  return [
    site.byNumber[target] ? pageLink(target) : html("span", {}, readable(site.urls[target])),
    html("span", { class: "muted" }, ` ${detail.replaceAll(`${origin}/`, "/")}${count ? ` · ${counted(count, "page")}` : ""}`),
    growingList(sources, sourceFor, 3),
  ];
}

function showFindings() {
  const groups = Object.entries(site.rules)
    .map(([rule, [severity, advice]]) => ({ rule, severity, advice, findings: site.findings.filter(([name]) => name === rule) }))
    .filter(group => group.findings.length);
  byId("findings").append(...groups.map(({ rule, severity, advice, findings }, place) =>
    html("details", { open: place === 0 ? "" : null },
      html("summary", {},
        html("span", { class: `badge ${severity}` }, counted(findings.length, severity)),
        html("b", {}, rule),
        html("span", { class: "muted" }, advice)),
      growingList(findings, findingFor, 5))));
  if (!groups.length) byId("findings").append(html("p", {}, "Nothing to fix was found."));
  if (site.unchecked.length) byId("unchecked").textContent = `Not checked in this crawl: ${site.unchecked.join(", ")}`;
}
