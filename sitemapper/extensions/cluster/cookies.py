"""Sharing cookies, since the hops of one consent or login bounce may go to different workers."""

from base64 import urlsafe_b64encode
from functools import cached_property
from hashlib import scrypt

import msgspec
from cryptography.fernet import Fernet, InvalidToken
from scrapy import signals
from scrapy.crawler import Crawler

from sitemapper.frontier.context import CrawlContext
from sitemapper.middlewares.cookies import CookieChange, OfflineCookiesMiddleware


class SharedCookies:
    """A session cookie is as good as the login that set it, so it is encrypted with that login."""

    def __init__(self, crawler: Crawler, job_id: str) -> None:
        self._crawler, self._job_id, self._options = crawler, job_id, CrawlContext.of(crawler).options
        self._unsent: list[CookieChange] = []
        self._middleware: OfflineCookiesMiddleware | None = None
        crawler.signals.connect(self.spider_opened, signals.spider_opened)

    def spider_opened(self) -> None:
        self._middleware = self._crawler.get_downloader_middleware(OfflineCookiesMiddleware)
        if self._middleware:
            self._middleware.on_change = self._unsent.append

    def take_unsent(self) -> str:
        unsent = self._unsent.copy()
        self._unsent.clear()
        return self._cipher.encrypt(msgspec.json.encode(unsent)).decode() if unsent else ""

    def apply(self, encrypted: bytes) -> None:
        if not self._middleware:
            return
        try:
            received = self._cipher.decrypt(encrypted)
        except InvalidToken:
            return  # from a worker with another login
        for change in msgspec.json.decode(received, type=list[CookieChange]):
            self._middleware.apply(change)

    @cached_property
    def _cipher(self) -> Fernet:
        options = self._options
        saved = options.cookie_file.read_bytes() if options.cookie_file else None
        secret = repr((options.start.login, options.header, sorted(options.login_values().items()), saved)).encode()
        return Fernet(urlsafe_b64encode(scrypt(secret, salt=self._job_id.encode(), n=2**14, r=8, p=1, dklen=32)))
