// The lineage graph. dagre lays it out, and its nodes are ordinary links, so the keyboard and screen readers reach them.

import { classBadge, statusBadge } from "./card.js";
import { h, vendored } from "./dom.js";
import { claimLink } from "./route.js";
import { clipped } from "./words.js";

const CLAIM = { width: 196, height: 84 };
const EVIDENCE = { width: 168, height: 28 };
const MOST_EVIDENCE = 3; // for each claim
const SMALLEST = 0.75; // below this scale the words are too small, and the graph scrolls

/** Evidence and premises are above `focus`, and what rests on it is below. */
export async function lineage(focus, others) {
  await vendored("dagre/dagre.min.js");
  const graph = build(focus, [focus, ...others]);
  dagre.layout(graph);
  const { width, height } = graph.graph();
  const nodes = graph.nodes().map((id) => graph.node(id)).sort((a, b) => a.y - b.y || a.x - b.x);
  for (const { element, x, y, ...size } of nodes) {
    const box = { left: x - size.width / 2, top: y - size.height / 2, width: size.width, height: size.height };
    for (const [side, pixels] of Object.entries(box)) element.style[side] = `${pixels}px`;
  }
  const canvas = h("div.canvas", { style: { width: `${width}px`, height: `${height}px` } },
    h("svg", { width, height, "aria-hidden": "true" }, graph.edges().map((edge) => arrow(graph, edge))),
    nodes.map((node) => node.element));
  const frame = h("div.graph", { role: "group", "aria-label": "Lineage graph" }, canvas);
  new ResizeObserver(() => requestAnimationFrame(() => fit(frame, canvas, width, graph.node(focus.id)))).observe(frame);
  return frame;
}

function build(focus, claims) {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 14, edgesep: 14, ranksep: 36, marginx: 18, marginy: 20 });
  for (const claim of claims) graph.setNode(claim.id, { ...CLAIM, element: claimNode(claim, claim === focus) });
  for (const claim of claims) {
    for (const premise of claim.derived_from.filter((id) => graph.hasNode(id))) graph.setEdge(premise, claim.id, {});
    for (const receipt of claim.evidence.slice(0, MOST_EVIDENCE)) {
      graph.setNode(receipt.iri, { ...EVIDENCE, element: evidenceNode(receipt, claim) });
      graph.setEdge(receipt.iri, claim.id, { weight: 4 });
    }
  }
  return graph;
}

const claimNode = (claim, isFocus) =>
  h(`a.node.${claim.source}`,
    { href: claimLink(claim.id), title: `${claim.label} ${clipped(claim.text, 400)}`, "aria-current": isFocus && "true" },
    h("span.badges", classBadge(claim.source), statusBadge(claim.status)),
    h("span.words", { dir: "auto" }, clipped(claim.text, 120)));

const evidenceNode = (receipt, claim) =>
  h(`a.source.${receipt.state}`, { href: claimLink(claim.id), title: receipt.excerpt ?? receipt.label },
    receipt.state === "held" ? receipt.label : `${receipt.state}: ${receipt.label}`);

/** A curve from the foot of one node to the head of the other, through the gaps that dagre found between ranks. */
function arrow(graph, edge) {
  const [from, to] = [graph.node(edge.v), graph.node(edge.w)];
  const end = { x: to.x, y: to.y - to.height / 2 - 2 };
  const between = graph.edge(edge).points.slice(1, -1).filter((_, place) => place % 2);
  const straights = between.flatMap(({ x, y }) => [{ x, y: y - CLAIM.height / 2 }, { x, y: y + CLAIM.height / 2 }]);
  const points = [{ x: from.x, y: from.y + from.height / 2 }, ...straights, { x: end.x, y: end.y - 6 }];
  const curves = points.slice(1).map(({ x, y }, place) => {
    const middle = (points[place].y + y) / 2;
    return `C${points[place].x},${middle} ${x},${middle} ${x},${y}`;
  });
  return h("path", { d: `M${points[0].x},${points[0].y} ${curves.join(" ")} v6 m-4,-5 l4,5 l4,-5` });
}

function fit(frame, canvas, width, focus) {
  const scale = Math.max(SMALLEST, Math.min(1, frame.clientWidth / width));
  canvas.style.zoom = scale;
  frame.scrollTo(focus.x * scale - frame.clientWidth / 2, (focus.y + CLAIM.height) * scale - frame.clientHeight);
}
