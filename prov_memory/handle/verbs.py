"""The calls that change what is believed."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from prov_memory.model.answers import Change, Conflict, Event
from prov_memory.model.claim import ClaimRef
from prov_memory.model.draft import Citations, ClaimFields, Grounds
from prov_memory.model.enums import Problem, Source, Verb
from prov_memory.model.times import TimeLike
from prov_memory.model.values import ValueLike
from prov_memory.writing import feedback, identities, revert, revise, rulings
from prov_memory.writing.actor import act
from prov_memory.writing.session import Session

_Source = Source | str | None


class Verbs:
    """Each verb is one change, written whole or not at all, and gives a `Change`.

    `source` is the class of whoever uses the verb, and is required; `reason` is required to end or revive a claim.
    A verb that its source has no standing for is kept as a challenge: `Change.applied` is False, and no status changes.
    """

    _session: Session

    def correct(
        self,
        claim: ClaimRef,
        text: str,
        *,
        source: _Source = None,
        reason: str | None = None,
        **fields: Unpack[ClaimFields],
    ) -> Change:
        """The claim was never true, and `text` is. What rested on it loses that support.

        The new claim takes over the subject, context, metadata and period, and the predicate if `value` is given.
        """
        return self._substitute(Verb.CORRECT, claim, text, source, reason, fields)

    def supersede(
        self,
        claim: ClaimRef,
        text: str,
        *,
        source: _Source = None,
        reason: str | None = None,
        **fields: Unpack[ClaimFields],
    ) -> Change:
        """The claim was true until `valid_from` (by default now), and `text` is since. What rested on it goes stale."""
        return self._substitute(Verb.SUPERSEDE, claim, text, source, reason, fields)

    def _substitute(
        self, verb: Verb, claim: ClaimRef, text: str, source: _Source, reason: str | None, fields: Mapping[str, Any]
    ) -> Change:
        grounds = {name: value for name, value in fields.items() if name in Grounds.__annotations__}
        return act(
            self._session,
            source,
            reason,
            grounds,
            revise.substitute,
            verb,
            claim,
            text,
            {k: v for k, v in fields.items() if k not in grounds},
        )

    def retract(
        self, claim: ClaimRef, *, source: _Source = None, reason: str | None = None, **grounds: Unpack[Grounds]
    ) -> Change:
        """Withdraw the claim and put nothing in its place."""
        return act(self._session, source, reason, grounds, revise.retract, claim)

    def narrow(
        self,
        claim: ClaimRef,
        *,
        valid_from: TimeLike | None = None,
        valid_until: TimeLike | None = None,
        context: str | None = None,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Limit the claim to a period or a context. It keeps its id, and its conflicts are worked out again."""
        return act(self._session, source, reason, grounds, revise.narrow, claim, valid_from, valid_until, context)

    def confirm(
        self, claim: ClaimRef, *, source: _Source = None, reason: str | None = None, **grounds: Unpack[Grounds]
    ) -> Change:
        """Vouch for the claim. It shows who confirmed it, and keeps its class and its author."""
        return act(self._session, source, reason, grounds, revise.confirm, claim)

    def fulfil(
        self, claim: ClaimRef, *, source: _Source = None, reason: str | None = None, **grounds: Unpack[Grounds]
    ) -> Change:
        """The commitment was kept, so it ends now."""
        return act(self._session, source, reason, grounds, revise.fulfil, claim)

    def split(
        self,
        subject: str,
        into: Mapping[str, ClaimRef | Iterable[ClaimRef]],
        *,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """One name stood for several things. Claims move, and conclusions drawn across them lose support."""
        return act(self._session, source, reason, grounds, identities.split, subject, into)

    def merge(
        self,
        subjects: str | Iterable[str],
        into: str,
        *,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Several names stand for one thing. Their claims, present and future, move to `into`."""
        return act(self._session, source, reason, grounds, identities.merge, subjects, into)

    def resolve(
        self,
        conflict: Conflict | ClaimRef,
        keep: ClaimRef,
        *,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Rule for one claim of an open conflict. Its rivals are defeated until there is new evidence."""
        return act(self._session, source, reason, grounds, rulings.resolve, conflict, keep)

    def revert(
        self,
        change: Change | Event | str,
        *,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Undo a verb, a rule, or an automatic defeat or supersession. `history` gives their ids."""
        return act(self._session, source, reason, grounds, revert.revert, change)

    def feedback(
        self,
        claim: ClaimRef,
        problem: Problem | str,
        *,
        text: str | None = None,
        value: ValueLike | None = None,
        subject: str | None = None,
        context: str | None = None,
        scope: str | None = None,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Say what is wrong with the claim. Given the right text, subject, context or scope, a verb follows."""
        remedy = feedback.Remedy(text=text, value=value, subject=subject, context=context, scope=scope)
        return act(self._session, source, reason, grounds, feedback.feedback, claim, problem, remedy)

    def declare(
        self,
        predicate: str,
        *,
        many: bool = False,
        changes: bool = False,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Grounds],
    ) -> Change:
        """Say that a predicate takes `many` values at once, or has one value that `changes` over time."""
        return act(self._session, source, reason, grounds, rulings.declare, predicate, many, changes)

    def trust(
        self,
        by: str,
        *,
        rank: int = 1,
        predicate: str | None = None,
        subject: str | None = None,
        source: _Source = None,
        reason: str | None = None,
        **grounds: Unpack[Citations],
    ) -> Change:
        """Rank the asserter `by` above those of lower rank (by default 0). No rank lifts a guess over another class."""
        return act(self._session, source, reason, grounds, rulings.trust, by, rank, predicate, subject)
