// Titles without the site's name, which most of them repeat before or after their own words.

import { crawl, readable } from "./site.js";

// An error page's title says nothing about the URL that gave it.
export function nameOf({ title, outcome, url }) {
  if (!title || outcome !== "ok") return readable(url);
  const { beginnings, endings } = crawl.siteName;
  const own = title.slice(0, title.length - (endings.find(part => title.endsWith(part))?.length ?? 0));
  return own.slice(beginnings.find(part => own.startsWith(part))?.length ?? 0) || title;
}
