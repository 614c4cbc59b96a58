"""The FastAPI application, and the server that runs it."""

import importlib
import json
import pkgutil
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from ..errors import RunError, UserError
from ..workflows.library import NoSuchReview
from . import routes
from .files import NotFound
from .guard import Guard
from .services import Services

ADDRESS = "127.0.0.1"


class _AsciiResponse(JSONResponse):
    """Folder names and the users' own text need not be valid Unicode, which UTF-8 would refuse."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def _error(message: str, status: int) -> JSONResponse:
    return _AsciiResponse({"error": message}, status)


def create_app(services: Services) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        services.workers.close()

    # FastAPI's own documentation pages load scripts from another site.
    app = FastAPI(openapi_url=None, lifespan=lifespan, default_response_class=_AsciiResponse)
    app.state.services = services
    app.add_middleware(Guard)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for module in pkgutil.iter_modules(routes.__path__):
        app.include_router(importlib.import_module(f".{module.name}", routes.__name__).router)

    @app.exception_handler(UserError)
    def wrong_input(request: Request, error: UserError) -> JSONResponse:
        return _error(str(error), 404 if isinstance(error, NotFound | NoSuchReview) else 400)

    @app.exception_handler(RunError)
    def failure(request: Request, error: RunError) -> JSONResponse:
        return _error(str(error), 500)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return _error(f"{'.'.join(map(str, first['loc']))}: {first['msg'].lower()}", 400)

    return app


def run_server(services: Services, port: int) -> None:
    """Print the address, and serve until interrupted. Port 0 takes a free one."""
    try:
        listener = socket.create_server((ADDRESS, port))
    except OSError as error:
        raise UserError(f"port={port}: {error.strerror}; port=0 takes a free one") from None
    print(f"Plyground is at http://{ADDRESS}:{listener.getsockname()[1]}/", flush=True)
    config = uvicorn.Config(create_app(services), log_level="warning", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])
