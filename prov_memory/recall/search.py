"""Finding the claims for `recall` and `claims`: filters, ranking, notices and the budget."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from prov_memory.belief.rules import Rules
from prov_memory.belief.stored_claim import StoredClaim
from prov_memory.belief.tables import Link
from prov_memory.errors import InvalidInputError
from prov_memory.ledger.reader import Reader, mention
from prov_memory.model.answers import NOTHING_KNOWN, Recall, for_a_prompt, left_out
from prov_memory.model.arguments import positive
from prov_memory.model.claim import Claim
from prov_memory.model.enums import LIVE, ONCE_TRUE, Source, Status
from prov_memory.model.filters import Selection
from prov_memory.model.meaning import Meaning
from prov_memory.model.names import name_key
from prov_memory.model.strings import inline, quoted
from prov_memory.recall import successors
from prov_memory.recall.later_words import later_first
from prov_memory.recall.matches import without_speakers
from prov_memory.recall.passages import Passages
from prov_memory.recall.ranking import Ranking
from prov_memory.store.permissions import Permissions
from prov_memory.store.session import Session
from prov_memory.text.terms import terms

PAGE = 200
_SPARE = 5


class Request(NamedTuple):
    """The checked arguments of a recall."""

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


def recall(session: Session, asked: Request) -> Recall:
    """Search, by meaning too if the store has a model. The query is embedded before the snapshot is taken."""
    vectors, compare = session.store.vectors, None
    if vectors and asked.query:
        with session.reading() as reader:
            topic = without_speakers(reader, asked.query)
        compare = vectors.sought(topic, session.access.scopes)
    with session.reading_early() as reader:
        meaning = compare(reader.tables) if compare else None
        return _recall_in(reader, asked, meaning, root=session.root, permissions=session.store.permissions)


def _recall_in(
    reader: Reader, asked: Request, meaning: Meaning | None = None, *, root: Path, permissions: Permissions
) -> Recall:
    """The claims that fit a request best, with notices of later words, of moved evidence and of other scopes."""
    as_of = asked.selection.as_of
    stored_claims, passages = _best(reader, asked.query, asked.selection, asked.limit, meaning)
    stored_claims, marks = later_first(reader, stored_claims, _merged(reader, asked.selection), asked.limit)

    def answer(claims: list[Claim]) -> Recall:
        shown = (passages.shown(stored) if passages else None for stored in stored_claims)
        cut = [replace(claim, passage=words) if words else claim for claim, words in zip(claims, shown, strict=True)]
        return _within_budget(cut, asked.budget)

    if as_of:
        return answer([reader.claim(stored, now=as_of, notices=marks.get(stored.iri, ())) for stored in stored_claims])
    seen = _moved(reader, stored_claims, root, permissions)
    claims = [
        reader.claim(
            stored, notices=marks.get(stored.iri, ()) + seen.get(stored.iri, ()) + rivals_elsewhere(reader, stored)
        )
        for stored in stored_claims
    ]
    claims = [
        replace(claim, corroborated=True) if claim.doubts and _corroborated(reader, stored) else claim
        for stored, claim in zip(stored_claims, claims, strict=True)
    ]
    return answer(claims)


def _moved(
    reader: Reader, stored_claims: list[StoredClaim], root: Path, permissions: Permissions
) -> dict[str, tuple[str, ...]]:
    """The notices of a quick check. Words that rest on nothing need none, nor the time that importing it takes."""
    if not any(stored.grounds or stored.needs for stored in stored_claims):
        return {}
    from prov_memory.evidence.quick_check import quick_check

    notices = quick_check(reader, stored_claims, root=root, permissions=permissions)
    return {iri: (notice,) for iri, notice in notices.items()}


def best(
    reader: Reader, query: str | None, selection: Selection, limit: int, meaning: Meaning | None = None
) -> list[StoredClaim]:
    """The claims that fit a query best. A note that was taken from a captured turn comes before that turn."""
    return _best(reader, query, selection, limit, meaning)[0]


def _best(
    reader: Reader, query: str | None, selection: Selection, limit: int, meaning: Meaning | None
) -> tuple[list[StoredClaim], Passages | None]:
    """The same with their passages. A query that is a claim's id asks for all of that claim."""
    tables, selection = reader.tables, _merged(reader, selection)
    if query is None:
        return tables.newest(selection, reader.access.scopes, limit), Passages(reader)
    if named := _with_id(reader, query.strip(), selection):
        return named, None
    searched = successors.with_replaced(reader, selection)
    ranking = Ranking(reader, query, searched, meaning)
    found = tables.stored_claims_as_of(ranking.best(limit, _SPARE), selection.as_of)
    if searched is not selection:
        found = successors.current(reader, found, query, selection)
    by_iri = {stored.iri: stored for stored in found}
    ordered: dict[str, StoredClaim] = {}
    for stored in found:
        taken = tables.linked(stored.iri, Link.QUOTES) if stored.claim.is_capture else []
        notes = [each for iri, each in by_iri.items() if iri in taken] if taken else []
        ordered |= {note.iri: note for note in notes}
        if not any(_quotes_all(reader, note, stored) for note in notes):  # else it is shown already
            ordered[stored.iri] = stored
    return list(ordered.values())[:limit], ranking.passages


