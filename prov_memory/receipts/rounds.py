"""One round of checking: every local receipt, and the costly ones that are due."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from prov_memory.model.enums import COSTLY, EvidenceType
from prov_memory.model.text import digest
from prov_memory.receipts import schedule
from prov_memory.receipts.findings import FAILED, Finding, Run, Target
from prov_memory.receipts.git import current_branch
from prov_memory.receipts.permissions import Permissions
from prov_memory.receipts.probe import probe, source_of
from prov_memory.receipts.schedule import Track

_NOT_DUE = Finding(None, "it held at its last check, and is not due for another")
_GUESSED_SECONDS = 1.0


class History(NamedTuple):
    """What is kept between checks of one costly receipt."""

    track: Track
    run: Run | None = None


_HISTORY = msgspec.json.Decoder(History)


class Round:
    """Receipts, by the IRI of their evidence, on their way through one check."""

    def __init__(self, targets: Mapping[str, Target], root: Path, now: datetime) -> None:
        self._targets, self._root, self._now = dict(targets), root, now
        self.costly = [iri for iri, target in targets.items() if target.reading.evidence_type in COSTLY]
        self._histories: dict[str, History] = {}
        self._values: dict[str, float] = {}

    @cached_property
    def _branch(self) -> str | None:
        return current_branch(self._root)

    def _key(self, iri: str) -> str:
        """A command has a history on each branch, since it may do something else on each."""
        return digest(iri, self._branch if self._targets[iri].reading.evidence_type is EvidenceType.COMMAND else None)

    def prepare(self, kept: Callable[[str], bytes | None], value: Callable[[str], float]) -> None:
        """Take each costly receipt's history, by its key, and what knowing its state is worth, by its IRI."""
        for iri in self.costly:
            target = self._targets[iri]
            try:
                history = _HISTORY.decode(kept(self._key(iri)) or b"")
            except msgspec.DecodeError:  # there is none yet, or it is damaged and can be learnt again
                seen = target.reading.observed_at
                history = History(Track(seen, seen, 0, 0, _GUESSED_SECONDS))
            self._histories[iri], self._values[iri] = history, value(iri)
            self._targets[iri] = target._replace(last_run=history.run)

    def look(
        self, permissions: Permissions, *, deadline: float | None, everything: bool, rerun: bool
    ) -> dict[str, Finding]:
        """A finding for each receipt. One that is not due stays stale or lost, but is never said to hold."""
        order = [iri for iri in self._targets if iri not in self._histories] + self._due(everything, rerun)
        targets = [self._targets[iri] for iri in order]
        found = probe(targets, root=self._root, permissions=permissions, deadline=deadline, rerun=rerun)
        findings = dict(zip(order, found, strict=True))
        for iri in self.costly:
            state = self._targets[iri].recorded
            findings.setdefault(
                iri, Finding(state, f"it was {state} at its last check") if state in FAILED else _NOT_DUE
            )
        return findings

    def _due(self, everything: bool, rerun: bool) -> list[str]:
        """The costly receipts to look at, most valuable first, with all others that the same looks answer for."""
        candidates = [(self._histories[iri].track, self._values[iri]) for iri in self.costly]
        # Declared inputs say for themselves when their command is due.
        readings = (self._targets[iri].reading for iri in self.costly)
        always = {
            index
            for index, reading in enumerate(readings)
            if everything or reading.inputs or (rerun and reading.evidence_type is EvidenceType.COMMAND)
        }
        places: dict[object, int] = {}
        for index in schedule.plan(candidates, self._now, always):
            places.setdefault(source_of(self._targets[self.costly[index]]), len(places))
        due = {iri: places[source] for iri in self.costly if (source := source_of(self._targets[iri])) in places}
        return sorted(due, key=due.__getitem__)

    def learnt(self, findings: Mapping[str, Finding]) -> dict[str, bytes]:
        """The histories that these findings add to, by their keys."""
        learnt = {}
        for iri, (track, run) in self._histories.items():
            finding, target = findings[iri], self._targets[iri]
            answered = finding.state is not None or finding.elsewhere
            if not finding.seconds or (answered and target.reading.inputs and not finding.run):
                continue  # nothing was fetched or run
            if answered:
                changed = finding.state not in (None, target.recorded)
                track = schedule.after_check(track, self._now, changed=changed, seconds=finding.seconds)
            elif finding.seconds > track.seconds:  # it stays due, but one that only uses up time goes to the back
                track = track._replace(seconds=finding.seconds)
            else:
                continue
            learnt[self._key(iri)] = msgspec.json.encode(History(track, finding.run or run))
        return learnt
