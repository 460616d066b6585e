"""The calls that pass memory on."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from prov_memory.handover.audit_result import Audit
from prov_memory.model.capsule import Capsule, Resumption
from prov_memory.model.claim import Claim, ClaimRef
from prov_memory.model.draft import flag
from prov_memory.model.evidence import PathName
from prov_memory.model.filters import Filters, Selection, selection
from prov_memory.model.values import Scalar
from prov_memory.recall.search import positive
from prov_memory.writing.session import Session


class Handover:
    """Summaries, capsules and the audit. Nothing gets surer by passing through them."""

    _session: Session

    def summarize(
        self,
        claims: ClaimRef | Iterable[ClaimRef],
        text: str,
        *,
        strict: bool = False,
        by: str | None = None,
        conversation: str | None = None,
        metadata: Mapping[str, Scalar] | None = None,
    ) -> Claim:
        """Store `text` as a summary of `claims`: a model claim with their classes, doubts, horizon and status.

        A summary that is surer than its inputs is flagged with the hedges it dropped; with `strict`, it is refused.
        """
        from prov_memory.handover.summaries import summarize

        fields = {"by": by, "conversation": conversation, "metadata": metadata}
        return summarize(self._session, claims, text, fields, strict=flag(strict, "strict"))

    def capsule(self, *, budget: int | None = None) -> Capsule:
        """A hand-over of the live claims. `budget` bounds its Markdown, in characters.

        What is cheap to derive again is left out before any direction or doubt, and always as a whole claim.
        """
        from prov_memory.handover.packing import capsule

        session, room = self._session, None if budget is None else positive(budget, "budget")
        with session.reading() as reader:
            return capsule(reader, room, Selection(), root=session.root, permissions=session.store.permissions)

    def resume(self, capsule: Capsule | Mapping[str, Any] | PathName) -> Resumption:
        """Take up a hand-over: a capsule, its JSON, a file, or free text. It re-checks receipts and says what changed.

        Claims that this store lacks are written with their class, author and doubts, all or none. Entries that were
        edited, and free text, come in as flagged model claims.
        """
        from prov_memory.handover.resuming import resume
        from prov_memory.handover.unpacking import unpack

        return resume(self._session, unpack(capsule))

    def audit(self, **filters: Unpack[Filters]) -> Audit:
        """Report drift in the claims that match: class shares, lost hedges, missing horizons, and guesses relied on."""
        from prov_memory.handover.audit import audit

        chosen = selection(filters)
        with self._session.reading() as reader:
            return audit(reader, chosen)
