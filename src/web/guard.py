"""Keeps other sites and oversized requests away from the app."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES, MAX_MATCH_BYTES = 2 * 2**20, 16 * 2**20
_LOCAL_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class Guard:
    """ASGI middleware. The check of `Host` stops a site that points its own name at 127.0.0.1."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> JSONResponse | None:
    headers = Headers(scope=scope)
    limit = MAX_MATCH_BYTES if scope["path"] == "/api/reviews/of-file" else MAX_BODY_BYTES
    host = headers.get("host", "")
    if host.partition(":")[0] not in _LOCAL_NAMES:
        return JSONResponse({"error": "this server answers only as 127.0.0.1 or localhost"}, 400)
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return JSONResponse({"error": "this server answers only its own pages"}, 403)
    if "transfer-encoding" in headers:
        return JSONResponse({"error": "a request must state its Content-Length"}, 411)
    if int(headers.get("content-length", 0)) > limit:
        return JSONResponse({"error": f"larger than the limit of {limit >> 20} MiB"}, 413)
    return None
