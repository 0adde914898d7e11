// What changed: since a site's crawl before, or from an old site to the one that replaces it.

import { download, get, pathOf, post } from "./api.js";
import { hrefOf, nameOf, scopeOf, shortUrl, siteLink, withCredentials } from "./crawl.js";
import { alertBox, attempt, button, counted, field, figures, fill, fold, html, later, note, paged, pill, sentence, table, when } from "./dom.js";
import { tile } from "./downloads.js";
import { loginFields } from "./login.js";
import { findingLine, gapsNote, resultOf } from "./overview.js";

const SECTIONS = { removed: "error", broken: "error", moved: "warning", changed: "", fixed: "better", added: "" };
const RULES = {
  nginx: ["nginx", "Rules for the server block"], apache: ["Apache", "Rules for .htaccess"],
  netlify: ["Netlify", "A _redirects file"], csv: ["CSV", "For a redirect plugin or a CDN"],
  xlsx: ["Excel workbook", "Every change, and the redirects to review"],
};

function whatHappened(crawl, entry) {
  const changes = Object.entries(entry.changes ?? {}).map(([name, pair]) => `${sentence(name)}: “${pair.old ?? ""}” → “${pair.new ?? ""}”`);
  const lines = [entry.to && `Now at ${shortUrl(crawl, entry.to)}`, entry.detail, entry.problems?.join(", "), ...changes];
  return lines.filter(Boolean).map(line => html("div", null, sentence(line)));
}

async function section(crawl, old, name) {
  const columns = [["URL", entry => siteLink(entry.url, shortUrl(crawl, entry.url)), "url"]];
  if (name !== "added") columns.push(["What happened", entry => whatHappened(crawl, entry), "url"]);
  const suggestion = ({ suggestion, confidence }) => suggestion &&
    [siteLink(suggestion, shortUrl(crawl, suggestion)), " ", confidence === "high" ? pill("ok", "Sure") : pill("warning", "To review")];
  if (SECTIONS[name] === "error") columns.push(["Redirect it to", suggestion, "url"]);
  const load = stretch => get(pathOf(crawl, "/diff"), { old, section: name, ...stretch });
  const list = await paged(load, table(`${sentence(name)} pages`, columns), total => counted(total, "page"), 25);
  return html("section.card.titled", null, html("h2", null, `${sentence(name)} pages`), list);
}

// `old` is another site's id, or null for this site's crawl before.
async function differences(crawl, old) {
  const [diff, box] = [await get(pathOf(crawl, "/diff"), { old }), alertBox()];
  const names = Object.keys(SECTIONS);
  const askForThem = () => withCredentials(crawl, async credentials => {
    location.hash = hrefOf(await post("/crawls", { ...crawl.options, replaces: old, ...credentials }), "changes");
  });
  const remedy = text => old && text.startsWith("Not asked for") && button("Ask the new site for each old address", box, askForThem);
  const save = format => () => download(pathOf(crawl, "/diff"), { old, format });
  return [
    diff.caveats.map(text => note("warning", text, remedy(text))),
    diff.is_proven && note("ok", "Each old page is still there, or one permanent redirect away."),
    html("section.card", null, html("h2", null, old ? `From ${old} to ${nameOf(crawl)}` : `Pages since ${when(diff.old_began)}`),
      figures(...names.map(name => [sentence(name), diff.counts[name], SECTIONS[name]]))),
    box,
    (old || diff.counts.removed + diff.counts.broken > 0) && html("section.card", null,
      html("div", null, html("h2", null, "Download the redirect rules"), html("p.muted", null, "Only the sure matches become rules. The others are there to review.")),
      html("div.columns", null, Object.entries(RULES).map(([format, words]) => tile(...words, box, save(format))))),
    await Promise.all(names.filter(name => diff.counts[name] > 0).map(name => section(crawl, old, name))),
  ];
}

async function changedFindings(crawl, change) {
  const columns = [["Severity", each => pill(each.severity, sentence(each.severity))], ["Finding", each => each.title], ["Where", each => findingLine(crawl, each, change === "fixed"), "url"]];
  const title = `${sentence(change)} findings`;
  const load = stretch => get(pathOf(crawl, "/findings"), { change, ...stretch });
  return html("section.card.titled", null, html("h2", null, title), await paged(load, table(title, columns), total => counted(total, "finding"), 25));
}

export const changesTab = crawl => later("Comparing…", async () => {
  if (crawl.options.replaces) return differences(crawl, crawl.options.replaces);
  const result = await resultOf(crawl);
  if (result.new == null) return note("notice", "This site has been crawled only once. Crawl it again to see what changed.");
  return [gapsNote(crawl, result), await changedFindings(crawl, "new"), await changedFindings(crawl, "fixed"),
    later("Comparing the pages…", () => differences(crawl, null))];
});

async function compareForm() {
  const crawls = (await get("/crawls")).filter(crawl => crawl.has_result);
  if (crawls.length === 0) return note("notice", ["First ", html("a", { href: "#/" }, "crawl the old site"), ", while it is still there."]);
  const choices = () => crawls.map(crawl => html("option", { value: crawl.id }, [nameOf(crawl), scopeOf(crawl)].filter(Boolean).join(", ")));
  const [box, result, old] = [alertBox(), html("div.stack"), html("select", null, choices())];
  const address = html("input", { placeholder: "staging.example.com", required: true, inputmode: "url", autocapitalize: "off", spellcheck: "false" });
  const addressField = field("The new site's address", address);
  const login = loginFields();
  const loginFold = fold("Log in to the new site", login.content);
  const change = () => (loginFold.hidden = addressField.hidden = address.disabled = now.value !== "");
  const now = html("select", { change }, html("option", { value: "" }, "Crawl it now"), choices());
  async function compare() {
    const chosen = crawls.find(crawl => crawl.id === now.value);
    if (chosen?.id === old.value) throw new Error("Choose two different sites. A site's own history is under its Changes.");
    if (chosen) return fill(result, later("Comparing…", () => differences(chosen, old.value)));
    location.hash = hrefOf(await post("/crawls", { start: address.value, replaces: old.value, ...login.read(address.value) }), "changes");
  }
  const fields = html("div.columns", null, field("The old site", old), field("The new site", now), addressField);
  return [html("form.card", { submit: attempt(box, compare) }, fields, loginFold, box, html("div.row", null, html("button.primary", null, "Compare"))), result];
}

export const compareView = () => ({
  content: [
    html("div", null, html("h1", { tabindex: -1 }, "Compare two sites"),
      html("p.muted", null, "For a migration: find the old pages that the new site has lost, and get the redirect rules for them.")),
    later("Loading…", compareForm),
  ],
});
