"""An audit as sections of blocks, which the saved HTML report and the review page both draw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from prov_memory.handover import audit_wording as wording
from prov_memory.handover.audit_plots import Bar, plot
from prov_memory.handover.audit_result import Audit, Drift, Guesses, HedgeLoss, NoHorizon
from prov_memory.model.claim import Claim
from prov_memory.model.enums import Source
from prov_memory.model.result import Result

_EMPTY = "Once claims match, this page shows how their classes drift, where hedges get lost, and what rests on guesses."


@dataclass(frozen=True)
class Figure(Result):
    """A plot, which holds no user's text, and what each of its styles stands for."""

    svg: str
    legend: Mapping[str, str]


@dataclass(frozen=True)
class Item(Result):
    """A listed claim."""

    claim: Claim
    heading: str | None = None
    weight: float | None = None
    """From 0 to 1, drawn as a bar."""
    inputs: Sequence[Claim] = ()
    more_inputs: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Section(Result):
    """One question of the audit. Its parts are drawn in this order, where they are not empty."""

    title: str
    lines: Sequence[str]
    figure: Figure | None = None
    table: wording.Table | None = None
    table_repeats_figure: bool = False
    items: Sequence[Item] = ()
    more: Sequence[str] = ()


@dataclass(frozen=True)
class Outline(Result):
    """The whole report. With no claims to audit, it has a `note` in the place of headlines and sections."""

    overview: str
    headlines: Mapping[str, str]
    sections: Sequence[Section]
    note: str | None = None


def outline(audit: Audit) -> Outline:
    """What to draw of an audit."""
    if not audit.total:
        return Outline(wording.overview(audit), {}, (), _EMPTY)
    headlines = {
        "of claims are a model's": wording.percent(audit.classes[Source.MODEL] / audit.total),
        "overstated in a rewrite": f"{audit.hedge_loss.overstated:,}",
        "without a horizon": f"{audit.no_horizon.total:,}",
        "possibly laundered": f"{audit.no_horizon.possibly_laundered:,}",
    }
    return Outline(wording.overview(audit), headlines, list(_sections(audit)))


def _sections(audit: Audit) -> Iterator[Section]:
    yield _drift(wording.OVER_TIME, audit.over_time)
    yield _drift(wording.BY_LENGTH, audit.by_conversation_length)
    yield _hedge_loss(audit.hedge_loss)
    yield _no_horizon(audit.no_horizon, audit.live)
    yield _guesses(audit.guesses)


def _drift(title: str, drift: Drift) -> Section:
    lines = [wording.trend(drift)]
    if not drift.buckets:
        return Section(title=title, lines=lines)
    # The model's share is at the bottom, where it can be read off the axis.
    bars = [Bar(b.label, b.total, dict(reversed(list((b.shares or {}).items())))) for b in drift.buckets]
    figure = Figure(plot(bars, x_axis=drift.axis, y_axis="share of claims"), {each: each for each in Source})
    return Section(title=title, lines=lines, figure=figure, table=wording.shares(drift), table_repeats_figure=True)


def _hedge_loss(loss: HedgeLoss) -> Section:
    figure = None
    if any(each.from_hedged for each in loss.generations):
        bars = [
            Bar(g.label, g.from_hedged, {} if g.loss is None else {"unhedged": g.loss, "hedged": 1 - g.loss})
            for g in loss.generations
        ]
        drawn = plot(bars, x_axis="step (rewrites from the original)", y_axis="rewrites of a hedged original")
        figure = Figure(drawn, {"unhedged": "no hedge left", "hedged": "still hedged"})
    items = [
        Item(r.claim, wording.rewritten(r), inputs=r.inputs, more_inputs=wording.more(r.inputs_total, len(r.inputs)))
        for r in loss.worst
    ]
    return Section(
        title=wording.HEDGE_LOSS,
        lines=wording.overstated(loss),
        figure=figure,
        table=wording.generations(loss) if loss.generations else None,
        items=items,
        more=wording.more(loss.overstated, len(items)),
    )


def _no_horizon(found: NoHorizon, live: int) -> Section:
    items, more = [Item(claim) for claim in found.claims], wording.more(found.total, len(found.claims))
    return Section(title=wording.NO_HORIZON, lines=[wording.unbounded(found, live)], items=items, more=more)


def _guesses(guesses: Guesses) -> Section:
    items = [Item(g.claim, wording.weight(g), g.dependents / guesses.top[0].dependents) for g in guesses.top]
    more = wording.more(guesses.total, len(items))
    return Section(title=wording.GUESSES, lines=[wording.relied_on(guesses)], items=items, more=more)
