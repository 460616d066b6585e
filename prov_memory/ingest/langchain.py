"""LangChain's messages, put in the shape of OpenAI's."""

from prov_memory.ingest.values import Fields, fields_of

_ROLES = {"human": "user", "ai": "assistant", "tool": "tool", "function": "function", "system": "system"}


def as_chat(record: Fields) -> Fields:
    """A message, also from `model_dump`, `messages_to_dict` or `dumpd`, with a role. Other records stay as they are."""
    dumped = fields_of(record.get("kwargs")) if "lc" in record else None
    message = dumped or fields_of(record.get("data")) or record
    extras, kind = fields_of(message.get("additional_kwargs", {} if dumped else None)), message.get("type")
    if extras is None or not isinstance(kind, str):
        return record
    role = _ROLES.get(kind.lower().removesuffix("messagechunk"), message.get("role"))
    if role == "user" and extras.get("lc_source"):  # middleware puts a model's summary in a HumanMessage
        role = "assistant"
    return {**message, "role": role, "refusal": extras.get("refusal")} if role else record
