"""Only the app's owner gets in, and nothing that it serves can load from elsewhere."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 50_000_000
MAX_BODY_BYTES = 1_000_000

# With any port, since a tunnel may change it. Another name that leads here is a DNS rebinding.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_NEEDS_NO_TOKEN = re.compile(r"/|/page/[\w.-]+|/reports/[\w-]+")  # the app's own files, and a report by its ticket
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
# The sandbox gives the report an origin of its own, so it can read neither the app's storage nor its page.
REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals allow-popups allow-popups-to-escape-sandbox; "
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def is_token(given: str | None, token: str) -> bool:
    return compare_digest((given or "").encode(errors="replace"), token.encode())


class Guard:
    """The token is never a cookie, since a browser sends those to every port of 127.0.0.1."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif refusal := self._refusal(scope["path"], Headers(scope=scope)):
            await refusal(scope, receive, send_with_headers)
        else:
            limit = MAX_UPLOAD_BYTES if scope["path"] == "/api/lists" else MAX_BODY_BYTES
            await self._app(scope, _limited(receive, Headers(scope=scope), limit), send_with_headers)

    def _refusal(self, path: str, headers: Headers) -> JSONResponse | None:
        host = headers.get("host", "").lower()
        if not _OWN_HOST.fullmatch(host):
            return JSONResponse({"detail": "Host: expected 127.0.0.1 or localhost"}, 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return JSONResponse({"detail": "Origin: only the app's own page may ask"}, 403)
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if _NEEDS_NO_TOKEN.fullmatch(path) or (scheme.lower() == "bearer" and is_token(given, self._token)):
            return None
        words = "The token is wrong or missing. Open the address that `sitemapper serve` printed."
        return JSONResponse({"detail": words}, 401, {"www-authenticate": "Bearer"})


def _limited(receive: Receive, headers: Headers, limit: int) -> Receive:
    declared, received = int(headers.get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal received
        if declared <= limit:
            message = await receive()
            if (received := received + len(message.get("body", b""))) <= limit:
                return message
        raise HTTPException(413, f"That is too large: the limit is {limit // 1_000_000} MB.")

    return receive_within_limit
