// The SPARQL editor, with the library's queries.

import { read, store } from "./api.js";
import { classBadge, statusBadge } from "./card.js";
import { field, filled, h, heading, loader, table, vendored } from "./dom.js";
import { asOf, claimLink, link } from "./route.js";
import { clipped, counted, number, spaced } from "./words.js";

const FIRST = `# The prefixes pm:, prov:, rdfs: and others are predefined.
SELECT ?claim ?text
WHERE {
  ?claim pm:source pm:Model ; pm:kind pm:Hypothesis ; pm:text ?text .
}
LIMIT 20
`;
const HINTS = { claim: "a claim's id", time: "YYYY-MM-DD, or a full time" };
const drafts = new Map(); // edits last while the person looks at other views

export async function sparql({ name = "" }) {
  await vendored("codemirror/codemirror.js");
  const [{ queries, prefixes }] = await Promise.all([read("library"), vendored("codemirror/sparql.js")]);
  const own = { name: "", question: "Start from an example.", parameters: [], text: FIRST };
  const chosen = queries.find((query) => query.name === name) ?? own;
  const holder = h("div");
  const answer = h("div.answer", { "aria-live": "polite" });
  const load = loader(answer);
  const form = h("form.row", chosen.parameters.map(parameter),
    h("button.button.primary", "Run"), h("span.hint", "Ctrl+Enter"));
  const submit = () => form.requestSubmit();
  const editor = CodeMirror(holder, {
    value: drafts.get(chosen.name) ?? chosen.text, mode: "sparql", theme: "page", lineNumbers: true, lineWrapping: true,
    screenReaderLabel: "SPARQL query",
    extraKeys: { "Ctrl-Enter": submit, "Cmd-Enter": submit, Tab: false, "Shift-Tab": false },
  });
  editor.on("change", () => drafts.set(chosen.name, editor.getValue()));
  const entries = [own, ...queries].map((query) => entry(query, query === chosen));
  new IntersectionObserver((_, observer) => {
    if (!holder.isConnected) return;
    observer.disconnect();
    editor.refresh(); // it cannot measure itself before it is in the document
    entries.find((each) => each.ariaCurrent).scrollIntoView({ block: "nearest" });
  }).observe(holder);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const typed = Object.entries(filled(form));
    const ofKind = (kind) =>
      Object.fromEntries(typed.filter(([key]) => chosen.parameters.some((each) => each.name === key && each.kind === kind)));
    const asked = { query: editor.getValue(), claims: ofKind("claim"), times: ofKind("time") };
    load(async () => shown(await read("sparql", {}, asked), prefixes));
  });
  const lead = asOf() ? "Queries are about the present, whatever the as-of time." : "Read-only, over the scopes that you read.";
  const bench = h("div.bench", h("div.library", { role: "navigation", "aria-label": "Query library" }, entries), h("div", holder, form, answer));
  return { title: "SPARQL", content: [heading("SPARQL", lead), bench] };
}

const entry = ({ name, question }, isChosen) =>
  h("a", { href: link("sparql", { name }), "aria-current": isChosen && "true" }, h("b", name ? spaced(name) : "Your own query"), question);

const parameter = ({ name, kind, required }) =>
  field(`?${name}${required ? "" : " (optional)"}`, h("input", { name, required, placeholder: HINTS[kind], autocomplete: "off" }));

function shown({ text, variables, rows, total, claims }, prefixes) {
  if (text) return h("pre", text);
  const cut = total > rows.length ? `. The first ${number(rows.length)} are shown; page with LIMIT and OFFSET.` : "";
  const known = new Map(Object.entries(claims));
  return [h("p.hint", counted(total, "row") + cut), total > 0 && table(variables, rows.map((row) => row.map((value) => cell(value, known, prefixes))))];
}

function cell(value, claims, prefixes) {
  if (value === null) return null;
  const claim = claims.get(value);
  if (claim) {
    return h("span", h("a.id", { href: claimLink(claim.id, { as_of: null }), title: claim.label }, claim.id),
      h("span.badges", classBadge(claim.source), statusBadge(claim.status)));
  }
  const spaces = [...Object.entries(prefixes).map(([prefix, iri]) => [`${prefix}:`, iri]), ["…/", store.session.base]];
  const [short, iri] = spaces.find(([, start]) => value.startsWith(start)) ?? [];
  if (iri) return h("code", { title: value }, short + clipped(value.slice(iri.length), 20));
  return h(value.length > 20 ? "span.prose" : "span", { dir: "auto" }, clipped(value, 600));
}
