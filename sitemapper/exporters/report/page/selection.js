// The selected page, and the pages that it is linked with.

import { pageAt, pageWithUrl, referrers } from "./site.js";
import { state } from "./state.js";

function select(url) {
  const page = url && pageWithUrl(url);
  if (!page) return { url, page: null, isUnknown: !!url, inbound: [], outbound: [] };
  const outbound = page.links.map(target => pageAt[target]).filter(target => target && target !== page);
  return { url, page, isUnknown: false, inbound: referrers(page, "links"), outbound };
}

let lastSelection = select(null);

export function selection() {
  if (state.get("page") !== lastSelection.url) lastSelection = select(state.get("page"));
  return lastSelection;
}
