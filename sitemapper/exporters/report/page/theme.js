// Light or dark: the system's, until the reader chooses.

import { byId } from "./dom.js";

const THEME_KEY = "sitemapper-theme";

// A browser may deny a local or sandboxed file its storage. The choice then lasts until the page is left.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function startTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = withStorage(storage => storage.getItem(THEME_KEY)) ?? "";
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    withStorage(storage => storage.setItem(THEME_KEY, dataset.theme));
  });
}
