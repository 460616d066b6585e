"""MCP over streamable HTTP. Each request is authorised anew, and a session answers only to whoever opened it."""

import hashlib
from contextlib import AbstractAsyncContextManager

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from prov_memory.integrations.mcp import Context, server
from prov_memory.memory import Memory
from prov_memory.server.access import caller
from prov_memory.server.guard import BODY_BYTES

_HANDLE = "prov_memory.caller"


class Endpoint:
    """An ASGI application, which works inside `running`. The server's own guard has checked Host and Origin."""

    def __init__(self) -> None:
        tools = server(_handle_of, abandons=True)
        self._sessions = StreamableHTTPSessionManager(tools, max_request_body_size=BODY_BYTES)

    def running(self) -> AbstractAsyncContextManager[None]:
        """For the application's lifespan."""
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        memory = await run_in_threadpool(caller, request, request.query_params.get("scope"))
        credential = hashlib.sha256(request.headers.get("authorization", "").encode()).hexdigest()
        user = AuthenticatedUser(AccessToken(token="", client_id=credential, scopes=[]))
        await self._sessions.handle_request({**scope, "user": user, _HANDLE: memory}, receive, send)


def _handle_of(context: Context) -> Memory:
    assert context.request is not None  # every message came in one
    memory: Memory = context.request.scope[_HANDLE]
    return memory
