"""The calls that look at evidence again, and say what they may run and reach."""

from collections.abc import Sequence

from prov_memory.model.checking import Allowed, CheckReport
from prov_memory.model.draft import flag
from prov_memory.model.result import Listing
from prov_memory.writing.check import check
from prov_memory.writing.session import Session


class Checks:
    """Receipts, and this machine's permissions for them."""

    _session: Session

    def check(self, *, everything: bool = False, budget_s: float | None = None, rerun: bool = False) -> CheckReport:
        """Look at the evidence again. `str()` of the report says what moved, and what rests on it.

        Local receipts are always checked. Pages and commands are checked when due, or with `everything` all of them,
        most valuable first and within `budget_s`: by default 10 seconds, and with `everything` no limit. `rerun` also
        runs the allowed commands whose inputs are unchanged. Receipts that changed state are written as one change, in
        this handle's scope, or with `ALL_SCOPES` in all; if none did, no record is written.
        """
        return check(
            self._session, everything=flag(everything, "everything"), rerun=flag(rerun, "rerun"), budget_s=budget_s
        )

    def allow(self, *, command: Sequence[str] | str | None = None, host: str | None = None) -> Allowed:
        """Let checks run one exact command, or a model's and loaded receipts reach a host. Gives all that is allowed.

        It holds for this store on this machine, in every scope. A host is `name`, with all its ports, or `name:port`.
        """
        self._session.store.permissions.allow(command=command, host=host)
        return self.allowed()

    def disallow(self, *, command: Sequence[str] | str | None = None, host: str | None = None) -> Allowed:
        """Undo an `allow` with the same arguments, and give what is still allowed."""
        self._session.store.permissions.disallow(command=command, host=host)
        return self.allowed()

    def allowed(self) -> Allowed:
        """The commands and hosts that are allowed."""
        permissions = self._session.store.permissions
        return Allowed(Listing(permissions.commands()), Listing(permissions.hosts()))
