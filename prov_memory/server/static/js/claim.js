// A claim's page: what it says, what it rests on, what rests on it, and what happened to it.

import { actions, undo } from "./actions.js";
import { get, read } from "./api.js";
import { badges, card, cause, classBadge, linked, notes, statusBadge } from "./card.js";
import { h, loader } from "./dom.js";
import { lineage } from "./lineage.js";
import { paged } from "./pager.js";
import { asOf, claimLink, link } from "./route.js";
import { CLASSES, capital, clipped, counted, day, minute, spaced } from "./words.js";

const LONG = 160; // characters, beyond which the text is set smaller

export async function claim({ id }) {
  const asked = { id, as_of: asOf() };
  const found = await get(id ?? "", asOf());
  const head = h(`header.claim-head.${found.source}`,
    badges(found),
    h(found.text.length > LONG ? "h1.long" : "h1", { dir: "auto" }, found.text),
    cause(found),
    notes(found),
    actions(found, found.status === "disputed" && h("a.button", { href: link("inbox") }, "Resolve in the inbox")));
  // The graph may have to catch up with the ledger first, so nothing waits for it.
  const related = read("lineage", asked);
  const history = () => paged((cursor) => read("history", { ...asked, cursor }), (each) => event(each, found));
  const content = [
    head,
    section("Lineage", async () => drawn(found, await related)),
    h("div.columns",
      h("div", section("Evidence", async () => evidence(found, await related)), section("History", history)),
      h("aside", h("h2", "Record"), record(found))),
  ];
  return { title: clipped(found.text, 60), content };
}

function section(title, work) {
  const place = h("div");
  loader(place)(work);
  return h("section", { "aria-label": title }, h("h2", title), place);
}

async function drawn(found, { premises, dependents, left_out }) {
  if (!found.derived_from.length && !dependents.length && !found.evidence.length) {
    return h("p.empty", "It rests on no other claim, and none rests on it.");
  }
  const hidden = !left_out && found.derived_from.some((id) => !premises.some((premise) => premise.id === id));
  return [
    await lineage(found, [...premises, ...dependents]),
    h("p.hint", "Arrows lead from evidence and premises to what rests on them.",
      left_out > 0 && ` ${counted(left_out, "further claim")} not drawn: open a claim to follow the trail.`,
      hidden && " It also rests on a premise outside your view."),
  ];
}

function evidence(found, { premises }) {
  const receipts = [found, ...premises].flatMap((each) => each.evidence.map((one) => receipt(one, each !== found && each)));
  if (receipts.length) return receipts;
  return h("p.empty", `It cites no evidence${found.derived_from.length ? ", nor does any premise drawn above" : ""}.`);
}

function receipt({ label, type, state, excerpt, locator, observed_at, branch, fingerprint }, through) {
  const seen = [type && spaced(type), observed_at && `seen ${day(observed_at)}`, branch && `on ${branch}`];
  return h("details.receipt", { open: !through },
    h("summary", h("code", label), h("span.hint", seen.filter(Boolean).join(" · ")), statusBadge(state)),
    excerpt ? h("pre", excerpt) : h("p.hint", "No excerpt was kept, or its writer did not share it."),
    facts({ Locator: locator !== label && locator, Fingerprint: fingerprint && h("code", clipped(fingerprint, 24)) }),
    through && card(through));
}

function event(each, found) {
  const deed = each.applied ? capital(each.verb) : `Challenge (${each.verb})`;
  return h("div.event",
    h("a.when", { href: claimLink(each.claim.id, { as_of: each.at }), title: "See it as it stood then" }, minute(each.at)),
    h("div.deed", h("b", deed), each.by && h("span", `by ${each.by}`), each.source && classBadge(each.source),
      statusBadge(each.status), undo(each, "Undo", ".quiet")),
    each.reason && h("p.cause", each.by ? `“${each.reason}”` : linked(each.reason)),
    each.claim.id !== found.id && card(each.claim, { brief: true }));
}

function record(it) {
  const value = it.value?.name ?? it.value;
  const times = { Observed: it.observed_at, "Valid from": it.valid_from, "Valid until": it.valid_until, Due: it.due };
  return [
    facts({
      Class: `${it.source}: ${CLASSES[it.source]}`,
      Method: it.method,
      "Asserted by": it.by,
      "Written by": `${it.agent}, for ${it.principal}`,
      Scope: it.scope,
      Subject: it.subject,
      Predicate: it.predicate,
      Value: value !== null && String(value),
      Support: counted(it.support, "primary source"),
      Doubts: it.doubts.map(({ reason, note }) => spaced(reason) + (note ? ` “${note}”` : "")).join(", "),
      Conversation: it.conversation,
      Metadata: Object.entries(it.metadata).map(([name, held]) => `${name}: ${held}`).join(", "),
      ...Object.fromEntries(Object.entries(times).map(([name, time]) => [name, time && minute(time)])),
      Recorded: minute(it.recorded_at),
      IRI: h("code", it.iri),
    }),
    h("h2", "As an agent gets it"),
    h("pre", `${it.label} ${clipped(it.text, 400)}`),
  ];
}

const facts = (named) =>
  h("dl.facts", Object.entries(named).filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));
