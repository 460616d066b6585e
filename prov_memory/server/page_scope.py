"""The handle behind the review page's lists."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Request

from prov_memory.server.access import Caller, Scoped


def _viewer(request: Request, memory: Scoped) -> Caller:
    if not (memory.grant.all_scopes and "scope" in request.query_params):
        return memory
    return Caller(request.app.state.memory, replace(memory.grant, all_scopes=False, scopes=(memory.scope,), reads=()))


Viewer = Annotated[Caller, Depends(_viewer)]
"""The request's handle. If it reads all scopes and names one, it is narrowed to that one."""
