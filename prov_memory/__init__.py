"""Agent memory in which a guess never comes back as a fact."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prov_memory.async_memory import AsyncMemory
    from prov_memory.erasure.prune_report import PruneReport
    from prov_memory.errors import InvalidInputError, MissingExtraError, NotFoundError, ProvMemoryError, StoreError
    from prov_memory.gating.endpoint import ChatEndpoint
    from prov_memory.gating.report import DistillReport
    from prov_memory.handle.tools import Tools
    from prov_memory.handover.audit_result import Audit
    from prov_memory.ingest.report import IngestReport
    from prov_memory.ingest.turns import Skipped
    from prov_memory.memory import Memory
    from prov_memory.model.answers import Change, Conflict, Event, Lineage, Recall, Rows
    from prov_memory.model.capsule import Capsule, Resumption
    from prov_memory.model.checking import Allowed, CheckReport, Move
    from prov_memory.model.claim import Claim, Receipt
    from prov_memory.model.enums import (
        Action,
        DoubtReason,
        EvidenceType,
        Kind,
        Method,
        Problem,
        ReceiptState,
        Source,
        Status,
        Verb,
        Visibility,
    )
    from prov_memory.model.evidence import (
        Command,
        Commit,
        Directory,
        Document,
        Evidence,
        File,
        Message,
        Symbol,
        ToolOutput,
        Url,
    )
    from prov_memory.model.gate import ALL_SCOPES
    from prov_memory.model.reply import ToolReply
    from prov_memory.model.reports import ErasureReport, LoadReport, Verification
    from prov_memory.model.result import Listing
    from prov_memory.model.values import Doubt, Horizon, Ref
else:
    # Each name is imported when it is first used, so that a command or a hook starts fast. Cheap modules come first.
    _HOMES = (
        *("errors", "model.enums", "model.result", "model.values", "model.evidence", "model.claim", "model.answers"),
        *("model.gate", "memory", "model.capsule", "model.checking", "model.reports", "model.reply", "ingest.report"),
        *("erasure.prune_report", "gating.endpoint", "gating.report", "handover.audit_result", "handle.tools"),
        "async_memory",
    )

    def __getattr__(name):
        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "ALL_SCOPES",
    "Action",
    "Allowed",
    "AsyncMemory",
    "Audit",
    "Capsule",
    "Change",
    "ChatEndpoint",
    "CheckReport",
    "Claim",
    "Command",
    "Commit",
    "Conflict",
    "Directory",
    "DistillReport",
    "Document",
    "Doubt",
    "DoubtReason",
    "ErasureReport",
    "Event",
    "Evidence",
    "EvidenceType",
    "File",
    "Horizon",
    "IngestReport",
    "InvalidInputError",
    "Kind",
    "Lineage",
    "Listing",
    "LoadReport",
    "Memory",
    "Message",
    "Method",
    "MissingExtraError",
    "Move",
    "NotFoundError",
    "Problem",
    "ProvMemoryError",
    "PruneReport",
    "Recall",
    "Receipt",
    "ReceiptState",
    "Ref",
    "Resumption",
    "Rows",
    "Skipped",
    "Source",
    "Status",
    "StoreError",
    "Symbol",
    "ToolOutput",
    "ToolReply",
    "Tools",
    "Url",
    "Verb",
    "Verification",
    "Visibility",
]
