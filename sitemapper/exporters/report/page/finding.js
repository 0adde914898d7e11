// One finding: its target, and each link to it as it is written.

import { badge, growingList, html, muted } from "./dom.js";
import { urlLink } from "./links.js";
import { sourcesInOrder } from "./search.js";
import { files, occurrences, withPaths } from "./site.js";
import { counted, number } from "./text.js";

// The line to edit, or else the line in the built file.
export function lineOf({ line, edit }, source) {
  if (edit) return edit;
  return line && files[source] ? `${files[source]}:${line}` : null;
}

// As with a missing title: there is no other page to name.
export const isOnItself = ({ url, sources }) => sources.length === 1 && sources[0][0] === url;

// Links that are written alike show once, with their number.
export function occurrenceList([url, ...places]) {
  const describe = ([place, { length }]) => {
    const { href, text, region } = occurrences[place];
    const notes = [
      text && `“${text}”`,
      region && region !== "body" && `in ${region}`,
      lineOf(occurrences[place], url),
      length > 1 && `${number(length)} times`,
    ];
    return [href != null && html("code", {}, href), " ", muted(notes.filter(Boolean).join(" · "))];
  };
  const alike = [...Map.groupBy(places, place => place)];
  return alike.length > 0 && html("div", {}, growingList(alike, describe, 5, "written"));
}

export function findingHead({ url, detail, change }) {
  return [urlLink(url), muted(withPaths(detail)), change === "new" && badge("new", "new")];
}

export function findingWithSources(finding) {
  const { length } = finding.sources;
  const sourceFor = source => [html("div", { class: "line" }, muted("on"), urlLink(source[0])), occurrenceList(source)];
  return [
    html("div", { class: "line head" }, findingHead(finding), length > 1 && muted(`· on ${counted(length, "page")}`)),
    isOnItself(finding)
      ? occurrenceList(finding.sources[0])
      : growingList(sourcesInOrder(finding), sourceFor, 3, "sources"),
  ];
}
