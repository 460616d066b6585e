"""Checking the receipts that cost only a look at the disk: files, symbols, folders and commits."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from prov_memory.model.enums import EvidenceType, ReceiptState
from prov_memory.receipts.disk import Content, Project, listing
from prov_memory.receipts.findings import UNCHANGED, Finding, Target, stale, unseen
from prov_memory.receipts.unseen import UnseenError

if TYPE_CHECKING:
    from prov_memory.receipts.commits import Revision
    from prov_memory.receipts.symbols import Module

_SPAN_HOLDS = Finding(ReceiptState.HELD, "the quote is still in the file")
_SIGNATURE_HOLDS = Finding(ReceiptState.HELD, "the signature is the same")


def probe_file(project: Project, path: str, targets: Sequence[Target], limit: int | None) -> list[Finding]:
    """Check the file and symbol receipts on one file, reading, hashing, decoding and parsing it at most once."""
    confined = [target.confined for target in targets]
    try:
        findings = list(_judge(Content(project.resolve(path, confined=all(confined)), limit=limit), targets))
    except UnseenError as error:
        findings = [unseen(error)] * len(targets)
    if any(confined) and not all(confined):
        try:  # it was read for the others, which the confined ones may not profit from
            project.resolve(path, confined=True)
        except UnseenError as error:
            return [unseen(error) if bound else finding for bound, finding in zip(confined, findings, strict=True)]
    return findings


def _judge(content: Content, targets: Sequence[Target]) -> Iterator[Finding]:
    module = None
    for target in targets:
        reading = target.reading
        try:
            if reading.content_hash == content.hash:
                yield UNCHANGED
            elif reading.evidence_type == EvidenceType.SYMBOL:
                module = module or _module(content)
                same = module.signature(reading.locator.rpartition("::")[2]).fingerprint == reading.fingerprint
                yield _SIGNATURE_HOLDS if same else stale("the signature has changed")
            elif span := target.span:
                found = span.find(content.text) is not None
                yield _SPAN_HOLDS if found else stale("the quote is no longer in the file")
            else:
                yield UNCHANGED if reading.fingerprint == content.hash else stale("the file has changed")
        except UnseenError as error:
            yield unseen(error)


def _module(content: Content) -> "Module":
    from prov_memory.receipts.symbols import Module

    return Module(content)


def probe_directory(project: Project, targets: Sequence[Target]) -> list[Finding]:
    """Check receipts that share a folder and a confinement."""
    first = targets[0]
    names_hash, _ = listing(project.resolve(first.reading.locator, confined=first.confined))
    changed = stale("the names in the folder have changed")
    return [UNCHANGED if target.reading.fingerprint == names_hash else changed for target in targets]


def probe_commit(project: Project, targets: Sequence[Target]) -> list[Finding]:
    """Check receipts that share a repository, a revision and a confinement."""
    from prov_memory.receipts.commits import Revision, split_locator

    first = targets[0]
    revision = Revision(project, *split_locator(project, first.reading.locator), confined=first.confined)
    return [_judge_commit(revision, target) for target in targets]


def _judge_commit(revision: "Revision", target: Target) -> Finding:
    reading = target.reading
    if reading.content_hash != revision.commit_hash:
        return stale(f"the revision is now at {revision.commit[:12]}")
    # The tracked files count only if the commit was checked out when it was cited, and still is.
    if reading.fingerprint == revision.commit_hash or not revision.checked_out:
        return UNCHANGED
    return UNCHANGED if reading.fingerprint == revision.fingerprint else stale("tracked files have changed")
