// The selected branch of the map: a page with the pages that it is linked with, or a folder.

import { pageAt, referrers } from "./site.js";
import { state } from "./state.js";
import { branchAt, currentView } from "./trees.js";

function select(address) {
  const branch = address ? branchAt(address) : null;
  const page = branch?.page;
  if (!page) return { address, branch, isUnknown: !!address && !branch, inbound: [], outbound: [] };
  const outbound = page.links.map(target => pageAt[target]).filter(target => target && target !== page);
  return { address, branch, page, inbound: referrers(page, "links"), outbound };
}

let lastSelection = {};

export function selection() {
  const [address, view] = [state.get("page"), currentView()];
  if (address !== lastSelection.address || view !== lastSelection.view) lastSelection = { ...select(address), view };
  return lastSelection;
}
