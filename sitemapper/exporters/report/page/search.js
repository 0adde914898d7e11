// Which pages and findings match what was typed.

import { findings, occurrences, origin, pages, rules, urls } from "./site.js";
import { state } from "./state.js";
import { decoded, folded } from "./text.js";

const SCHEME = /^https?:\/\//i;
const siteHost = origin.replace(SCHEME, "");

// As it is shown: no escapes to match by accident, and no host that every page would match.
export function searchableUrl(url) {
  const bare = url.replace(SCHEME, "");
  return folded(decoded(bare.startsWith(`${siteHost}/`) ? bare.slice(siteHost.length) : bare));
}

// A pasted URL is spelled as the crawl spells it, which matters for a host with letters beyond ASCII.
const searchableWord = word => searchableUrl(SCHEME.test(word) && URL.canParse(word) ? new URL(word).href : word);

export const wordsOf = query => query.split(/\s+/).map(searchableWord).filter(Boolean);
export const hasWords = (text, words) => words.every(word => text.includes(word));

function remembered(compute) {
  const known = new Map();
  return key => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const urlText = remembered(urlNumber => searchableUrl(urls[urlNumber]));
const spellingsOf = page => [urlText(page.number), ...page.aliases.map(searchableUrl)];
const pageText = remembered(page => [...spellingsOf(page), folded(page.title ?? "")].join(" "));
const occurrenceText = remembered(place => {
  const { href, text } = occurrences[place];
  return `${searchableUrl(href ?? "")} ${folded(text ?? "")}`;
});
const findingText = remembered(({ url, rule, detail }) =>
  [urlText(url), folded(`${rule} ${rules[rule].title} ${decoded(detail)}`)].join(" "),
);

const sourceText = ([url, ...written]) => [urlText(url), ...written.map(occurrenceText)].join(" ");

function findingMatches(finding, words) {
  const missing = words.filter(word => !findingText(finding).includes(word));
  return !missing.length || finding.sources.some(source => hasWords(sourceText(source), missing));
}

// A pasted link may name a place in its page. But "#/route" and "#!/route" are pages of their own.
const withoutPlace = word => word.replace(/^([^#]*\/[^#]*)#(?!!?\/.).*/, "$1");

function runSearch(query) {
  const words = wordsOf(query);
  if (!words.length) return { query, words, pages, findings };
  const pageWords = words.map(withoutPlace);
  const matching = pages.filter(page => hasWords(pageText(page), pageWords));
  return {
    query,
    words,
    pages: matching,
    exact: words.length === 1 ? matching.find(page => spellingsOf(page).includes(pageWords[0])) : null,
    findings: findings.filter(finding => findingMatches(finding, words)),
  };
}

let lastSearch = runSearch("");

// With nothing typed, `words` is empty and everything matches.
export function searched() {
  const query = state.get("q") ?? "";
  if (query !== lastSearch.query) lastSearch = runSearch(query);
  return lastSearch;
}

// Those that were searched for come first, so that a match is not behind "Show more".
export function sourcesInOrder(finding) {
  const { words } = searched();
  if (!words.length) return finding.sources;
  const groups = Map.groupBy(finding.sources, source => words.some(word => sourceText(source).includes(word)));
  return [true, false].flatMap(matches => groups.get(matches) ?? []);
}
