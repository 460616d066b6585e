"""Bar plots of shares, as inline SVG. Their colours come from the page's style."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from math import ceil
from typing import NamedTuple

from prov_memory.handover.audit_wording import percent

_WIDTH, _HEIGHT = 900, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 860, 26, 236
_WIDEST_BAR = 72
_CHARACTER = 7  # about the width of a character in a tick's label


class Bar(NamedTuple):
    """A stack of shares from the bottom up, each under its style's name, and the number that they are shares of."""

    label: str
    total: int
    shares: Mapping[str, float]


def plot(bars: Sequence[Bar], *, x_axis: str, y_axis: str) -> str:
    """Stacked bars on a scale of 0 to 100%, with each bar's total above it."""
    slot = (_RIGHT - _LEFT) / len(bars)
    every = ceil((max(len(bar.label) for bar in bars) + 3) * _CHARACTER / slot)
    parts = [_text(_LEFT - 8, _TOP - 14, "n", "end")]
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{_y(share)}" y2="{_y(share)}"/>')
        parts.append(_text(_LEFT - 8, _y(share) + 4, percent(share), "end"))
    for place, bar in enumerate(bars):
        middle = _LEFT + (place + 0.5) * slot
        parts += _stack(bar, middle, min(slot * 0.8, _WIDEST_BAR))
        if place % every == 0:
            parts.append(f'<line x1="{middle:.1f}" x2="{middle:.1f}" y1="{_BOTTOM}" y2="{_BOTTOM + 5}"/>')
            parts.append(_text(middle, _BOTTOM + 19, bar.label))
    parts.append(f'<g class="axis">{_text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, x_axis)}')
    parts.append(f'<g transform="rotate(-90)">{_text(-_y(0.5), 14, y_axis)}</g></g>')
    name = escape(f"{y_axis}, by {x_axis}")
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{name}">{"".join(parts)}</svg>'


def _stack(bar: Bar, middle: float, width: float) -> Iterator[str]:
    reached = 0.0
    for name, share in bar.shares.items():
        reached += share
        if share:
            across = f'x="{middle - width / 2:.1f}" width="{width:.1f}"'
            down = f'y="{_y(reached):.1f}" height="{share * (_BOTTOM - _TOP):.1f}"'
            hint = escape(f"{bar.label}: {name} {percent(share)} of {bar.total:,}")
            yield f'<rect class="{name}" {across} {down}><title>{hint}</title></rect>'
    if bar.total:
        yield _text(middle, _TOP - 14, str(bar.total) if bar.total < 1000 else f"{bar.total / 1000:.0f}k")


def _y(share: float) -> float:
    return _BOTTOM - share * (_BOTTOM - _TOP)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
