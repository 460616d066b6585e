// The frame around the views: routing, the scope and as-of controls, the theme and the keys.

import { Unauthorized, connect, hasToken, leave, setToken, store, waiting } from "./api.js";
import { audit } from "./audit.js";
import { claim } from "./claim.js";
import { field, fill, h, heading, loader, problem } from "./dom.js";
import { inbox } from "./inbox.js";
import { asOf, changed, go, here, link, redraw } from "./route.js";
import { search } from "./search.js";
import { sparql } from "./sparql.js";
import { day, minute } from "./words.js";

const VIEWS = new Map(Object.entries({ search, claim, inbox, audit, sparql }));
const byId = (id) => document.getElementById(id);
const main = byId("view");
const load = loader(main);
let shown; // the view that was drawn last
let counted; // the scope and the writes for which the inbox was counted
let counting = false;

async function draw() {
  document.querySelector("dialog")?.close();
  leave();
  const { view, params } = here();
  const place = `${view} ${params.id}`;
  let title = "prov-memory";
  // A view that is drawn again after a verb keeps its height while its lists load, so that the window does not jump.
  main.style.minHeight = place === shown ? `${scrollY + innerHeight - main.offsetTop}px` : "";
  const current = await load(async () => {
    try {
      await connect();
      frame(view);
      const drawn = await (VIEWS.get(view) ?? search)(params);
      title = `${drawn.title} · prov-memory`;
      return drawn.content;
    } catch (error) {
      if (error instanceof Unauthorized) return signIn(error);
      return [problem(error), h("a.button", { href: "#/search" }, "Back to the start")];
    }
  });
  if (!current) return;
  document.title = title;
  if (place !== shown) scrollTo(0, 0);
  // Somebody who is typing a date keeps the focus.
  if (!document.activeElement.closest(".settings")) (main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
  shown = place;
}

function frame(view) {
  document.body.classList.remove("signed-out");
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.href = link(tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === view && tab.closest("nav") ? "page" : null;
  }
  fill(byId("scope"), scopeOptions());
  byId("sign-out").hidden = !hasToken();
  const time = asOf();
  if (document.activeElement !== byId("as-of") || !time) byId("as-of").value = time ? day(time) : "";
  const back = h("button", { onclick: () => go(changed({ as_of: null })) }, "Back to now");
  fill(byId("past"), time && [`As the store believed it at ${minute(time)}. `, back]);
  byId("past").hidden = !time;
  countWaiting(view);
}

function scopeOptions() {
  const { scope, scopes, all_scopes } = store.session;
  const chosen = all_scopes ? here().params.scope : scope;
  const options = scopes.map((name) => h("option", { value: name, selected: name === chosen }, name));
  return [all_scopes && h("option", { value: "" }, "All scopes"), options];
}

async function countWaiting(view) {
  const state = `${here().params.scope} ${store.writes}`;
  if (counting || (state === counted && view !== "inbox")) return;
  [counting, counted] = [true, state];
  const total = await waiting().catch(() => "0");
  Object.assign(byId("waiting"), { textContent: total, hidden: total === "0" });
  counting = false;
  countWaiting(); // something may have changed meanwhile
}

function signIn(error) {
  document.body.classList.add("signed-out");
  const token = h("input", { type: "password", required: true, "data-first": true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });

  function onsubmit(event) {
    event.preventDefault();
    setToken(token.value.trim());
    redraw();
  }

  return h("form.sign-in", { onsubmit },
    heading("This store needs a token", "It is kept in this tab only, until you close it or sign out."),
    hasToken() && problem(error),
    field("Token", token),
    h("button.button.primary", "Open the store"));
}

/** `/` searches, and the arrows, or j and k, move between claims. */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  const { key, target } = event;
  const typing = target.closest("input:not([type=checkbox]), textarea, select");
  const arrows = target.matches("a.text, [type=search]") ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = arrows[key] ?? (typing ? 0 : { j: 1, k: -1 }[key]);
  const box = main.querySelector("[type=search]");
  if (step) {
    const stops = [...main.querySelectorAll("[type=search], a.text")].filter((stop) => stop.checkVisibility());
    stops[stops.indexOf(target) + step]?.focus();
  } else if (key === "/" && !typing) {
    if (box) box.select();
    else go(link("search"));
  } else return;
  event.preventDefault();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
byId("theme").addEventListener("click", switchTheme);
byId("skip").addEventListener("click", () => main.focus());
byId("scope").addEventListener("change", ({ target }) =>
  go(link(here().view === "claim" ? "search" : here().view, { scope: target.value })));
byId("as-of").addEventListener("change", ({ target: { value } }) => {
  const halfTyped = value.startsWith("0");
  if (!halfTyped) go(changed({ as_of: value && `${value}T23:59:59.999Z` }));
});
byId("sign-out").addEventListener("click", () => {
  setToken(null);
  redraw();
});
addEventListener("keydown", onKey);
addEventListener("hashchange", draw);
draw();
