// Using a verb. The store first tries it and rolls it back, and only what was previewed can be done.

import { call, store } from "./api.js";
import { card, classBadge } from "./card.js";
import { debounced, field, filled, h, loader, problem, say } from "./dom.js";
import { claimLink, go, here, redraw } from "./route.js";
import { counted } from "./words.js";

const SHOWN = 8;
const STAND_IN = "(your reason)"; // lets the effects be seen before a reason is typed

/**
 * Open the form of one verb. `given` are its fixed arguments, `fields` the controls for the others, and `adapt` turns
 * what was typed into arguments.
 */
export function ask({ verb, title, lead, about, given, fields, adapt = (typed) => typed, needsReason = true, done }) {
  const effects = h("div.effects", { "aria-live": "polite" });
  const submit = h("button.button.primary", { disabled: true }, done);
  const reason = h("input", { name: "reason", required: needsReason, autocomplete: "off" });
  const form = h("form",
    h("h2", { id: "dialog-title" }, title),
    h("p.hint", lead),
    card(about, { brief: true }),
    fields,
    field(needsReason ? "Reason" : "Reason (optional)", reason),
    h("h3", "What this will do"),
    effects,
    h("footer",
      h("span.hint", `As ${store.session.principal} `, classBadge(store.source)),
      h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      submit));
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", onclose: () => dialog.remove() }, form);
  const load = loader(effects);
  const send = (more) => call(verb, { ...given, source: store.source, ...more, ...adapt(filled(form)) }, about.scope);
  let edits = 0;

  async function preview() {
    const edit = edits;
    await load(async () => {
      const missing = [...form.elements].some((control) => control !== reason && !control.checkValidity());
      if (missing) return h("p.hint", "Fill in the form to see it.");
      const change = await send({ preview: true, reason: needsReason ? STAND_IN : undefined });
      submit.disabled = edit !== edits;
      return outcome(change);
    });
  }

  const soon = debounced(() => dialog.open && preview(), 300);
  form.addEventListener("input", ({ target }) => {
    if (target === reason && !submit.disabled) return;
    edits += 1;
    submit.disabled = true;
    soon();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      finish(await send({}), about);
      dialog.close();
    } catch (error) {
      effects.replaceChildren(problem(error));
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input, textarea, select").focus();
  preview();
}

function outcome({ applied, objection, claim, affected }) {
  if (!applied) return h("p.cause", `No status changes. It is kept as a challenge for review: ${objection}.`);
  const rest = affected.length - SHOWN;
  // A previewed claim may not exist yet, so these cards lead nowhere.
  const shown = (each) => {
    const drawn = card(each, { brief: true });
    for (const link of drawn.querySelectorAll("a")) link.removeAttribute("href");
    return drawn;
  };
  return [
    claim && shown(claim),
    h("p.tally", affected.length ? `${counted(affected.length, "other claim")} will change:` : "No other claim will change."),
    affected.slice(0, SHOWN).map(shown),
    rest > 0 && h("p.hint", `and ${counted(rest, "more claim")}`),
  ];
}

function finish({ applied, claim, affected }, about) {
  say(applied ? `Done. ${counted(affected.length, "other claim")} changed.` : "Kept as a challenge for review.");
  if (here().view === "claim" && claim && claim.id !== about.id && claim.scope === about.scope) go(claimLink(claim.id));
  else redraw();
}
