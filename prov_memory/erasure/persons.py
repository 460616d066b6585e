"""Whom the names given to `erase` mean, and which other claims still name them."""

from collections.abc import Collection, Iterable, Iterator

from prov_memory.belief.people import starts_of
from prov_memory.belief.rules import Rules
from prov_memory.belief.stored_claim import StoredClaim
from prov_memory.erasure.traces import Traces
from prov_memory.errors import InvalidInputError
from prov_memory.ledger.reader import Reader
from prov_memory.model.filters import Selection
from prov_memory.model.names import name_key
from prov_memory.model.strings import either, quoted


class Persons:
    """The subjects and asserters of one erasure, under all their names. Raises if a name is that of two speakers."""

    def __init__(self, reader: Reader, scope: str, subjects: Collection[str], asserters: Collection[str]) -> None:
        self._reader, self._scope, self._rules = reader, scope, Rules(reader.tables)
        self._aliases = {name: self._aliases_of(name) for name in (*subjects, *asserters)}
        self.subjects = {name_key(each) for name in subjects for each in (name, *self._aliases[name])}
        """The keys of the subjects' names, with all that were merged with them."""
        self.speaker_ids = {each for name in asserters for each in self._ids(name)}
        own = {name_key(each) for name in asserters for each in self._aliases[name]}
        used = (person.name for each in self.speaker_ids for person in self._rules.people.with_id(scope, each))
        self.asserters = {name_key(name) for name in asserters} | own.intersection(map(name_key, used))
        """The keys of the asserters' names, with those that they alone used under their ids."""

    def _ids(self, name: str) -> list[str]:
        people = self._rules.people
        return [each.id for each in people.called(self._scope, name) or people.with_id(self._scope, name) if each.id]

    def _aliases_of(self, name: str) -> list[str]:
        rules, scope = self._rules, self._scope
        if len(rules.people.called(scope, name)) > 1 and len(subjects := rules.fitting(scope, name)) > 1:
            raise InvalidInputError(
                f"{quoted(name)} is the name of {len(subjects)} speakers; say which: {either(map(quoted, subjects))}"
            )
        return rules.aliases(scope, rules.asked_for(scope, name))

    def mentions(self) -> tuple[set[str], set[str]]:
        """The scope's claims that name one of them; and those that have only the start of a name, or a namesake's."""
        rules, scope = self._rules, self._scope
        aliases = [each for names in self._aliases.values() for each in names]
        keys = set(map(name_key, aliases))
        people = [person for name in aliases for person in rules.people.called(scope, name)]
        others = {name_key(each) for person in people for each in rules.fitting(scope, person.name)} - keys
        whole, shared = _traces(aliases), _traces(person.name for person in people)
        partial = _traces(start for person in people for start in starts_of(person.name))
        ids = {person.id for person in people if person.id}
        named, perhaps = set(), set()
        for stored in self._claims() if aliases else ():
            texts = _texts(stored)
            parties = (stored.state.subject, stored.referent, stored.owner, stored.speaker)
            party_keys = {name_key(each) for each in parties if each}
            theirs = stored.claim.speaker_id in ids or not keys.isdisjoint(party_keys)
            if theirs or whole.found_in(*texts) or (shared.found_in(*texts) and others.isdisjoint(party_keys)):
                named.add(stored.iri)
            elif partial.found_in(*texts):
                perhaps.add(stored.iri)
        return named, perhaps

    def _claims(self) -> Iterator[StoredClaim]:
        return (stored for stored in self._reader.tables.every(Selection(), [self._scope]) if not stored.erased)


def _traces(names: Iterable[str]) -> Traces:
    traces = Traces()
    for name in names:
        traces.add_name(name)
    return traces


def _texts(stored: StoredClaim) -> list[str | None]:
    """Where a claim can have a name, beside its asserter. The doubt that lists namesakes is not stored with it."""
    claim, state = stored.claim, stored.state
    metadata = [str(value) for _, value in claim.metadata if value is not None]
    caveats = [*(doubt.note for doubt in (*claim.doubts, *state.added_doubts)), *state.conditions]
    names = [claim.subject, claim.owner, claim.conversation, claim.value.lexical if claim.value else None]
    return [claim.text, state.context, *names, *metadata, *caveats]
