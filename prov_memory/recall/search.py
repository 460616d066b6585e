"""`recall` and `claims`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from prov_memory.belief.node import Node
from prov_memory.belief.rules import Rules
from prov_memory.belief.tables import Link
from prov_memory.errors import InvalidInputError
from prov_memory.model.answers import NOTHING_KNOWN, Recall, for_a_prompt, left_out
from prov_memory.model.claim import Claim
from prov_memory.model.enums import LIVE, ONCE_TRUE, Source, Status
from prov_memory.model.filters import Selection
from prov_memory.model.meaning import Meaning
from prov_memory.model.names import name_key
from prov_memory.model.text import inline, quoted
from prov_memory.recall.causes import mention
from prov_memory.recall.glance import glance
from prov_memory.recall.ranking import ranked
from prov_memory.recall.reader import Reader
from prov_memory.receipts.permissions import Permissions

PAGE = 200
_SPARE = 5
_MOST = 2**31


class Request(NamedTuple):
    """The arguments of a recall, read."""

    query: str | None
    selection: Selection
    limit: int
    budget: int | None


def request(query: object, selection: Selection, *, limit: object, budget: object, audience: object) -> Request:
    """Read the arguments of a recall."""
    if not isinstance(query, str | None):
        raise InvalidInputError(f"query must be a string, not {quoted(query)}")
    if audience not in ("agent", "external"):
        raise InvalidInputError(f"{quoted(audience)} is not a valid audience; use one of: agent, external")
    statuses = LIVE | ONCE_TRUE if selection.at else LIVE
    if audience == "external":
        selection, statuses = replace(selection, external=True), statuses - {Status.DISPUTED}
    return Request(
        query if query and query.strip() else None,
        replace(selection, statuses=statuses, bearing=True),
        positive(limit, "limit"),
        None if budget is None else positive(budget, "budget"),
    )


def positive(given: object, field: str) -> int:
    """Read a count of at least 1."""
    if isinstance(given, bool) or not isinstance(given, int) or given < 1:
        raise InvalidInputError(f"{field} must be a whole number of at least 1, not {quoted(given)}")
    return min(given, _MOST)


def recall(
    reader: Reader, asked: Request, meaning: Meaning | None = None, *, root: Path, permissions: Permissions
) -> Recall:
    """The claims that fit a request best, with what a look around them notices."""
    as_of = asked.selection.as_of
    nodes = best(reader, asked.query, asked.selection, asked.limit, meaning)
    if as_of:
        return _within_budget([reader.claim(node, now=as_of) for node in nodes], asked.budget)
    seen = {iri: (notice,) for iri, notice in glance(reader, nodes, root=root, permissions=permissions).items()}
    claims = [reader.claim(node, notices=seen.get(node.iri, ()) + _rivals_elsewhere(reader, node)) for node in nodes]
    claims = [
        replace(claim, corroborated=True) if claim.doubts and _corroborated(reader, node) else claim
        for node, claim in zip(nodes, claims, strict=True)
    ]
    return _within_budget(claims, asked.budget)


def best(
    reader: Reader, query: str | None, selection: Selection, limit: int, meaning: Meaning | None = None
) -> list[Node]:
    """The claims that fit a query best. A note that was taken from a captured turn comes before that turn."""
    tables, selection = reader.tables, _merged(reader, selection)
    if query is None:
        return tables.newest(selection, reader.gate.scopes, limit)
    found = tables.nodes_as_of(ranked(reader, query, selection, limit + _SPARE, meaning), selection.as_of)
    by_iri = {node.iri: node for node in found}
    ordered: dict[str, Node] = {}
    for node in found:
        taken = tables.linked(node.iri, Link.QUOTES) if node.claim.is_capture else []
        notes = [each for iri, each in by_iri.items() if iri in taken] if taken else []
        ordered |= {note.iri: note for note in notes}
        if not any(_quotes_all(reader, note, node) for note in notes):  # else it is shown already
            ordered[node.iri] = node
    return list(ordered.values())[:limit]


def _quotes_all(reader: Reader, note: Node, turn: Node) -> bool:
    from prov_memory.model.sentences import are_same

    quote = next((receipt.excerpt or "" for receipt in map(reader.receipt, note.grounds) if receipt.quoted_from), "")
    return are_same(quote, turn.claim.text)


def _corroborated(reader: Reader, node: Node) -> bool:
    """Whether several sources say what an active claim says, in its own grounds or in claims with the same triple."""

    def direct(each: Node) -> bool:
        return each.claim.source is not Source.MODEL and each.state.status is Status.ACTIVE

    def says(each: Node) -> tuple[str | None, str | None]:
        return each.claim.value.key if each.claim.value else None, each.state.context

    if not direct(node):
        return False
    others = reader.tables.in_slot(node.slot, reader.now) if node.slot else []
    agreeing = [each for each in (node, *others) if direct(each) and says(each) == says(node)]
    # A person who says it twice in other words is still one source.
    speakers = {each.own_source: name_key(each.claim.by) for each in agreeing}
    return len({speakers.get(source, source) for n in agreeing for source in n.state.sources}) > 1


def page(reader: Reader, selection: Selection, after: int) -> list[Node]:
    """The next claims that match, oldest first."""
    return reader.tables.page(_merged(reader, selection), reader.gate.scopes, after, PAGE)


def matching(reader: Reader, selection: Selection) -> Iterator[Node]:
    """Every claim that matches, oldest first."""
    after = 0
    while nodes := page(reader, selection, after):
        yield from nodes
        after = reader.tables.seq(nodes[-1].iri) or 0


def _merged(reader: Reader, selection: Selection) -> Selection:
    """A name that was merged into another still finds its claims."""
    if not selection.subjects or selection.as_of:
        return selection
    rules = Rules(reader.tables)
    current = {name_key(rules.current_name(reader.gate.scope, name)) for name in selection.subjects}
    return replace(selection, subjects=selection.subjects | current)


def _rivals_elsewhere(reader: Reader, node: Node) -> tuple[str, ...]:
    """Word of a claim in another visible scope that gives another value. Scopes never conflict with each other."""
    value, scopes = node.claim.value, reader.gate.scopes
    if (
        value is None
        or scopes == frozenset({node.scope})
        or Rules(reader.tables).many(node.scope, node.claim.predicate or "")
    ):
        return ()
    for other in reader.tables.elsewhere(node, scopes):
        if other.claim.value and other.claim.value.key != value.key:
            return (f"scope {inline(other.scope, 40)} differs: {mention(other)}",)
    return ()


def _within_budget(claims: list[Claim], budget: int | None) -> Recall:
    """The best claims whose text fits in `budget` characters. A claim is kept whole or left out."""
    whole = Recall(claims)
    if budget is None or len(str(whole)) <= budget:
        return whole
    least = len(left_out(len(claims)) if claims else NOTHING_KNOWN)
    if budget < least:
        raise InvalidInputError(f"a budget of {budget} characters has no room for any answer; give at least {least}")
    kept, room = [], budget - least
    for claim in claims:
        if (size := len(for_a_prompt(claim)) + 1) <= room:
            kept.append(claim)
            room -= size
    return Recall(kept, len(claims) - len(kept))
