// Runs the parts of the page that need no WebAssembly, and then loads the rest.

import { prepareForOffline } from "./offline.js";

const THEME = "unblend-theme";
const WORKFLOWS = ["spatial", "bulk", "prepare", "potency"];
const VIEWS = [...WORKFLOWS, "lessons", "help", "project"];

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

function followTheAddress() {
  const view = VIEWS.find((name) => name === location.hash.slice(1).toLowerCase().split("/")[0]);
  element("start").hidden = view !== undefined;
  element("app").hidden = view === undefined;
  element("help-link").setAttribute("href", view && WORKFLOWS.includes(view) ? `#help/${view}` : "#help");
  document.title = view ? `${view[0].toUpperCase()}${view.slice(1)} · Unblend` : "Unblend";
}

function offerThemes() {
  const list = /** @type {HTMLSelectElement} */ (element("theme"));
  list.addEventListener("change", () => {
    document.documentElement.dataset.theme = list.value;
    localStorage.setItem(THEME, list.value);
  });
  try {
    document.documentElement.dataset.theme = list.value = localStorage.getItem(THEME) ?? "system";
  } catch {
    // A browser that forbids storage keeps the system's theme.
  }
}

followTheAddress();
addEventListener("hashchange", () => {
  followTheAddress();
  scrollTo(0, 0);
});
offerThemes();
// Until the page takes drops, the browser would open a dropped file in its place.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

const finishCaching = await prepareForOffline((text) => (element("offline").textContent = text));
try {
  /** @type {{ default: () => Promise<unknown> }} */
  const page = await import(new URL("page.js", import.meta.url).href);
  await page.default();
} catch (error) {
  element("app").textContent =
    `Unblend could not start (${String(error)}). Close its tabs and open it again, or try a newer browser.`;
}
finishCaching();
