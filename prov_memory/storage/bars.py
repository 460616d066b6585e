"""Keyed hashes of erased texts, so that the same words do not come back in by the next ingest or load.

The key is the store's own and is never exported, so a hash tells nothing to anybody who lacks the ledger file.
"""

import hmac
import secrets
from collections.abc import Iterable

from prov_memory.model.names import name_key
from prov_memory.model.records import Statement
from prov_memory.model.text import bare_words
from prov_memory.storage.records import RecordTables

_COMMON = 12  # anybody may say "Yes." or "Thank you!", so a text this short is barred only for whoever said it


def _hashes(key: str, scope: str, said: Statement | str) -> list[bytes]:
    claim = said if isinstance(said, Statement) else None
    words = bare_words(said if isinstance(said, str) else said.text)
    common = len(words) <= _COMMON and words.isascii() and not any(each.isdigit() or each == "@" for each in words)
    marks: list[tuple[str, ...]] = [] if common else [("text", words)]
    marks += [("said by", name_key(claim.by), words)] if claim and common else []
    marks += [("turn", claim.message)] if claim and claim.message else []
    return [hmac.digest(key.encode(), ascii((scope, *mark)).encode(), "sha256") for mark in marks]


def bar(tables: RecordTables, erased: Iterable[tuple[str, Statement | str]]) -> None:
    """Bar claims and texts, each from its scope. The history of checks goes too: its keys are hashes of locators."""
    key = tables.meta("bar_key") or secrets.token_hex(32)
    tables.set_meta("bar_key", key)
    hashes = [(each,) for scope, said in erased for each in _hashes(key, scope, said)]
    tables.db.executemany("INSERT OR IGNORE INTO bars VALUES (?)", hashes)
    tables.db.execute("DELETE FROM tracks")


def is_barred(tables: RecordTables, scope: str, said: Statement | str) -> bool:
    """Whether these words were erased from this scope."""
    key, query = tables.meta("bar_key"), "SELECT 1 FROM bars WHERE hash = ?"
    return bool(key) and any(tables.db.execute(query, (each,)).fetchone() for each in _hashes(key, scope, said))
