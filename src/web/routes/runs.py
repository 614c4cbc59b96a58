"""The ledger, and each run's figures and report."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from ..files import NotFound
from ..run_folders import RunFolders
from ..services import Shared

router = APIRouter(prefix="/api/runs")
# A report is a file that anyone may have written, so it gets no scripts and an origin of its own.
_REPORT_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


@router.get("")
def list_runs(shared: Shared) -> dict[str, Any]:
    rows, problems = RunFolders(shared.runs).table()
    return {"folder": str(shared.runs), "runs": rows, "problems": problems}


@router.get("/{key}")
def read(shared: Shared, key: str) -> dict[str, Any]:
    folders = RunFolders(shared.runs)
    return folders.details(folders.find(key))


@router.get("/{key}/report")
def report(shared: Shared, key: str) -> Response:
    folders = RunFolders(shared.runs)
    if (path := folders.file(folders.find(key), "report.html")) is None:
        raise NotFound("this run has no report")
    return FileResponse(path, headers={"Content-Security-Policy": _REPORT_POLICY})
