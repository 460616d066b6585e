"""A caller's arguments, read into a claim that is ready to be written.

This module checks types and sizes. What a claim may be (the class table, evidence, the order of times) is for the
shapes to say.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, TypeVar

from prov_memory.errors import InvalidInputError
from prov_memory.model import limits
from prov_memory.model.claim import Claim, ClaimRef
from prov_memory.model.enums import DoubtReason, Kind, Method, Source, member
from prov_memory.model.evidence import Evidence
from prov_memory.model.hedges import hedges
from prov_memory.model.names import name_key
from prov_memory.model.records import Statement
from prov_memory.model.sizes import at_most, require_grounds
from prov_memory.model.text import optional, quoted, required
from prov_memory.model.times import TimeLike, optional_instant
from prov_memory.model.values import Doubt, Horizon, Ref, Scalar, Value, ValueLike

T = TypeVar("T")

NOT_GIVEN: frozenset[str] = frozenset()
"""The default of an argument for which None or an empty list would mean something else."""

DEFAULT_KIND = {
    Source.HUMAN: Kind.FACT,
    Source.RELAYED: Kind.FACT,
    Source.TOOL: Kind.OBSERVATION,
    Source.MODEL: Kind.HYPOTHESIS,
}
_DEFAULT_METHOD = {
    Source.HUMAN: Method.STATED,
    Source.RELAYED: Method.STATED,
    Source.TOOL: Method.OBSERVED,
    Source.MODEL: Method.INFERRED,
}


class Citations(TypedDict, total=False):
    """What a claim or a verb rests on."""

    evidence: Evidence | Iterable[Evidence] | None
    derived_from: ClaimRef | Iterable[ClaimRef] | None


class Grounds(Citations, total=False):
    """Who says so, and on what grounds: the keywords that claims and verbs share."""

    by: str | None


class ClaimFields(Grounds, total=False):
    """The keywords of `remember`, beside `text` and `source`."""

    kind: Kind | str | None
    method: Method | str | None
    subject: str | None
    predicate: str | None
    value: ValueLike | None
    context: str | None
    conversation: str | None
    metadata: Mapping[str, Scalar] | None
    owner: str | None
    due: TimeLike | None
    doubts: Doubt | str | Iterable[Doubt | str] | None
    horizon: Horizon | TimeLike | None
    confidence: float | None
    observed_at: TimeLike | None
    valid_from: TimeLike | None
    valid_until: TimeLike | None
    contradicts: ClaimRef | Iterable[ClaimRef] | None


@dataclass(frozen=True)
class Draft:
    """A statement whose evidence is not yet looked at, and whose premises are not yet looked up."""

    statement: Statement
    evidence: tuple[Evidence, ...] = ()
    derived_from: tuple[ClaimRef, ...] = ()
    contradicts: tuple[ClaimRef, ...] = ()


def known_keys(given: Iterable[object], known: Iterable[str], what: str) -> None:
    """Refuse a keyword that is not one of `known`."""
    allowed = list(known)
    for key in given:
        if key not in allowed:
            raise InvalidInputError(f"{quoted(key)} is not {what}; use any of: {', '.join(allowed)}")


def several(given: object, types: tuple[type[T], ...], field: str, wanted: str) -> tuple[T, ...]:
    """Read None, one item or an iterable of items as a tuple."""
    one = isinstance(given, (*types, str, bytes, Mapping)) or not isinstance(given, Iterable)
    items: tuple[Any, ...] = () if given is None else (given,) if one else tuple(given)  # type: ignore[arg-type]
    for item in items:
        if not isinstance(item, types):
            raise InvalidInputError(f"{field} takes {wanted}, not {quoted(item)}")
    return items


def rereadable(given: Any) -> Any:
    """An argument with lists in place of its iterators, since a write may have to be run again."""
    if isinstance(given, Mapping):
        return {key: list(item) if isinstance(item, Iterator) else item for key, item in given.items()}
    return list(given) if isinstance(given, Iterator) else given


def claim_refs(given: object, field: str) -> tuple[ClaimRef, ...]:
    """Read one claim or several, each as a `Claim`, an id or an IRI."""
    types: tuple[type[ClaimRef], ...] = (Claim, str)
    return several(given, types, field, "claims, their ids or their IRIs")


def name(given: object, field: str) -> str:
    """Read a name."""
    return required(given.name if isinstance(given, Ref) else given, field, limits.NAME).strip()


def flag(given: object, field: str) -> bool:
    """Read a switch. The string "false" must not pass for true."""
    if not isinstance(given, bool):
        raise InvalidInputError(f"{field} must be True or False, not {quoted(given)}")
    return given


def optional_name(given: object, field: str) -> str | None:
    """Like `name`, but None passes."""
    return None if given is None else name(given, field)


def asserter(fields: Mapping[str, Any], source: Source, *, agent: str, principal: str) -> str:
    """Who says it: `by` if given, else the principal for a person's words and the agent for the rest."""
    return optional_name(fields.get("by"), "by") or (principal if source.is_person else agent)


