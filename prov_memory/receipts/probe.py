"""Looking at evidence again: many receipts at once, and each source only once."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from prov_memory.model.enums import COSTLY, LOCAL, RECHECKABLE, EvidenceType, ReceiptState
from prov_memory.model.text import inline
from prov_memory.receipts import bounds
from prov_memory.receipts.disk import Project
from prov_memory.receipts.findings import NOTHING_TO_CHECK, OUT_OF_TIME, Finding, Target, unseen
from prov_memory.receipts.permissions import Permissions
from prov_memory.receipts.probe_costly import probe_command, probe_url
from prov_memory.receipts.probe_local import probe_commit, probe_directory, probe_file
from prov_memory.receipts.unseen import UnseenError

QUICK = LOCAL - {EvidenceType.COMMIT}
"""What a recall has time for: a commit's receipt needs every tracked file hashed."""

_QUOTABLE = frozenset({EvidenceType.FILE, EvidenceType.URL})
_NEVER_READ = Finding(None, "it was not read when it was cited, and has no quote to look for")

_Source = tuple[EvidenceType, str, bool]
"""What one look answers for: a type, a place, and whether the look is confined for all of its receipts alike."""


def probe(
    targets: Sequence[Target],
    *,
    root: Path,
    permissions: Permissions,
    deadline: float | None = None,
    rerun: bool = False,
    file_bytes: int | None = None,
) -> list[Finding]:
    """Give one finding for each target, in order. Nothing in the world or in a reading makes this raise.

    Local targets are always checked. Costly ones are started in the order given, pages concurrently and commands one
    at a time, and are unchecked once `deadline`, a `time.monotonic()` value, has passed. A command is run only if it is
    allowed, and then only if its declared inputs changed, it declared none, or `rerun` is set. A file of more than
    `file_bytes` is unchecked.
    """
    findings = [NOTHING_TO_CHECK] * len(targets)
    sources: defaultdict[_Source, list[int]] = defaultdict(list)
    for index, target in enumerate(targets):
        reading = target.reading
        kind = reading.evidence_type
        if kind not in RECHECKABLE:
            continue
        if reading.unread and (reading.span_length is None or kind not in _QUOTABLE):
            findings[index] = _NEVER_READ
        else:
            sources[source_of(target)].append(index)

    check = _Check(Project(root), permissions, deadline, rerun, file_bytes)
    groups = {source: [targets[index] for index in indexes] for source, indexes in sources.items()}
    for source, found in check.all(groups):
        for index, finding in zip(sources[source], found, strict=True):
            target = targets[index]
            quiet = finding.state is None or finding.state is target.recorded is ReceiptState.HELD
            findings[index] = finding if quiet else check.allowing_for_branch(finding, target)
    return findings


def source_of(target: Target) -> _Source:
    """Equal for targets that one look answers for."""
    kind, locator = target.reading.evidence_type, target.reading.locator
    match kind:
        case EvidenceType.FILE | EvidenceType.COMMAND:
            return kind, locator, False
        case EvidenceType.SYMBOL:
            return EvidenceType.FILE, locator.rpartition("::")[0], False
        case EvidenceType.URL:
            return kind, locator.partition("#")[0], False
        case _:
            return kind, locator, target.confined


@dataclass
class _Check:
    project: Project
    permissions: Permissions
    deadline: float | None
    rerun: bool
    file_bytes: int | None

    def all(self, groups: dict[_Source, list[Target]]) -> Iterator[tuple[_Source, list[Finding]]]:
        """Look at every source: the local ones first, since a command may change files."""
        costly = [source for source in groups if source[0] in COSTLY]
        for source, targets in groups.items():
            if source[0] in LOCAL:
                yield source, self._one(source, targets)
        if not costly:
            return

        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(bounds.CONCURRENT_PAGES, "prov-memory-check")
        try:
            pages = {}
            for source in costly:
                if source[0] == EvidenceType.URL:
                    pages[source] = pool.submit(self._timed, source, groups[source])
                else:
                    yield source, self._timed(source, groups[source])
            for source, page in pages.items():
                yield source, page.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _timed(self, source: _Source, targets: list[Target]) -> list[Finding]:
        start = time.monotonic()
        if self.deadline is not None and start >= self.deadline:
            return [OUT_OF_TIME] * len(targets)
        findings = self._one(source, targets)
        seconds = time.monotonic() - start
        return [finding._replace(seconds=seconds) for finding in findings]

    def _one(self, source: _Source, targets: list[Target]) -> list[Finding]:
        kind, place, _ = source
        try:
            match kind:
                case EvidenceType.FILE:
                    return probe_file(self.project, place, targets, self.file_bytes)
                case EvidenceType.DIRECTORY:
                    return probe_directory(self.project, targets)
                case EvidenceType.COMMIT:
                    return probe_commit(self.project, targets)
                case EvidenceType.URL:
                    return probe_url(place, targets, self.permissions, self.deadline)
                case _:
                    return probe_command(self.project, targets, self.permissions, self.deadline, rerun=self.rerun)
        except UnseenError as error:
            return [unseen(error)] * len(targets)

    def allowing_for_branch(self, finding: Finding, target: Target) -> Finding:
        """This checkout can neither fail nor revive a receipt that was made on another branch."""
        branch = target.reading.branch
        if self.project.speaks_for(branch):
            return finding
        return finding._replace(state=None, detail=f"seen on {inline(branch or '')}", elsewhere=True)
