"""Checking the receipts that cost a request or a run: web pages and commands."""

import shlex
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from prov_memory.model.enums import ReceiptState
from prov_memory.model.evidence import Reading
from prov_memory.model.text import fingerprint
from prov_memory.receipts.commands import hash_of_inputs, run_command
from prov_memory.receipts.disk import Project
from prov_memory.receipts.findings import UNCHANGED, Finding, Run, Target, stale, unseen
from prov_memory.receipts.permissions import Permissions
from prov_memory.receipts.unseen import UnreadableError, UnseenError

if TYPE_CHECKING:
    from prov_memory.receipts.process import Outcome
    from prov_memory.receipts.web import Page

_SAME_INPUTS = Finding(ReceiptState.HELD, "its inputs are unchanged")
_SAME_RESULT = Finding(ReceiptState.HELD, "it gives the same result")
_QUOTE_HOLDS = Finding(ReceiptState.HELD, "the quote is still on the page")


def probe_url(url: str, targets: Sequence[Target], permissions: Permissions, deadline: float | None) -> list[Finding]:
    """Check the receipts on one page with one request. Confined ones learn nothing from a host that is not allowed."""
    from prov_memory.receipts.web import Validators, fetch

    refusals: list[Finding] = []

    def guard(spellings: Sequence[str], port: int) -> None:
        try:
            permissions.require_host(spellings, port)
        except UnseenError as error:
            refusals.append(unseen(error))
            if all(target.confined for target in targets):
                raise

    # "Not modified" answers for all the receipts only if they all saw the same version.
    versions = {Validators(target.reading.etag, target.reading.last_modified) for target in targets}
    try:
        page = fetch(
            url,
            guard=guard if any(target.confined for target in targets) else None,
            known=versions.pop() if len(versions) == 1 else None,
            deadline=deadline,
        )
        page_hash = fingerprint(page.body) if page else ""
        findings = [_judge_page(page, page_hash, target) if page else UNCHANGED for target in targets]
    except UnseenError as error:
        findings = [unseen(error)] * len(targets)
    return [
        refusals[0] if refusals and target.confined else finding
        for target, finding in zip(targets, findings, strict=True)
    ]


def _judge_page(page: "Page", page_hash: str, target: Target) -> Finding:
    span = target.span
    if span is None:
        return UNCHANGED if target.reading.fingerprint == page_hash else stale("the page has changed")
    if target.reading.content_hash == page_hash:
        return UNCHANGED
    try:
        return _QUOTE_HOLDS if page.has(span) else stale("the quote is no longer on the page")
    except UnseenError as error:
        return unseen(error)


def probe_command(
    project: Project, targets: Sequence[Target], permissions: Permissions, deadline: float | None, *, rerun: bool
) -> list[Finding]:
    """Check the receipts of one command, running it at most once and only if it is allowed."""

    @cache
    def inputs_hash(inputs: str, confined: bool) -> str | None:
        try:
            return hash_of_inputs(project, _words(inputs), confined=confined)
        except UnseenError:
            return None

    hashes = [inputs_hash(each.reading.inputs, each.confined) if each.reading.inputs else None for each in targets]
    known = [_without_running(target, now) for target, now in zip(targets, hashes, strict=True)]
    if all(known) and not rerun:
        return [finding for finding in known if finding]
    try:
        argv = _words(targets[0].reading.locator)
        permissions.require_command(argv)
    except UnseenError as error:
        return [finding or unseen(error) for finding in known]
    try:
        outcome = run_command(project, argv, deadline)
        ran = [_noted(_judge_outcome(outcome, each.reading), now) for each, now in zip(targets, hashes, strict=True)]
    except UnseenError as error:
        ran = [unseen(error)] * len(targets)
    return [before if before and not rerun else after for before, after in zip(known, ran, strict=True)]


def _without_running(target: Target, inputs_hash: str | None) -> Finding | None:
    """What is known of a command whose inputs have this hash. Once it has failed, only a run can revive it."""
    run = target.last_run
    if run and run.inputs_hash == inputs_hash and (run.state is not ReceiptState.HELD or run.state is target.recorded):
        return Finding(run.state, run.detail)
    as_cited = inputs_hash and inputs_hash == target.reading.content_hash
    return _SAME_INPUTS if as_cited and target.recorded is ReceiptState.HELD else None


def _noted(finding: Finding, inputs_hash: str | None) -> Finding:
    if inputs_hash is None or finding.state is None:
        return finding
    return finding._replace(run=Run(inputs_hash, finding.state, finding.detail))


def _judge_outcome(outcome: "Outcome", reading: Reading) -> Finding:
    if outcome.fingerprint == reading.fingerprint:
        return _SAME_RESULT
    if outcome.status != reading.exit_status:
        return stale(f"it now exits with {outcome.status}, not {reading.exit_status}")
    return stale("its output has changed")


def _words(line: str) -> list[str]:
    try:
        if words := shlex.split(line):
            return words
    except ValueError:
        pass
    raise UnreadableError("the receipt's command is malformed")
