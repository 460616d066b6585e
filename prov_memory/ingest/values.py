"""Parsed JSON and SDK objects, read the same way."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, TypeGuard

from prov_memory.errors import InvalidInputError

Fields = Mapping[str, object]

_KINDS = {
    type(None): "null",
    bool: "true or false",
    int | float: "a number",
    str: "a string",
    bytes | bytearray: "bytes",
    date: "a time",
}


def fields_of(given: object) -> Fields | None:
    """The fields of a mapping, a pydantic model or an object with attributes. None for a list or a plain value."""
    if isinstance(given, Mapping):
        return given
    if isinstance(given, type) or _plain_kind(given):
        return None
    if callable(dump := getattr(given, "model_dump", None)):
        return dumped if isinstance(dumped := dump(), Mapping) else None
    if isinstance(given, Iterable) and not hasattr(given, "_fields"):  # a named tuple is a record
        return None
    attributes = ((name, getattr(given, name, None)) for name in dir(given) if not name.startswith("_"))
    return {name: value for name, value in attributes if not callable(value)}


def is_list(given: object) -> TypeGuard[Iterable[Any]]:
    """Whether `given` is a series of items."""
    if isinstance(given, list | Iterator):
        return True
    return isinstance(given, Iterable) and not _plain_kind(given) and fields_of(given) is None


def required_fields(given: object, what: str) -> Fields:
    """Like `fields_of`, but anything else is refused."""
    fields = fields_of(given)
    if fields is None:
        raise wrong_type(what, given, "an object")
    return fields


def string(fields: Fields, key: str) -> str:
    """The string under `key`, or "" if there is none."""
    value = fields.get(key)
    if value is not None and not isinstance(value, str):
        raise wrong_type(f'"{key}"', value, "a string")
    return value or ""


def identifier(fields: Fields, key: str) -> str | None:
    """The id or name under `key`, which may be a whole number. None if it is missing or blank."""
    value = fields.get(key)
    return str(value) if type(value) is int else string(fields, key).strip() or None


def keyword(fields: Fields, key: str) -> str:
    """The role or type under `key`, in the form in which it is compared."""
    return string(fields, key).strip().lower()


def wrong_type(what: str, given: object, wanted: str) -> InvalidInputError:
    """The error for a value of the wrong JSON type."""
    found = _plain_kind(given) or ("a list" if is_list(given) else "an object")
    return InvalidInputError(f"{what} is {found}; make it {wanted}")


def _plain_kind(given: object) -> str | None:
    return next((kind for types, kind in _KINDS.items() if isinstance(given, types)), None)
