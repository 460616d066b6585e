"""Media types: what a request sends, and which of ours it would rather have."""

from collections.abc import Mapping
from contextlib import suppress

from fastapi import HTTPException, Request, Response

DATASET_FORMATS = {"trig": "application/trig", "nquads": "application/n-quads", "jsonld": "application/ld+json"}
EXPORT_FORMATS = DATASET_FORMATS | {"provjson": "application/json", "provn": "text/provenance-notation"}

_OLDER_NAMES = {
    "application/sparql-results+json": ("application/json",),
    "application/sparql-results+xml": ("application/xml",),
    "application/ld+json": ("application/json",),
    "application/rdf+xml": ("application/xml",),
    "application/n-triples": ("text/plain",),
    "text/turtle": ("application/turtle", "application/x-turtle", "text/n3"),
    "application/trig": ("application/x-trig",),
}


def content_type(request: Request) -> str:
    """The media type of a request's body, without its parameters."""
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def negotiated(request: Request, offered: Mapping[str, str]) -> str:
    """The name of the offered format that `Accept` ranks highest, and among equals the first. Else 406."""
    wanted = dict(map(_weighed, (",".join(request.headers.getlist("accept")).strip() or "*/*").split(",")))

    def rank(name: str) -> tuple[float, int]:
        media = offered[name]
        ranges = (media, *_OLDER_NAMES.get(media, ()), media.partition("/")[0] + "/*", "*/*")
        return next(((wanted[each], -("*" in each)) for each in ranges if each in wanted), (0, 0))

    best = max(offered, key=rank)
    if not rank(best)[0] > 0:
        raise HTTPException(406, f"Accept allows no format that fits; use one of: {', '.join(offered.values())}")
    return best


def document(content: bytes, media_type: str, status: int = 200) -> Response:
    """A reply whose format was negotiated."""
    return Response(content, status, {"Vary": "Accept"}, media_type)


def _weighed(media_range: str) -> tuple[str, float]:
    media, *parameters = (part.strip() for part in media_range.lower().split(";"))
    for parameter in parameters:
        with suppress(ValueError):
            if parameter.startswith("q="):
                return media, float(parameter[2:])
    return media, 1.0
