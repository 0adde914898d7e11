// One finding: its target, and each link to it as it is written.

import { badge, growingList, html, muted } from "./dom.js";
import { oneLine, urlLink } from "./links.js";
import { files, occurrences, readable, withPaths } from "./site.js";
import { counted, number } from "./text.js";

// The line to edit, or else the line in the built file.
export function lineOf({ line, edit }, source) {
  if (edit) return edit;
  return line && files[source] ? `${files[source]}:${line}` : null;
}

// As with a missing title: there is no other page to name.
export const isOnItself = ({ url, sources }) => sources.length === 1 && sources[0][0] === url;

export function suggestionOf({ suggestion, confidence, evidence }) {
  if (!suggestion) return null;
  const words = confidence === "high" ? "Change to " : "Perhaps ";
  const attributes = { class: `suggested ${confidence}`, title: `${suggestion}: ${evidence}` };
  return html("div", attributes, words, oneLine(readable(suggestion)), muted(` (${withPaths(evidence)})`));
}

export const isGone = ({ change }) => change === "fixed" || change === "unseen";
export const detailOf = finding => `${isGone(finding) ? "was: " : ""}${withPaths(finding.detail)}`;

// Links that are written alike show once, with their number.
export function occurrenceList([url, ...places], first = 3) {
  const describe = ([place, { length }]) => {
    const { href, text, region, edit } = occurrences[place];
    const notes = [
      text && `“${text}”`,
      region && region !== "body" && `in ${region}`,
      edit ?? lineOf(occurrences[place], url)?.split("/").at(-1), // the page is named beside it
      length > 1 && `${number(length)} times`,
    ];
    return [href != null && html("code", {}, href), " ", muted(notes.filter(Boolean).join(" · ")), suggestionOf(occurrences[place])];
  };
  const alike = [...Map.groupBy(places, place => place)];
  return alike.length > 0 && html("div", {}, growingList(alike, describe, first, "written"));
}

export function findingHead(finding) {
  return [urlLink(finding.url), muted(detailOf(finding)), finding.change === "new" && badge("new", "new")];
}

export function findingWithSources(finding) {
  const { length } = finding.sources;
  const sourceFor = source => [html("div", { class: "line" }, muted("on"), urlLink(source[0])), occurrenceList(source)];
  return [
    html("div", { class: "line head" }, findingHead(finding), length > 1 && muted(`· on ${counted(length, "page")}`)),
    isOnItself(finding)
      ? occurrenceList(finding.sources[0])
      : growingList(finding.sources, sourceFor, 3, "sources"),
  ];
}
