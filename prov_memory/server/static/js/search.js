// Search: what an agent's recall would give, or every claim of one status.

import { read, store } from "./api.js";
import { card, classBadge } from "./card.js";
import { debounced, h, loader, select } from "./dom.js";
import { paged } from "./pager.js";
import { asOf, note } from "./route.js";
import { capital } from "./words.js";

export async function search(params) {
  const { sources, kinds, statuses } = store.terms;
  const named = (names) => names.map((name) => [name, capital(name)]);
  const words = h("input", {
    type: "search", name: "q", value: params.q, placeholder: "Search the memory",
    "aria-label": "Search claims", autocomplete: "off", "data-first": true,
  });
  const status = select(
    { name: "status", "aria-label": "Status" }, [["", "Believed"], ["any", "Any status"], ...named(statuses)], params.status);
  const classes = sources.map((source) => h("label.toggle",
    h("input", { type: "checkbox", name: "sources", value: source, checked: params.sources?.split(",").includes(source) }),
    classBadge(source)));
  const form = h("form.finder", { role: "search" },
    h("div.box", words, h("kbd", { "aria-hidden": "true" }, "/")),
    h("div.filters",
      h("div.toggles", { role: "group", "aria-label": "Only these classes" }, classes),
      select({ name: "kinds", "aria-label": "Kind" }, [["", "Any kind"], ...named(kinds)], params.kinds),
      status));
  const results = h("div.results");
  const load = loader(results);

  function run() {
    const data = new FormData(form);
    const asked = { ...Object.fromEntries(data), sources: data.getAll("sources").join(",") };
    if (form.isConnected) note("search", asked);
    const fetchPage = (cursor) => read("search", { ...asked, as_of: asOf(), cursor });
    return load(async () => [h("p.order", order(asked)), await paged(fetchPage, (claim) => card(claim), nothing(asked))]);
  }

  const soon = debounced(() => form.isConnected && run(), 160);
  form.addEventListener("input", ({ target }) => {
    // Words go through recall, which has only what is believed; the other statuses are browsed.
    if (target === words) status.value = "";
    if (target === status && status.value) words.value = "";
    soon();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  await run();
  return { title: "Search", content: [h("h1.unseen", "Search"), form, results] };
}

function order({ q, status }) {
  if (status) return `${status === "any" ? "All" : capital(status)} claims, oldest first`;
  return q.trim() ? "What an agent would recall, best first" : "What is believed, newest first";
}

function nothing({ q, sources, kinds, status }) {
  if (q || sources || kinds || status) return "No claim matches. Try other words, fewer filters or another status.";
  if (asOf()) return "Nothing was believed in this scope at that time.";
  return ["Nothing is believed in this scope yet. Try ", h("code", 'prov-memory remember "…" --source human'), "."];
}
