"""Claims in a JSON or JSONL file, as the dicts that `remember_many` takes."""

from collections.abc import Iterator
from dataclasses import MISSING, fields
from typing import Any

from prov_memory.cli.inputs import Content
from prov_memory.errors import InvalidInputError
from prov_memory.ingest.json_records import json_records
from prov_memory.ingest.values import is_list, required_fields
from prov_memory.model import evidence
from prov_memory.model.decoding import reading_errors, text_stream
from prov_memory.model.draft import known_keys
from prov_memory.model.enums import EvidenceType, member
from prov_memory.model.values import Doubt, Horizon, Ref


def read_claims(content: Content) -> list[dict[str, Any]]:
    """The file's claims, with objects in place of their JSON. Errors count items as `remember_many` does."""
    claims = []
    with reading_errors(content.name):
        for number, item in enumerate(_items(content), 1):
            try:
                claims.append(_claim(item))
            except InvalidInputError as error:
                raise InvalidInputError(f"item {number}: {error}") from None
    return claims


def _items(content: Content) -> Iterator[object]:
    for _, record in json_records(text_stream(content), content.name):
        yield from record if is_list(record) else [record]


def _claim(item: object) -> dict[str, Any]:
    claim = dict(required_fields(item, "the claim"))
    if (cited := claim.get("evidence")) is not None:
        claim["evidence"] = [_evidence(each) for each in _listed(cited)]
    if (doubts := claim.get("doubts")) is not None:
        claim["doubts"] = [_built(Doubt, each, "a doubt") for each in _listed(doubts)]
    claim["horizon"] = _built(Horizon, claim.get("horizon"), "a horizon")
    claim["value"] = _built(Ref, claim.get("value"), "a value that is a thing")
    return claim


def _listed(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def _evidence(given: object) -> object:
    keywords = dict(required_fields(given, "a piece of evidence"))
    kind = member(EvidenceType, keywords.pop("type", None), "evidence type")
    return _built(getattr(evidence, kind.title().replace("_", "")), keywords, f"{kind} evidence")


def _built(cls: Any, given: object, what: str) -> object:
    """An object of `cls` from a JSON object. Anything else is left for the library to judge."""
    if not isinstance(given, dict):
        return given
    known_keys(given, [field.name for field in fields(cls)], f"a field of {what}")
    if missing := [field.name for field in fields(cls) if field.default is MISSING and field.name not in given]:
        raise InvalidInputError(f"{what} needs {' and '.join(missing)}")
    return cls(**given)
