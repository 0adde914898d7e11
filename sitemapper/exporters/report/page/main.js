// Wiring. Each part watches the fragment, and each control changes it.

import { showChanges } from "./changes.js";
import { byId, fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { startFindings } from "./findings.js";
import { clearSelection, startMap } from "./map.js";
import { startOverview } from "./overview.js";
import { startPanel } from "./panel.js";
import { startPaper } from "./paper.js";
import { startRisks } from "./risks.js";
import { past } from "./site.js";
import { followFragment, link } from "./state.js";
import { showSummary } from "./summary.js";
import { startTable } from "./table.js";
import { capitalized } from "./text.js";
import { startTheme } from "./theme.js";

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (event.key === "Escape" && byId("chooser").open) {
    byId("chooser").open = false;
    byId("chooser").firstElementChild.focus();
  } else if (event.key === "Escape" && !isTyping) {
    clearSelection();
  } else if (event.key === "/" && !isTyping) {
    event.preventDefault();
    byId("search").focus();
  }
}

const sectionNames = [past && "changes", "map", "findings", "pages"].filter(Boolean);
fill(
  "sections",
  sectionNames.map(show => link({ show }, {}, capitalized(show))),
);
addEventListener("keydown", onKey);

startTheme();
showSummary();
startRisks();
showChanges();
startFinder();
startOverview();
startPanel();
startMap();
startFindings();
startTable();
startPaper();
followFragment();
