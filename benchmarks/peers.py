"""The systems that `speed.py` runs beside prov-memory, each as a function to write a note and one to search."""

import os
import sqlite3
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

DIMENSIONS = 384


class Peer(NamedTuple):
    write: Callable[[str], Any]
    search: Callable[[str], Any]


class Mem0Embedder:
    """Random vectors, which cost nothing and leave a search its whole work; or, once `model` is set, that model's."""

    def __init__(self) -> None:
        self.model: Callable[[list[str]], Any] | None = None
        vectors = np.random.default_rng(1).normal(0.1, 1, (1_000, DIMENSIONS))
        self._vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).tolist()

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.model([text])[0].tolist() if self.model else self._vectors[hash(text) % len(self._vectors)]


def mem0(folder: Path, embedder: Mem0Embedder, stack: ExitStack) -> Peer:
    """mem0 with `infer=False` on embedded Qdrant, with no telemetry and no language model."""
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder)}
    from mem0 import Memory

    vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS, "on_disk": True}
    config = {
        "vector_store": {"provider": "qdrant", "config": vectors},
        "llm": {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}},
        "history_db_path": str(folder / "history.db"),
    }
    with patch("mem0.utils.factory.EmbedderFactory.create", return_value=embedder):
        memory = Memory.from_config(config)
    stack.callback(memory.vector_store.client.close)
    return Peer(
        lambda text: memory.add(text, user_id="user", infer=False),
        lambda query: memory.search(query, top_k=10, filters={"user_id": "user"}, threshold=0),
    )


def langgraph(folder: Path, stack: ExitStack) -> Peer:
    """LangGraph's SQLite store. Without an embedding model it ignores the query, and lists the latest items."""
    from langgraph.store.sqlite import SqliteStore

    store = stack.enter_context(SqliteStore.from_conn_string(str(folder / "langgraph.sqlite")))
    store.setup()
    return Peer(
        lambda text: store.put(("user",), str(uuid.uuid4()), {"text": text}),
        lambda query: store.search(("user",), query=query, limit=10),
    )


def floor(folder: Path, notes: list[str], stack: ExitStack) -> Peer:
    """A bare synced SQLite insert, and a bare FTS5 query for any of the words."""
    db = stack.enter_context(closing(sqlite3.connect(folder / "floor.sqlite", isolation_level=None)))
    db.executescript(
        """PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE notes (text);
        CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = porter); BEGIN"""
    )
    db.executemany("INSERT INTO search VALUES (?)", zip(notes))
    db.execute("COMMIT")

    def search(query: str) -> Any:
        words = " OR ".join(f'"{word}"' for word in query.replace('"', " ").split())
        return db.execute("SELECT text FROM search(?) ORDER BY rank LIMIT 10", (words,)).fetchall()

    return Peer(lambda text: db.execute("INSERT INTO notes VALUES (?)", (text,)), search)
