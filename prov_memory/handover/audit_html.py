"""An audit as one HTML page that runs no script and loads nothing."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape

from prov_memory.handover import audit_wording as wording
from prov_memory.handover.audit_plots import Bar, plot
from prov_memory.handover.audit_result import Audit, Drift, Guesses, HedgeLoss, NoHorizon
from prov_memory.model.answers import brief
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Source

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"

# The fills are from Okabe and Ito's palette for colour-blind readers.
_STYLE = """
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2128; --soft: #57606a; --rule: #d8dde3 }
@media (prefers-color-scheme: dark) {
  :root { --page: #111418; --card: #1b2026; --ink: #e6eaef; --soft: #a3adb8; --rule: #39414b }
}
.human { --fill: #0072b2 } .relayed { --fill: #56b4e9 } .tool { --fill: #009e73 } .model { --fill: #e69f00 }
.unhedged { --fill: #d55e00 } .hedged { --fill: var(--rule) }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1000px; margin: auto; padding: 32px 16px }
h1 { margin: 0; font-size: 28px } h2 { margin: 0; font-size: 19px } p { margin: 6px 0 }
section, dl div { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; padding: 18px 22px }
section { margin-top: 16px }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(160px, 1fr)); gap: 16px; margin: 20px 0 0 }
dl div { display: flex; flex-direction: column-reverse; justify-content: flex-end }
dd { margin: 0; font-size: 28px; font-weight: 650 }
dt, .note, figcaption, summary, th { color: var(--soft); font-size: 14px }
figure, .scroll { margin: 14px 0 6px; overflow-x: auto }
figcaption span { margin-right: 18px; white-space: nowrap }
figcaption span::before {
  content: ""; display: inline-block; width: 11px; height: 11px; margin-right: 6px; background: var(--fill)
}
svg { display: block; width: 100%; min-width: 640px; margin-top: 10px }
svg text { fill: var(--soft); font-size: 11px } svg .axis text { fill: var(--ink); font-size: 13px }
svg line { stroke: var(--rule) } svg rect { fill: var(--fill); stroke: var(--card) }
summary { cursor: pointer }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 10px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
th { font-weight: 600 } tr > :first-child { padding-left: 0; text-align: left }
ol { margin: 8px 0 0; padding: 0; list-style: none }
li { padding: 10px 0 } li + li { border-top: 1px solid var(--rule) }
li > b { font-size: 14px; font-weight: 600 } li details { margin-left: 14px }
.claim { padding-left: 10px; border-left: 4px solid var(--fill); overflow-wrap: anywhere }
.claim code { display: block; color: var(--soft); font: 12px/1.5 ui-monospace, monospace }
.weight { height: 6px; min-width: 3px; margin: 2px 0 8px; border-radius: 3px; background: var(--fill) }
"""

_EMPTY = "Once claims match, this page shows how their classes drift, where hedges get lost, and what rests on guesses."


def page(audit: Audit) -> str:
    """The whole document. Every text in it is escaped where it is put in."""
    body = "\n".join(_body(audit))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Memory audit</title>
<style>{_STYLE}</style>
</head>
<body><main>
<h1>Memory audit</h1>
{body}
</main></body>
</html>
"""


def _body(audit: Audit) -> Iterator[str]:
    yield _tag("p", wording.overview(audit))
    if not audit.total:
        yield f"<section>{_note(_EMPTY)}</section>"
        return
    yield _headlines(audit)
    sections = {
        wording.OVER_TIME: _drift(audit.over_time),
        wording.BY_LENGTH: _drift(audit.by_conversation_length),
        wording.HEDGE_LOSS: _hedge_loss(audit.hedge_loss),
        wording.NO_HORIZON: _no_horizon(audit.no_horizon, audit.live),
        wording.GUESSES: _guesses(audit.guesses),
    }
    for title, parts in sections.items():
        yield from ("<section>", _tag("h2", title), *parts, "</section>")


def _headlines(audit: Audit) -> str:
    figures = {
        "of claims are a model's": wording.percent(audit.classes[Source.MODEL] / audit.total),
        "overstated in a rewrite": f"{audit.hedge_loss.overstated:,}",
        "without a horizon": f"{audit.no_horizon.total:,}",
        "possibly laundered": f"{audit.no_horizon.possibly_laundered:,}",
    }
    return f"<dl>{''.join(f'<div>{_term(name, figure)}</div>' for name, figure in figures.items())}</dl>"


def _term(name: str, figure: str) -> str:
    return _tag("dt", name) + _tag("dd", figure)


def _drift(drift: Drift) -> Iterator[str]:
    yield _tag("p", wording.trend(drift))
    if drift.buckets:
        # The model's share is at the bottom, where it can be read off the axis.
        bars = [Bar(b.label, b.total, dict(reversed(list((b.shares or {}).items())))) for b in drift.buckets]
        yield _figure(plot(bars, x_axis=drift.axis, y_axis="share of claims"), {each: each for each in Source})
        yield f"<details><summary>The numbers</summary>{_table(wording.shares(drift))}</details>"


def _hedge_loss(loss: HedgeLoss) -> Iterator[str]:
    yield from (_tag("p", line) for line in wording.overstated(loss))
    if any(each.from_hedged for each in loss.generations):
        bars = [
            Bar(g.label, g.from_hedged, {} if g.loss is None else {"unhedged": g.loss, "hedged": 1 - g.loss})
            for g in loss.generations
        ]
        drawn = plot(bars, x_axis="step (rewrites from the original)", y_axis="rewrites of a hedged original")
        yield _figure(drawn, {"unhedged": "no hedge left", "hedged": "still hedged"})
    if loss.generations:
        yield _table(wording.generations(loss))
    items = []
    for each in loss.worst:
        inputs = [*map(_claim, each.inputs), *map(_note, wording.more(each.inputs_total, len(each.inputs)))]
        before = f"<details><summary>What it restates</summary>{''.join(inputs)}</details>"
        items.append(_tag("b", wording.rewritten(each)) + _claim(each.claim) + before)
    yield from _list(items, loss.overstated)


def _no_horizon(found: NoHorizon, live: int) -> Iterator[str]:
    yield _tag("p", wording.unbounded(found, live))
    yield from _list([_claim(claim) for claim in found.claims], found.total)


def _guesses(guesses: Guesses) -> Iterator[str]:
    yield _tag("p", wording.relied_on(guesses))
    items = []
    for guess in guesses.top:
        bar = f'<div class="weight model" style="width: {guess.dependents / guesses.top[0].dependents:.1%}"></div>'
        items.append(_tag("b", wording.weight(guess)) + bar + _claim(guess.claim))
    yield from _list(items, guesses.total)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _claim(claim: Claim) -> str:
    text = brief(claim).removeprefix(f"{claim.label} ")
    return f'<p class="claim {claim.source}">{_tag("code", claim.label)} {_tag("bdi", text)}</p>'


def _list(items: list[str], total: int) -> Iterator[str]:
    if items:
        yield from ("<ol>", *(f"<li>{item}</li>" for item in items), "</ol>")
    yield from map(_note, wording.more(total, len(items)))


def _figure(svg: str, legend: Mapping[str, str]) -> str:
    keys = " ".join(f'<span class="{style}">{escape(name)}</span>' for style, name in legend.items())
    return f"<figure><figcaption>{keys}</figcaption>{svg}</figure>"


def _table(rows: wording.Table) -> str:
    head, body = _row("th", rows[0]), "".join(_row("td", row) for row in rows[1:])
    return f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'


def _row(cell: str, texts: Iterable[str]) -> str:
    return f"<tr>{''.join(_tag(cell, text) for text in texts)}</tr>"
