"""The bridge pages' requests."""

from fastapi import APIRouter

from . import auction, table

router = APIRouter(prefix="/api/bridge")
router.include_router(auction.router)
router.include_router(table.router)
