// Which pages and findings match what was typed.

import { findings, goneFindings, isReal, occurrences, origin, pages, rules, urls } from "./site.js";
import { state } from "./state.js";
import { decoded, folded } from "./text.js";
import { nameOf } from "./titles.js";

const SCHEME = /^https?:\/\//i;
const siteHost = origin.replace(SCHEME, "");

// As it is shown: no escapes to match by accident, and no host that every page would match.
export function searchableUrl(url) {
  const bare = url.replace(SCHEME, "");
  return folded(decoded(bare.startsWith(`${siteHost}/`) ? bare.slice(siteHost.length) : bare));
}

// A pasted URL is spelled as the crawl spells it, which matters for a host with letters beyond ASCII.
const searchableWord = word => searchableUrl(SCHEME.test(word) && URL.canParse(word) ? new URL(word).href : word);

// A phrase in quotation marks is one word, even before its closing mark is typed.
export function wordsOf(query) {
  const parts = [...query.matchAll(/["“”„«]([^"“”»]*)["“”»]?|\S+/g)];
  return parts.map(([word, phrase]) => searchableWord(phrase?.trim().replace(/\s+/g, " ") ?? word)).filter(Boolean);
}

export const hasWords = (text, words) => words.every(word => text.includes(word));

function remembered(compute) {
  const known = new Map();
  return key => known.get(key) ?? known.set(key, compute(key)).get(key);
}

// Each field has its own line, so that no phrase runs from one into the next.
const urlText = remembered(urlNumber => searchableUrl(urls[urlNumber]));
const spellingsOf = page => [urlText(page.number), ...page.aliases.map(searchableUrl)];
const pageText = remembered(page => [...spellingsOf(page), folded(page.title ?? "")].join("\n"));
const occurrenceText = remembered(place => {
  const { href, text } = occurrences[place];
  return `${searchableUrl(href ?? "")}\n${folded(text ?? "")}`;
});
const findingText = remembered(({ url, rule, detail }) =>
  [urlText(url), folded(`${rule} ${rules[rule].title} ${decoded(detail)}`)].join("\n"),
);

// The finding with only the links that match, or null. Each word must be in the finding, the page or the link.
function matchingPart(finding, words) {
  const missing = words.filter(word => !findingText(finding).includes(word));
  if (!missing.length) return finding;
  const sources = finding.sources.flatMap(([url, ...places]) => {
    const rest = missing.filter(word => !urlText(url).includes(word));
    const matching = places.filter(place => hasWords(occurrenceText(place), rest));
    return matching.length || !rest.length ? [[url, ...matching]] : [];
  });
  return sources.length ? { ...finding, sources } : null;
}

// A pasted link may name a place in its page. But "#/route" and "#!/route" are pages of their own.
const withoutPlace = word => word.replace(/^([^#]*\/[^#]*)#(?!!?\/.).*/, "$1");

function runSearch(query) {
  const words = wordsOf(query);
  if (!words.length) return { query, words, pages, findings, gone: goneFindings };
  const pageWords = words.map(withoutPlace);
  const matching = pages.filter(page => hasWords(pageText(page), pageWords));
  const partsOf = some => some.map(finding => matchingPart(finding, words)).filter(Boolean);
  return {
    query,
    words,
    pages: matching,
    exact: words.length === 1 ? matching.find(page => spellingsOf(page).includes(pageWords[0])) : null,
    findings: partsOf(findings),
    gone: partsOf(goneFindings),
  };
}

let lastSearch = runSearch("");

// With nothing typed, `words` is empty and everything matches.
export function searched() {
  const query = state.get("q") ?? "";
  if (query !== lastSearch.query) lastSearch = runSearch(query);
  return lastSearch;
}

const plainWords = text => ` ${text.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()} `;
const nameText = remembered(page => plainWords(folded(nameOf(page))));

// By how much of a page's name the search is: all of it, whole words, the start of a word, or any part.
export function bestMatches(count) {
  const { words, pages, exact } = searched();
  const typed = plainWords(words.join(" "));
  const tests = [
    name => name === typed,
    name => name.includes(typed),
    name => name.includes(typed.trimEnd()),
    name => hasWords(name, words),
    () => true,
  ];
  const rankOf = page => (page === exact ? -1 : isReal(page) ? tests.findIndex(test => test(nameText(page))) : tests.length);
  const ranked = pages.map(page => [page, rankOf(page)]);
  ranked.sort(([a, rankA], [b, rankB]) => rankA - rankB || (b.visits ?? 0) - (a.visits ?? 0) || b.inlinks - a.inlinks);
  return ranked.slice(0, count).map(([page]) => page);
}
