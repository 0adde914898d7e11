"""Taking over a tab's network, through the DevTools protocol.

Playwright's own routing turns the browser's cache off, so that each page would load and compile its scripts anew. It
also routes only the first request of a redirect chain.
"""

from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from typing import Any, NamedTuple
from urllib.parse import unquote

from playwright.async_api import CDPSession, Error
from scrapy.http import Response

from sitemapper.extract.headers import media_type

_NOT_PASSED_ON = frozenset({"content-encoding", "content-length", "transfer-encoding", "refresh", "link"})


@dataclass(eq=False)
class BrowserRequest:
    url: str
    method: str
    headers: dict[str, str]
    body: bytes
    type: str  # such as document, frame, script or xhr


class BrowserResponse(NamedTuple):
    status: int
    headers: dict[str, str]  # lines are the values of a repeated header
    body: bytes = b""
    redirected_to: str | None = None

    @classmethod
    def of(cls, response: Response) -> "BrowserResponse":
        headers = {}
        for raw_name, values in response.headers.items():
            if (name := raw_name.decode().lower()) not in _NOT_PASSED_ON:
                headers[name] = (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        return cls(response.status, headers, response.body)

    @property
    def media_type(self) -> str | None:
        return media_type(self.headers.get("content-type", ""))


class Interceptor:
    """`respond` returns None for a request that is to fail."""

    def __init__(
        self, devtools: CDPSession, respond: Callable[[BrowserRequest], Awaitable[BrowserResponse | None]]
    ) -> None:
        self._devtools, self._respond = devtools, respond
        self._after_redirect: dict[str, BrowserResponse] = {}

    async def start(self) -> None:
        self._main_frame = (await self._devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._on_request)
        await self._devtools.send("Fetch.enable")

    async def _on_request(self, event: dict[str, Any]) -> None:
        request, key = self._request_of(event), event["requestId"]
        with suppress(Error):  # the page has gone
            if method := request.headers.get("access-control-request-method"):
                allowed = {"methods": method, "headers": request.headers.get("access-control-request-headers", "*")}
                preflight = {f"access-control-allow-{name}": value for name, value in allowed.items()}
                await self._fulfill(key, request, BrowserResponse(204, preflight))
            elif request.type == "script" and (response := self._after_redirect.pop(unquote(request.url), None)):
                await self._fulfill(key, request, response)
            elif not (response := await self._respond(request)):
                # The one error that leaves a page in place.
                await self._devtools.send("Fetch.failRequest", {"requestId": key, "errorReason": "Aborted"})
            elif response.redirected_to and request.type == "script":
                # A module resolves its imports against its last URL, which Chromium escapes in its own way.
                self._after_redirect[unquote(response.redirected_to.partition("#")[0])] = response
                await self._fulfill(key, request, BrowserResponse(307, {"location": response.redirected_to}))
            else:
                await self._fulfill(key, request, response)

    def _request_of(self, event: dict[str, Any]) -> BrowserRequest:
        request, kind = event["request"], event["resourceType"].lower()
        if kind == "document" and event["frameId"] != self._main_frame:
            kind = "frame"
        headers = {name.lower(): value for name, value in request["headers"].items()}
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        return BrowserRequest(request["url"], request["method"], headers, body, "xhr" if kind == "fetch" else kind)

    async def _fulfill(self, key: str, request: BrowserRequest, response: BrowserResponse) -> None:
        # A folder or a preview is served from another origin than its API expects.
        origin = request.headers.get("origin", "*")
        headers = response.headers | {"access-control-allow-origin": origin, "access-control-allow-credentials": "true"}
        lines = [{"name": name, "value": line} for name, value in headers.items() for line in value.split("\n")]
        phrase = responses.get(response.status, "Unknown")
        reply = {"responseCode": response.status, "responsePhrase": phrase, "responseHeaders": lines}
        reply |= {"requestId": key, "body": b64encode(response.body).decode()}
        await self._devtools.send("Fetch.fulfillRequest", reply)