def grounds(fields: Mapping[str, Any]) -> tuple[tuple[Evidence, ...], tuple[ClaimRef, ...]]:
    """Read `evidence` and `derived_from`."""
    wanted = "File, Directory, Commit, Url, Symbol, Command, Message, ToolOutput or Document objects"
    evidence = several(fields.get("evidence"), (Evidence,), "evidence", wanted)
    premises = claim_refs(fields.get("derived_from"), "derived_from")
    require_grounds(len(evidence) + len(premises))
    return evidence, premises


def draft(fields: Mapping[str, Any], *, agent: str, principal: str) -> Draft:
    """Read the arguments of one `remember`."""
    known_keys(fields, ("text", "source", *ClaimFields.__annotations__), "a field of a claim")
    get = fields.get
    source = member(Source, get("source"), "source")
    text = required(get("text"), "text", limits.TEXT)
    subject = optional_name(get("subject"), "subject")
    if get("predicate") is not None or get("value") is not None:
        missing = [part for part in ("subject", "predicate", "value") if get(part) is None]
        if missing:
            raise InvalidInputError(f"a triple needs subject, predicate and value; add {' and '.join(missing)}")
    contradicts = claim_refs(get("contradicts"), "contradicts")
    at_most(len(contradicts), limits.GROUNDS, "claims in contradicts")
    statement = Statement(
        text=text,
        source=source,
        kind=DEFAULT_KIND[source] if get("kind") is None else member(Kind, get("kind"), "kind"),
        method=_DEFAULT_METHOD[source] if get("method") is None else member(Method, get("method"), "method"),
        by=asserter(fields, source, agent=agent, principal=principal),
        subject=subject,
        predicate=optional_name(get("predicate"), "predicate"),
        value=_value(get("value"), subject),
        context=optional(get("context"), "context", limits.NOTE),
        conversation=optional_name(get("conversation"), "conversation"),
        metadata=metadata(get("metadata")),
        owner=optional_name(get("owner"), "owner"),
        due=optional_instant(get("due"), "due"),
        doubts=_doubts(get("doubts"), text),
        horizon=_horizon(get("horizon")),
        confidence=_confidence(get("confidence")),
        observed_at=optional_instant(get("observed_at"), "observed_at"),
        valid_from=optional_instant(get("valid_from"), "valid_from"),
        valid_until=optional_instant(get("valid_until"), "valid_until"),
    )
    return Draft(statement, *grounds(fields), contradicts)


def metadata(given: object) -> tuple[tuple[str, Scalar], ...]:
    """Read a flat mapping of JSON values, sorted by key."""
    if given is None:
        return ()
    if not isinstance(given, Mapping):
        raise InvalidInputError(f"metadata must be a dict, not {quoted(given)}")
    at_most(len(given), limits.METADATA, "metadata entries")
    entries: dict[str, Any] = {}
    for key, item in given.items():
        field = f"metadata {quoted(key)}"
        if not isinstance(item, Scalar):
            raise InvalidInputError(f"{field} must be a string, number, boolean or None; metadata is flat")
        entries[required(key, "a metadata key", limits.NAME)] = (
            item if item is None else Value.of(item, field).to_python()
        )
    return tuple(sorted(entries.items()))


def _value(given: object, subject: str | None) -> Value | None:
    if isinstance(given, Ref) and subject and name_key(given.name) == name_key(subject):
        given = Ref(subject)  # one thing gets one label
    return None if given is None else Value.of(given)


def _doubts(given: object, text: str) -> tuple[Doubt, ...]:
    types: tuple[type[Doubt | str], ...] = (Doubt, str)
    stated = [
        Doubt(item) if isinstance(item, str) else item for item in several(given, types, "doubts", "Doubt objects")
    ]
    at_most(len(stated), limits.DOUBTS, "doubts")
    return tuple(dict.fromkeys([*stated, *hedge_doubts(text)]))


def hedge_doubts(text: str) -> list[Doubt]:
    """A doubt for each hedge in a text."""
    cues = list(dict.fromkeys(cue.text.lower() for cue in hedges(text)))[: limits.DOUBTS]
    return [Doubt(DoubtReason.HEDGED, cue) for cue in cues]


def _horizon(given: Any) -> Horizon | None:
    horizon = given if isinstance(given, Horizon) else Horizon(until=given)
    return horizon if horizon.until or horizon.condition else None


def _confidence(given: object) -> float | None:
    if given is None:
        return None
    if isinstance(given, bool) or not isinstance(given, int | float):
        raise InvalidInputError(f"confidence must be a number from 0 to 1, not {quoted(given)}")
    return float(Value.of(given, "confidence").lexical)
