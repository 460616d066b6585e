// Talking to the server, with the token if there is one.

import { here } from "./route.js";

export class Unauthorized extends Error {}

/** Who the person is here, and the store's vocabulary. `writes` counts the changes made from this tab. */
export const store = { writes: 0 };

export const hasToken = () => Boolean(sessionStorage.token);

export function setToken(token) {
  if (token) sessionStorage.token = token;
  else delete sessionStorage.token;
  store.writes += 1;
}

let reads = new AbortController();

/** Give up the reads of the view that is being left. Slow ones would use up the browser's few connections. */
export function leave() {
  reads.abort();
  reads = new AbortController();
}

async function request(path, params, body, signal) {
  const query = new URLSearchParams(Object.entries({ scope: here().params.scope, ...params }).filter(([, value]) => value));
  const headers = { ...(hasToken() && { Authorization: `Bearer ${sessionStorage.token}` }) };
  const sent = body && { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } };
  const reply = await fetch(`${path}?${query}`, { headers, signal, ...sent }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new Error("The server does not answer. Is `prov-memory serve` still running?");
  });
  if (reply.ok) return reply.json();
  const { error } = await reply.json().catch(() => ({}));
  throw new (reply.status === 401 ? Unauthorized : Error)(error ?? `The server answered with status ${reply.status}.`);
}

/** One of the page's own reads. */
export const read = (name, params, body) => request(`page/${name}`, params, body, reads.signal);

/** How much is in the inbox. It belongs to no view. */
export const waiting = () => request("page/inbox");

export const get = (claim, as_of) => request("api/get", { claim, as_of });

/** A verb of the JSON API, in the scope of the claim that it is about. */
export async function call(verb, keywords, scope) {
  const change = await request(`api/${verb}`, { scope }, keywords);
  if (!keywords.preview) store.writes += 1;
  return change;
}

export async function connect() {
  store.session = await request("api/session");
  store.terms ??= await read("terms");
  [store.source] = store.session.classes; // the strongest that may be written
}
