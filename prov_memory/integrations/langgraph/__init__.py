"""A LangGraph store whose items carry their class."""

from prov_memory.extras import needing

with needing("langgraph", "the LangGraph store"):
    import langgraph.store.base  # noqa: F401

from prov_memory.integrations.langgraph.item import ProvItem
from prov_memory.integrations.langgraph.store import ProvMemoryStore

__all__ = ["ProvItem", "ProvMemoryStore"]
