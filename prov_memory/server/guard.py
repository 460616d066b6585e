"""What every request passes first: its Host, its Origin and its size. Every reply gets the security headers."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from prov_memory.server.replies import refusal

BODY_BYTES = 16 * 2**20

_TOO_LARGE = f"the request has more than {BODY_BYTES // 2**20} MiB; split it into several"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
"""A route that sets one of them keeps its own."""
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
_NOT_BY_LINK = ("/api/", "/sparql", "/mcp")


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def is_local(request: Request) -> bool:
    """Whether a request comes from this machine, and not through a proxy that says so."""
    forwarded = any(name in request.headers for name in _FORWARDED)
    return request.client is not None and is_loopback(request.client.host) and not forwarded


def host_name(authority: str) -> str:
    """The host of `name[:port]` or of a URL; empty if there is none."""
    try:
        return urlsplit(authority if "://" in authority else f"//{authority}").hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    """Keeps other web pages from using the server through the user's browser. `hosts` are its public names."""

    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size = 0

        async def bounded() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, bounded, secured)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        authority = headers.get("host", "").lower()
        host = host_name(authority)
        if not (host == "localhost" or _address(host) or host in self._hosts):  # against DNS rebinding
            return refusal(421, "this server does not go by that name; start it with --public-host NAME")
        own = {f"http://{authority}", f"https://{authority}", *(f"https://{name}" for name in self._hosts)}
        followed_link = (
            scope["method"] == "GET"
            and headers.get("sec-fetch-dest") == "document"
            and not scope["path"].startswith(_NOT_BY_LINK)
        )
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not followed_link
        if from_elsewhere or any(origin.lower() not in own for origin in headers.getlist("origin")):
            return refusal(403, "a page from another origin may not use this server")
        length = headers.get("content-length", "")
        return refusal(413, _TOO_LARGE) if length.isdecimal() and int(length) > BODY_BYTES else None
