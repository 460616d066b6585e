"""The calls that read."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal, Unpack

from prov_memory.errors import NotFoundError
from prov_memory.model.answers import Change, Conflict, Event, Lineage, Recall
from prov_memory.model.claim import Claim, ClaimRef
from prov_memory.model.draft import flag, known_keys
from prov_memory.model.enums import Status
from prov_memory.model.filters import Filters, Selection, selection
from prov_memory.model.gate import OWNER
from prov_memory.model.library import Query
from prov_memory.model.names import id_of
from prov_memory.model.result import Listing
from prov_memory.model.times import TimeLike, iso, optional_instant
from prov_memory.rdf import resources
from prov_memory.recall import history, queries, relations, search
from prov_memory.writing.session import Session


class Reads:
    """Recall, lineage, history and SPARQL. They show claims only of the scopes that the handle reads."""

    _session: Session

    def recall(
        self,
        query: str | None = None,
        *,
        limit: int = 10,
        budget: int | None = None,
        audience: Literal["agent", "external"] = "agent",
        **filters: Unpack[Filters],
    ) -> Recall:
        """The live claims that fit `query` best, or without one the newest. `str()` of the result is for a prompt.

        The query is plain text, never search syntax. `budget` bounds that string's length in characters; claims are
        left out whole. `at=` asks what was true at a time, and `as_of=` what the store believed at a time.
        `audience="external"` leaves out hypotheses, disputed claims and a model's utterances.
        """
        known_keys(filters, ("limit", "budget", "audience", *Filters.__annotations__), "an argument of recall")
        asked = search.request(query, selection(filters), limit=limit, budget=budget, audience=audience)
        return self._session.recall(asked)

    def get(self, claim: ClaimRef, *, as_of: TimeLike | None = None) -> Claim:
        """A claim as it stands now, or as it stood at `as_of`, whatever its status. Raises `NotFoundError`."""
        moment = optional_instant(as_of, "as_of")
        with self._session.reading() as reader:
            node = reader.find(claim)
            then = reader.tables.node_as_of(node.iri, moment) if moment else node
            if then is None:
                raise NotFoundError(
                    f"claim {id_of(node.iri)} was not yet known; it came at {iso(node.envelope.recorded_at)}"
                )
            return reader.claim(then, now=moment)

    def claims(
        self,
        *,
        status: Status | str | Iterable[Status | str] | None = None,
        after: ClaimRef | TimeLike | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[Claim]:
        """Every matching claim, of any status unless `status` is given, oldest first and read a page at a time.

        `after` is the last claim that the caller has seen, or a time. In PostgreSQL that can pass over a claim of
        another scope that commits late; `changes` never does.
        """
        return self._claims(selection(filters, status), self._place(after))

    def _claims(self, chosen: Selection, place: int) -> Iterator[Claim]:
        while True:
            with self._session.reading() as reader:
                nodes = search.page(reader, chosen, place)
                page = [reader.claim(node, now=chosen.as_of) for node in nodes]
                place = (reader.tables.seq(nodes[-1].iri) or 0) if nodes else place
            yield from page
            if len(page) < search.PAGE:
                return

    def changes(self, *, after: Change | TimeLike | None = None) -> Iterator[Change]:
        """Every change, oldest first and read a page at a time. `after` is a change, its id, or a time."""
        with self._session.following() as reader:
            return self._changes(*history.feed_place(reader, after))

    def _changes(self, place: int, since: datetime | None) -> Iterator[Change]:
        while True:
            with self._session.following() as reader:
                page, place = history.changes(reader, place)
            if not page:
                return
            yield from (change for change in page if not since or change.recorded_at > since)

    def _place(self, after: Change | ClaimRef | TimeLike | None) -> int:
        with self._session.reading() as reader:
            return 0 if after is None else history.place_of(reader, after)

    def history(self, claim: ClaimRef) -> Listing[Event]:
        """What happened to a claim, with who and why, including the claims that it replaced or was replaced by."""
        with self._session.reading() as reader:
            return history.history(reader, reader.find(claim))

    def why(self, claim: ClaimRef) -> Lineage:
        """What a claim rests on: its premises, theirs, and all their evidence. It prints as a tree."""
        iri, rows = self._related("why", claim)
        with self._session.reading() as reader:
            return relations.lineage(reader, reader.find(iri), (row["premise"] for row in rows))

    def dependents(self, claim: ClaimRef) -> Listing[Claim]:
        """The claims that rest on this one, directly or through others, oldest first."""
        _, rows = self._related("dependents", claim)
        with self._session.reading() as reader:
            return relations.shown(reader, (row["dependent"] for row in rows))

    def conflicts(self, *, suggest: bool = False) -> Listing[Conflict]:
        """The open conflicts, oldest first.

        With `suggest`, pairs of notes follow whose words differ in a value or a negation. They change no status.
        """
        suggesting = flag(suggest, "suggest")
        rows = queries.result(self._session.query("conflicts", None, OWNER))
        with self._session.reading() as reader:
            found = relations.conflicts(reader, ((row["conflict"], row["claim"]) for row in rows))
            return Listing([*found, *relations.suggested(reader)]) if suggesting else found

    def _related(self, query: str, claim: ClaimRef) -> tuple[str, Any]:
        with self._session.reading() as reader:
            iri = reader.find(claim).iri
        return iri, queries.result(self._session.query(query, {"claim": iri}, OWNER))

    def sparql(
        self,
        query_or_name: str,
        bindings: Mapping[str, object] | None = None,
        *,
        timeout_s: float | None = None,
        format: str | None = None,
    ) -> Any:
        """Run read-only SPARQL, or a shipped query by name, over the scopes that the handle reads.

        SELECT gives `Rows`, ASK a bool, and CONSTRUCT and DESCRIBE an rdflib graph. `bindings` go in as terms, never
        as text: a claim, an id or an IRI binds that resource, an enum member its term, a `Ref` that subject, and any
        other value a literal. A query is stopped after `timeout_s` (60 by default), or if it needs too much memory.

        With `format` it gives a document as bytes: json, xml, csv or tsv for SELECT and ASK, as SPARQL 1.1 defines
        them, and turtle, ntriples, jsonld or rdfxml for the others.
        """
        from prov_memory.rdf import results

        session, name = self._session, None if format is None else results.format_named(format)
        answer = session.query(query_or_name, bindings, seconds=queries.seconds(timeout_s))
        if name:
            return results.written(answer, name, queries.prefixes_of(session.store.base, session.gate.scope))
        return queries.result(answer)

    def queries(self) -> Listing[Query]:
        """The shipped queries, each with its name, its question, its parameters and its text."""
        return Listing(resources.library().values())

    def scopes(self, *, prefix: str = "") -> list[str]:
        """The names of the store's scopes, for choosing one to pass to `scoped`."""
        with self._session.reading() as reader:
            return [scope for scope in reader.tables.scopes() if scope.startswith(str(prefix))]
