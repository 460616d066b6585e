"""Keyed hashes of erased texts, so that the same words do not come back in by the next ingest or load.

The key is the store's own and is never exported, so a hash tells nothing to anybody who lacks the ledger file.
"""

import hmac
import secrets
from collections.abc import Iterable

from prov_memory.model.text import folded
from prov_memory.storage.records import RecordTables


def _hash(key: str, scope: str, text: str) -> bytes:
    return hmac.digest(key.encode(), ascii((scope, folded(text).rstrip(".!"))).encode(), "sha256")


def bar(tables: RecordTables, texts: Iterable[tuple[str, str]]) -> None:
    """Bar texts, each from its scope. The history of checks goes too, since its keys are hashes of locators."""
    key = tables.meta("bar_key") or secrets.token_hex(32)
    tables.set_meta("bar_key", key)
    tables.db.executemany("INSERT OR IGNORE INTO bars VALUES (?)", [(_hash(key, *each),) for each in texts])
    tables.db.execute("DELETE FROM tracks")


def is_barred(tables: RecordTables, scope: str, text: str) -> bool:
    """Whether these words were erased from this scope."""
    key = tables.meta("bar_key")
    return bool(key and tables.db.execute("SELECT 1 FROM bars WHERE hash = ?", (_hash(key, scope, text),)).fetchone())
