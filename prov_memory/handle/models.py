"""The calls through which a model writes."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from prov_memory.gating.report import DistillReport
from prov_memory.model.claim import ClaimRef
from prov_memory.model.draft import claim_refs
from prov_memory.model.progress import Progress
from prov_memory.writing.session import Session

if TYPE_CHECKING:
    from prov_memory.handle.tools import Tools


class Models:
    """Whatever comes through these passes the gate: a model's word decides no class."""

    _session: Session

    def tools(self, *, ask: Callable[[str], bool] | None = None) -> "Tools":
        """Memory as tools for function calling: `schemas()` for the request, and `call()` for each call in the answer.

        `ask` puts a question to the person, and tells whether they said yes. Without it, `confirm` confirms nothing.
        """
        from prov_memory.handle.tools import Tools

        return Tools(self._session, ask)

    def distill(
        self, claims: ClaimRef | Iterable[ClaimRef], *, llm: Callable[[str], str], progress: Progress | None = None
    ) -> DistillReport:
        """Have a model turn captured turns into short typed notes. `llm` is a function or a `ChatEndpoint`.

        A note is kept only with a quote that is really in its turn. It is `relayed` if that is a person's turn, and
        else `model`. What is malformed is skipped and reported. If `llm` raises, nothing is written.
        """
        from prov_memory.gating.distill import distill

        return distill(self._session, claim_refs(claims, "claims"), llm, progress)
