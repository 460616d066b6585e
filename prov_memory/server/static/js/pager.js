// A list that is fetched a page at a time.

import { fill, h, problem } from "./dom.js";

/** `fetchPage(cursor)` gives `{items, next}`. `empty` stands in for a list with no items. */
export async function paged(fetchPage, draw, empty) {
  const list = h("div.list");
  const foot = h("div.more");

  function add({ items, next }) {
    const drawn = items.map(draw);
    list.append(...drawn);
    fill(foot, next && more(next));
    return drawn;
  }

  const more = (cursor) => h("button.button", { onclick: (event) => extend(event.target, cursor) }, "Show more");

  async function extend(button, cursor) {
    button.disabled = true;
    try {
      add(await fetchPage(cursor))[0]?.querySelector("a")?.focus({ preventScroll: true });
    } catch (error) {
      fill(foot, problem(error), more(cursor));
    }
  }

  return add(await fetchPage()).length ? [list, foot] : h("p.empty", empty);
}
