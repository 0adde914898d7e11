// The crawl, unpacked. A URL is its number in `site.urls`; `site.byNumber` has the pages that have a record.

async function unpack() {
  const text = atob(byId("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const site = await unpack();
site.byNumber = new Array(site.urls.length);
site.pages = site.rows.map(row => {
  const page = {};
  site.fields.forEach((name, i) => (page[name] = row[i]));
  page.number = page.url;
  page.url = site.urls[page.number];
  return (site.byNumber[page.number] = page);
});
delete site.rows;

const landing = site.pages.find(page => page.depth === 0 && page.outcome === "ok") ?? { url: site.start };
const origin = landing.url.split("/", 3).join("/");

function readable(url) {
  const local = url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
  try {
    return decodeURI(local).replace(/[\p{C}]/gu, encodeURIComponent);
  } catch {
    return local;
  }
}

const statusOf = page => String(["failed", "skipped"].includes(page.outcome) ? page.reason : page.status);
const isBroken = page => page.outcome === "http_error" || page.outcome === "failed";

// The pages that link to it, directly or through redirects, as `inlinks` counts them.
function linksTo(target) {
  const ways = new Set([target.number]);
  const redirects = site.pages.filter(page => page.redirect_to != null);
  for (let known = 0; known < ways.size; ) {
    known = ways.size;
    for (const page of redirects) if (ways.has(page.redirect_to)) ways.add(page.number);
  }
  const leadsThere = ways.size === 1 ? links => links.includes(target.number) : links => links.some(n => ways.has(n));
  return site.pages.filter(page => page !== target && leadsThere(page.links));
}

// The selection lives in the URL's fragment, so it can be shared and the back button works.
const state = { view: "paths", page: null };
const fragmentFor = (page, view = state.view) => `#${new URLSearchParams({ view, ...(page && { page: page.url }) })}`;

function pageLink(urlNumber) {
  const page = site.byNumber[urlNumber];
  if (!page) return html("span", { class: "muted" }, readable(site.urls[urlNumber]));
  return html("a", { href: fragmentFor(page), "data-page": urlNumber }, mark(page.outcome), readable(page.url));
}
