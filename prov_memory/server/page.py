"""The review page. It writes through the JSON API, and reads through `/page/`, which is no public interface."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from prov_memory.server import page_claims, page_inbox, page_reports

router = APIRouter(include_in_schema=False)
for _views in (page_claims, page_inbox, page_reports):
    router.include_router(_views.router, prefix="/page")


@router.get("/")
def index() -> FileResponse:
    """The page itself. It holds nothing of the store, so it needs no token."""
    return FileResponse(Path(__file__).parent / "static" / "index.html")
