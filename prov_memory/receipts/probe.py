"""Looking at evidence again: many receipts at once, and each source only once."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from prov_memory.model.enums import EvidenceType, ReceiptState
from prov_memory.model.text import inline
from prov_memory.receipts import bounds
from prov_memory.receipts.disk import Project
from prov_memory.receipts.findings import OUT_OF_TIME, Finding, Target, unseen
from prov_memory.receipts.permissions import Permissions
from prov_memory.receipts.probe_costly import probe_command, probe_url
from prov_memory.receipts.probe_local import probe_commit, probe_directory, probe_file
from prov_memory.receipts.unseen import UnseenError

__all__ = ["COSTLY", "LOCAL", "Finding", "Target", "probe"]

LOCAL = frozenset({EvidenceType.FILE, EvidenceType.DIRECTORY, EvidenceType.SYMBOL, EvidenceType.COMMIT})
COSTLY = frozenset({EvidenceType.URL, EvidenceType.COMMAND})

_QUOTABLE = frozenset({EvidenceType.FILE, EvidenceType.URL})
_FAILED = frozenset({ReceiptState.STALE, ReceiptState.LOST})
_NOTHING_TO_CHECK = Finding(None, "there is nothing to re-check")
_NEVER_READ = Finding(None, "it was not read when it was cited, and has no quote to look for")

_Source = tuple[EvidenceType, str, bool]
"""What one look answers for: a type, a place, and whether the look is confined for all of its receipts alike."""


def probe(
    targets: Sequence[Target],
    *,
    root: Path,
    permissions: Permissions,
    deadline: float | None = None,
    force: bool = False,
) -> list[Finding]:
    """Give one finding for each target, in order. Nothing in the world or in a reading makes this raise.

    Local targets are always checked. Costly ones are started in the order given, pages concurrently and commands one
    at a time, and are unchecked once `deadline`, a `time.monotonic()` value, has passed. A command is run only if it is
    allowed, and then only if its declared inputs changed, it declared none, or `force` is set.
    """
    findings = [_NOTHING_TO_CHECK] * len(targets)
    sources: defaultdict[_Source, list[int]] = defaultdict(list)
    for index, target in enumerate(targets):
        reading = target.reading
        kind = reading.evidence_type
        if kind not in LOCAL and kind not in COSTLY:
            continue
        if reading.unread and (reading.span_length is None or kind not in _QUOTABLE):
            findings[index] = _NEVER_READ
        else:
            sources[_source(target)].append(index)

    check = _Check(Project(root), permissions, deadline, force)
    groups = {source: [targets[index] for index in indexes] for source, indexes in sources.items()}
    for source, found in check.all(groups):
        for index, finding in zip(sources[source], found, strict=True):
            failed = finding.state in _FAILED
            findings[index] = check.allowing_for_branch(finding, targets[index]) if failed else finding
    return findings


def _source(target: Target) -> _Source:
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
    force: bool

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
                    pages[source] = pool.submit(self._one, source, groups[source])
                else:
                    yield source, self._one(source, groups[source])
            for source, page in pages.items():
                yield source, page.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _one(self, source: _Source, targets: list[Target]) -> list[Finding]:
        kind, place, _ = source
        if kind in COSTLY and self.deadline is not None and time.monotonic() >= self.deadline:
            return [OUT_OF_TIME] * len(targets)
        try:
            match kind:
                case EvidenceType.FILE:
                    return probe_file(self.project, place, targets)
                case EvidenceType.DIRECTORY:
                    return probe_directory(self.project, targets)
                case EvidenceType.COMMIT:
                    return probe_commit(self.project, targets)
                case EvidenceType.URL:
                    return probe_url(place, targets, self.permissions, self.deadline)
                case _:
                    return probe_command(self.project, targets, self.permissions, self.deadline, force=self.force)
        except UnseenError as error:
            return [unseen(error)] * len(targets)

    def allowing_for_branch(self, failure: Finding, target: Target) -> Finding:
        """A failure says nothing about a receipt that was made on another branch."""
        branch = target.reading.branch
        if branch is None or self.project.worktree is None or self.project.branch == branch:
            return failure
        return Finding(None, f"seen on {inline(branch)}", elsewhere=True)
