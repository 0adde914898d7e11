"""Sharing cookies, since the hops of one consent or login bounce may go to different workers."""

import json
from base64 import urlsafe_b64encode
from functools import cached_property
from hashlib import scrypt

from cryptography.fernet import Fernet, InvalidToken
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from sitemapper.parts import Parts


class SharedCookies:
    """A session cookie is as good as the login that earned it, so it is sealed with that login."""

    def __init__(self, crawler: Crawler, job_id: str) -> None:
        self._crawler, self._job_id = crawler, job_id
        self._unsent: list[tuple[str, list[str]]] = []
        crawler.signals.connect(self.notice, signals.response_downloaded)

    def notice(self, response: Response) -> None:
        if lines := response.headers.getlist(b"Set-Cookie"):
            self._unsent.append((response.url, [line.decode("latin-1") for line in lines]))

    def take_unsent(self) -> str:
        unsent, self._unsent = self._unsent, []
        return self._seal.encrypt(json.dumps(unsent).encode()).decode() if unsent else ""

    def apply(self, sealed: bytes) -> None:
        middleware = self._crawler.get_downloader_middleware(CookiesMiddleware)
        try:
            received = json.loads(self._seal.decrypt(sealed))
        except InvalidToken:
            return  # from a worker with another login
        for url, lines in received if middleware else ():
            response = Response(url, headers={"Set-Cookie": [line.encode("latin-1") for line in lines]})
            middleware.process_response(Request(url, meta={"verbatim_url": True}), response)  # type: ignore[union-attr]

    @cached_property
    def _seal(self) -> Fernet:
        options = Parts.of(self._crawler).options
        secret = repr((options.start.login, options.header)).encode()
        return Fernet(urlsafe_b64encode(scrypt(secret, salt=self._job_id.encode(), n=2**14, r=8, p=1, dklen=32)))
