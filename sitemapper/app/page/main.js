// The address's fragment names the view: #/, #/compare, #/options/ID, or #/site/ID/TAB.

import { stopWaiting } from "./api.js";
import { compareView } from "./changes.js";
import { fill, say } from "./dom.js";
import { optionsView } from "./form.js";
import { homeView } from "./home.js";
import { siteView } from "./site.js";

const main = document.querySelector("main");
const trouble = error => say(document.getElementById("offline"), error);
let current = null;

function route() {
  const [view = "", id = "", tab = "overview"] = location.hash.slice(2).split("/");
  const name = `${view}/${id}`;
  if (current?.name === name) return current.showTab?.(tab);
  const isFirst = !current;
  current?.leaving.abort();
  stopWaiting();
  trouble(null);
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const leaving = new AbortController();
  const context = { signal: leaving.signal, trouble };
  document.title = "sitemapper";
  const views = new Map([["site", siteView], ["options", optionsView], ["compare", compareView]]);
  const { content, showTab } = views.get(view)?.(decodeURIComponent(id), tab, context) ?? homeView(context);
  current = { name, leaving, showTab };
  fill(main, content);
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === `#/${view}` ? "page" : null;
  if (!isFirst) main.querySelector("h1").focus();
}

addEventListener("hashchange", route);
addEventListener("unhandledrejection", event => trouble(event.reason));
route();
