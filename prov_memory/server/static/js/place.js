// Keeping the person's place in a view through Back, a reload or an action.

import { settled } from "./dom.js";
import { keep, kept } from "./route.js";

let returning = null; // the draw that is on its way back to a place

/** Draw a view, and scroll to where this step of the history was left; in a new step that is the top. */
export async function inPlace(main, draw) {
  const top = kept("top") ?? 0;
  const turn = (returning = {});
  // Lists come after their view, so room is held for them meanwhile.
  main.style.minHeight = top ? `${top + innerHeight}px` : "";
  if (!(await draw())) return;
  scrollTo(0, top);
  const held = main.style.minHeight;
  await settled();
  if (main.style.minHeight === held) main.style.minHeight = "";
  if (returning !== turn) return;
  scrollTo(0, top);
  returning = null;
}

const save = () => returning || keep("top", scrollY);

history.scrollRestoration = "manual";
// The history moves before the next view is drawn. A scroll that ends in between is the old view's, so it is not saved.
addEventListener("popstate", () => (returning = {}));
for (const event of ["wheel", "touchmove", "pointerdown", "keydown"]) addEventListener(event, () => (returning = null), true);
for (const event of ["scrollend", "click", "beforeunload"]) addEventListener(event, save, true);
