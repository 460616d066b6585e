"""A claim as a reader gets it, and the label that travels with its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from prov_memory.model.enums import (
    Action,
    DoubtReason,
    EvidenceType,
    Kind,
    Method,
    ReceiptState,
    Source,
    Status,
    Visibility,
)
from prov_memory.model.result import Result
from prov_memory.model.text import indented, inline
from prov_memory.model.times import short
from prov_memory.model.values import Doubt, Horizon, Scalar, ValueLike

_LISTED = 3  # how many pieces of evidence, premises or notes a label names before it counts the rest


@dataclass(frozen=True, kw_only=True)
class Receipt(Result):
    """A piece of evidence as the store recorded it. What the writer did not let this reader see is None."""

    iri: str
    label: str
    visibility: Visibility
    state: ReceiptState
    type: EvidenceType | None = None
    observed_at: datetime | None = None
    locator: str | None = None
    fingerprint: str | None = None
    branch: str | None = None
    excerpt: str | None = None

    def __str__(self) -> str:
        parts = ["evidence", inline(self.label, 200)]
        if self.observed_at:
            parts.append(self.observed_at.date().isoformat())
        if self.state is not ReceiptState.HELD:
            parts.append(self.state)
        return f"({' · '.join(parts)})" + (f' "{inline(self.excerpt, 200)}"' if self.excerpt else "")


@dataclass(frozen=True, kw_only=True, repr=False)
class Claim(Result):
    """One thing that memory holds, as it stood when it was read. `str()` gives its label and its text."""

    _computed = ("label",)

    id: str
    iri: str
    text: str
    source: Source
    kind: Kind
    method: Method
    status: Status
    cause: str | None
    """Why the status is not `active`."""
    action: Action | None
    """What to do about it, if it is disputed or defeated."""
    subject: str | None
    predicate: str | None
    value: ValueLike | None
    context: str | None
    conversation: str | None
    metadata: Mapping[str, Scalar]
    owner: str | None
    due: datetime | None
    overdue: bool
    fulfilled: bool
    by: str
    agent: str
    principal: str
    scope: str
    evidence: tuple[Receipt, ...]
    derived_from: tuple[str, ...]
    """The ids of its premises."""
    support: int
    confirmed_by: tuple[str, ...]
    challenged_by: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    horizon: Horizon | None
    confidence: float | None
    observed_at: datetime | None
    valid_from: datetime | None
    valid_until: datetime | None
    recorded_at: datetime
    notices: tuple[str, ...] = ()
    """What this read noticed without changing any status, such as a file that was edited a minute ago."""

    @property
    def label(self) -> str:
        """The class, and all else that a reader must know before relying on the text."""
        parts = (self.source, self.kind, *self._state(), *self._origin(), *self._limits(), *self._caveats(), self.id)
        return f"[{' · '.join(part for part in parts if part)}]"

    def _state(self) -> list[str]:
        state = [] if self.status is Status.ACTIVE else [f"{self.status.upper()}: {inline(self.cause or '', 300)}"]
        return state + [inline(notice, 200) for notice in self.notices]

    def _origin(self) -> list[str]:
        seen = _listed([inline(receipt.label) for receipt in self.evidence])
        by = "" if self.source is Source.TOOL and seen else inline(self.by, 40)
        return [by, seen, (self.observed_at or self.recorded_at).date().isoformat()]

    def _limits(self) -> list[str]:
        start, dated = self.valid_from, self.observed_at or self.recorded_at
        since = f"from {short(start)}" if start and (start > dated or start.date() != dated.date()) else ""
        until = f"until {short(self.valid_until)}" if self.valid_until else ""
        due = f"{'OVERDUE since' if self.overdue else 'due'} {short(self.due)}" if self.due else ""
        return [
            f"valid {since} {until}".replace("  ", " ").strip() if since or until else "",
            f'only in "{inline(self.context)}"' if self.context else "",
            f"owner {inline(self.owner, 40)}" if self.owner else "",
            due,
            str(self.horizon or ""),
        ]

    def _caveats(self) -> list[str]:
        reasons = dict.fromkeys(doubt.reason for doubt in self.doubts)
        caveats = [_listed([str(doubt) for doubt in self.doubts if doubt.reason is reason]) for reason in reasons]
        if self.confirmed_by:
            caveats.insert(0, "confirmed by " + _listed([inline(name, 40) for name in self.confirmed_by]))
        elif self.source is Source.MODEL or DoubtReason.AUTHORITY in reasons:
            caveats.insert(0, "unverified")
        if self.challenged_by:
            caveats.append("challenged by " + _listed([inline(name, 40) for name in self.challenged_by]))
        return [", ".join(caveats), "from " + _listed(list(self.derived_from)) if self.derived_from else ""]

    def __str__(self) -> str:
        return f"{self.label} {indented(self.text)}"

    def __repr__(self) -> str:
        return f"<Claim {self.label} {inline(self.text)}>"

    def __hash__(self) -> int:
        return hash(self.iri)


ClaimRef = Claim | str
"""A claim, its id or its IRI."""


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_LISTED]) + (f" +{len(distinct) - _LISTED} more" if len(distinct) > _LISTED else "")
