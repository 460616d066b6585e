"""LangChain's messages, put in the shape of OpenAI's."""

from prov_memory.ingest.values import Fields, fields_of

_ROLES = {"human": "user", "ai": "assistant", "tool": "tool", "function": "function", "system": "system"}


def as_chat(record: Fields) -> Fields:
    """A message, its `model_dump()` or an item of `messages_to_dict`, with a role. Any other record stays as it is."""
    message = fields_of(record.get("data")) or record
    extras, kind = fields_of(message.get("additional_kwargs")), message.get("type")
    role = _ROLES.get(kind.lower().removesuffix("messagechunk")) if isinstance(kind, str) else None
    if extras is None or role is None:
        return record
    if role == "user" and extras.get("lc_source"):  # middleware puts a model's summary in a HumanMessage
        role = "assistant"
    return {**message, "role": role}