def _with_id(reader: Reader, query: str, selection: Selection) -> list[StoredClaim]:
    entry = reader.record(query) if re.fullmatch(r"RA[\w-]{10}|https://\S+#assertion", query, re.ASCII) else None
    if entry is None:
        return []
    following = reader.tables.page(selection, reader.access.scopes, (reader.tables.seq(entry.iri) or 0) - 1, 1)
    return [stored for stored in following if stored.iri == entry.iri]


def _quotes_all(reader: Reader, note: StoredClaim, turn: StoredClaim) -> bool:
    from prov_memory.text.sentences import are_same

    quote = next((receipt.excerpt or "" for receipt in map(reader.receipt, note.grounds) if receipt.quoted_from), "")
    return are_same(quote, turn.claim.text)


def _corroborated(reader: Reader, stored: StoredClaim) -> bool:
    """Whether several sources say what an active claim says, in its own grounds or in claims with the same triple."""

    def direct(each: StoredClaim) -> bool:
        return each.claim.source is not Source.MODEL and each.state.status is Status.ACTIVE

    def says(each: StoredClaim) -> tuple[str | None, str | None]:
        return each.value.key if each.value else None, each.state.context

    if not direct(stored):
        return False
    others = reader.tables.in_slot(stored.slot, reader.now) if stored.slot else []
    agreeing = [each for each in (stored, *others) if direct(each) and says(each) == says(stored)]
    # A person who says it twice in other words is still one source.
    speakers = {each.own_source: name_key(each.speaker) for each in agreeing}
    return len({speakers.get(source, source) for n in agreeing for source in n.state.sources}) > 1


def page(reader: Reader, selection: Selection, after: int, words: str | None = None) -> list[StoredClaim]:
    """The next claims that match, oldest first. With `words`, the claim with that id or else those that have them."""
    tables, scopes, selection = reader.tables, reader.access.scopes, _merged(reader, selection)
    if words is None:
        return tables.page(selection, scopes, after, PAGE)
    from prov_memory.text.quotes import content_terms

    seqs = [tables.seq(stored.iri) or 0 for stored in _with_id(reader, words, selection)]
    if not seqs and (sought := sorted(content_terms(words) or terms(words))):
        keys = set.intersection(*(set(tables.search_keys(term, scopes)) for term in sought))
        seqs = sorted(each.seq for each in tables.candidates(keys, selection, scopes).values())
    return tables.stored_claims_as_of([seq for seq in seqs if seq > after][:PAGE], selection.as_of)


def matching(reader: Reader, selection: Selection) -> Iterator[StoredClaim]:
    """Every claim that matches, oldest first."""
    return reader.tables.every(_merged(reader, selection), reader.access.scopes)


def _merged(reader: Reader, selection: Selection) -> Selection:
    """The selection with the current name of each subject added, so that a merged name still finds its claims."""
    if not selection.subjects or selection.as_of:
        return selection
    rules, scope = Rules(reader.tables), reader.access.scope
    current = {name_key(rules.current_name(scope, rules.spelt_out(scope, name))) for name in selection.subjects}
    return replace(selection, subjects=selection.subjects | current)


def rivals_elsewhere(reader: Reader, stored: StoredClaim) -> tuple[str, ...]:
    """A notice if a claim in another visible scope gives another value. Scopes never conflict with each other."""
    value, scopes = stored.value, reader.access.scopes
    if (
        value is None
        or scopes == frozenset({stored.scope})
        or Rules(reader.tables).many(stored.scope, stored.claim.predicate or "")
    ):
        return ()
    for other in reader.tables.elsewhere(stored, scopes):
        if other.value and other.value.key != value.key:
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
