"""Telling the browser that a script was redirected, since a module resolves its imports against its last URL.

Playwright routes only the first request of a chain, and leaves the next to a network that this browser does not
have. So that one is answered through the DevTools protocol.
"""

import re
from base64 import b64encode
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from playwright.async_api import CDPSession, Error, Route

from sitemapper.middlewares.render.subresources import BrowserResponse

# A request is seen only if interception was on when it began.
_NO_URL = "none:"
# Chromium escapes more characters in a URL than the standard does, and which ones changes between its versions.
_MAY_BE_ESCAPED = re.compile(r"[^A-Za-z0-9/:.=&_-]+")


class ScriptRedirects:
    def __init__(self, devtools: CDPSession) -> None:
        self._devtools = devtools
        self._answers: dict[str, BrowserResponse] = {}
        self._patterns: set[str] = set()
        devtools.on("Fetch.requestPaused", self._answer)

    async def start(self) -> None:
        await self._intercept()

    async def follow(self, route: Route, target: str, answer: BrowserResponse) -> None:
        url = target.partition("#")[0]
        self._answers[unquote(url)] = answer
        self._patterns.add(_MAY_BE_ESCAPED.sub("*", url))
        await self._intercept()
        await route.fulfill(status=307, headers={"location": target})

    async def forget(self) -> None:
        if self._answers:
            self._answers, self._patterns = {}, set()
            await self._intercept()

    async def _intercept(self) -> None:
        patterns = [{"urlPattern": pattern} for pattern in self._patterns or [_NO_URL]]
        await self._devtools.send("Fetch.enable", {"patterns": patterns})

    async def _answer(self, paused: dict[str, Any]) -> None:
        reply, request = {"requestId": paused["requestId"]}, paused["request"]
        with suppress(Error):  # the page has gone
            if not (answer := self._answers.get(unquote(request["url"]))):
                await self._devtools.send("Fetch.continueRequest", reply)
                return
            # As Playwright does for the requests that it routes.
            allowed = {
                "access-control-allow-origin": request["headers"].get("Origin", "*"),
                "access-control-allow-credentials": "true",
            }
            headers = [{"name": name, "value": value} for name, value in (answer.headers | allowed).items()]
            reply |= {
                "responseCode": answer.status,
                "responseHeaders": headers,
                "body": b64encode(answer.body).decode(),
            }
            await self._devtools.send("Fetch.fulfillRequest", reply)
