"""The review page."""

from fastapi import APIRouter

router = APIRouter()
