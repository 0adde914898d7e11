// The figures at the top.

function tally(key) {
  const counts = new Map();
  for (const page of site.pages) counts.set(key(page), (counts.get(key(page)) ?? 0) + 1);
  return counts;
}

const outcomeCounts = tally(page => page.outcome);
const outcomesPresent = Object.keys(OUTCOMES).filter(outcome => outcomeCounts.has(outcome));
const DEEPEST_BAR = 7;
const depthBar = page => (page.depth == null ? "none" : page.depth >= DEEPEST_BAR ? `${DEEPEST_BAR}+` : `${page.depth}`);
const depthCounts = tally(depthBar);

function showSummary() {
  const card = (title, ...content) => html("div", { class: "card" }, html("h3", {}, title), ...content);
  const skipped = Object.entries(site.skipped).map(([reason, count]) => `${number(count)} ${reason}`);
  const severities = site.findings.map(([rule]) => site.rules[rule][0]);
  const errors = severities.filter(severity => severity === "error").length;
  const tallest = Math.max(...depthCounts.values());

  const name = site.folder ?? landing.url.replace(/^https?:\/\//, "").replace(/\/$/, "");
  byId("site").textContent = name;
  document.title = `Site map of ${name}`;
  const day = new Date(site.began).toLocaleDateString("en-GB", { dateStyle: "long" });
  byId("when").textContent = `Crawled on ${day}, in ${site.seconds.toFixed(1)} s`;

  byId("summary").append(
    card(
      "URLs",
      html("p", { class: "figure" }, number(site.pages.length),
        html("span", { class: `badge ${site.complete ? "ok" : "warning"}` }, site.complete ? "Complete crawl" : "Incomplete crawl")),
      html("p", { class: "muted" }, skipped.length ? `Skipped: ${skipped.join(", ")}` : "Nothing was skipped"),
    ),
    card(
      "Outcomes",
      html("div", { class: "stack" },
        outcomesPresent.map(outcome => html("span", { class: outcome, style: `flex: ${outcomeCounts.get(outcome)}` }))),
      html("ul", { class: "counts" },
        outcomesPresent.map(outcome => html("li", {}, mark(outcome), `${number(outcomeCounts.get(outcome))} ${OUTCOMES[outcome]}`))),
    ),
    card(
      "Clicks from the start",
      html("ul", { class: "depths" }, [...depthCounts].map(([depth, count]) =>
        html("li", { "aria-label": `Depth ${depth}: ${counted(count, "URL")}` },
          number(count), html("i", { style: `height: ${(28 * count) / tallest}px` }), html("b", {}, depth)))),
    ),
    card(
      "Findings",
      html("p", { class: "figure" }, counted(errors, "error")),
      html("p", { class: "muted" }, counted(severities.length - errors, "warning")),
    ),
  );
  byId("legend").append(
    ...outcomesPresent.map(outcome => html("span", {}, mark(outcome), OUTCOMES[outcome])),
    html("span", {}, "Larger: more inbound links"),
    html("span", {}, "Selected page: solid curves lead out, dashed ones in"),
    html("span", { class: "push" }, "Drag to pan · Ctrl + scroll to zoom · arrow keys and Enter"),
  );
}
