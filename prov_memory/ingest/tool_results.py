"""The text of a tool's result, whatever shape it came in."""

import json
from collections.abc import Iterator

from prov_memory.errors import InvalidInputError
from prov_memory.ingest.values import Fields, fields_of, is_list

TEXTS = ("text", "input_text", "output_text")

MEDIA = {
    "image": "image",
    "image_url": "image",
    "input_image": "image",
    "input_audio": "audio",
    "audio": "audio",
    "document": "document",
    "file": "document",
    "input_file": "document",
    "container_upload": "document",
}
"""Block types that hold no text to capture, with the reason that is reported."""
_PAYLOADS = ("source", "data", "base64")


def client_result(content: object) -> tuple[str, list[str]]:
    """The text of a result that the caller's own tool gave, and the reasons for the blocks left out of it.

    Text blocks are joined by line ends. Data that the caller did not turn into a string is written as JSON.
    """
    if content is None or isinstance(content, str):
        return content or "", []
    items = list(content) if is_list(content) else [content]
    blocks = [fields_of(item) or {} for item in items]
    if items and not any(_is_block(block) for block in blocks):
        return as_json(items if is_list(content) else content), []
    texts, left_out = [], []
    for item, block in zip(items, blocks, strict=True):
        if not _is_block(block):
            texts.append(item if isinstance(item, str) else as_json(item))
        elif block["type"] in TEXTS:
            texts.append(str(block["text"]))
        elif block["type"] == "search_result":
            texts.append(server_result(block))
        else:
            left_out.append(MEDIA[str(block["type"])])
    return "\n".join(texts), left_out


def server_result(content: object) -> str:
    """A result that the API's own tool gave, as `field: value` lines without its encrypted and binary parts."""
    return "\n".join(_lines("", content))


def _is_block(fields: Fields) -> bool:
    """Whether this is a content block, and not a tool's own record that happens to have a `type`."""
    kind = fields.get("type")
    if kind in TEXTS:
        return isinstance(fields.get("text"), str)
    known = isinstance(kind, str) and (kind in MEDIA or kind == "search_result")
    return known and (kind in ("input_image", "input_file") or any(key in fields for key in (kind, *_PAYLOADS)))


def _lines(label: str, value: object) -> Iterator[str]:
    if (fields := fields_of(value)) is not None:
        if fields.get("type") != "base64":
            for key, item in fields.items():
                if key not in ("type", "citations", "cache_control") and not str(key).startswith("encrypted_"):
                    yield from _lines(f"{key}: ", item)
    elif is_list(value):
        for item in value:
            yield from _lines(label, item)
    elif value is not None and value != "":
        yield f"{label}{value}"


def as_json(data: object) -> str:
    """Data as JSON, in which an object that JSON has no form for is a string."""
    try:
        return json.dumps(data, ensure_ascii=False, default=_model_or_string)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"the tool's result cannot be written as JSON ({error}); make it a string") from None


def _model_or_string(value: object) -> object:
    return fields_of(value) if hasattr(value, "model_dump") else str(value)
