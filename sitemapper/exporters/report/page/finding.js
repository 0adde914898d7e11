// One finding: its target, and each link to it as it is written.

import { badge, growingList, html, muted } from "./dom.js";
import { urlLink } from "./links.js";
import { sourcesInOrder } from "./search.js";
import { files, occurrences, withPaths } from "./site.js";
import { counted } from "./text.js";

export const writtenIn = ([, ...places]) => places.map(place => occurrences[place]);

// The line to edit, or else the line in the built file.
export function lineOf({ line, edit }, source) {
  if (edit) return edit;
  return line && files[source] ? `${files[source]}:${line}` : null;
}

export function occurrenceList(source) {
  const describe = occurrence => {
    const { href, text, region } = occurrence;
    const notes = [text && `“${text}”`, region && region !== "body" && `in ${region}`, lineOf(occurrence, source[0])];
    return [href != null && html("code", {}, href || '""'), " ", muted(notes.filter(Boolean).join(" · "))];
  };
  return source.length > 1 && html("div", {}, growingList(writtenIn(source), describe, 5, "written"));
}

export function findingHead({ url, detail, change }) {
  return [urlLink(url), muted(withPaths(detail)), change === "new" && badge("new", "new")];
}

export function findingWithSources(finding) {
  const { length } = finding.sources;
  const sourceFor = source => [html("div", { class: "line" }, muted("on"), urlLink(source[0])), occurrenceList(source)];
  return [
    html("div", { class: "line head" }, findingHead(finding), length > 1 && muted(`· on ${counted(length, "page")}`)),
    length > 0 && growingList(sourcesInOrder(finding), sourceFor, 3, "sources"),
  ];
}
