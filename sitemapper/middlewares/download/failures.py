"""From an exception to a record's reason."""

from collections.abc import Iterator
from copy import copy

from OpenSSL import SSL
from scrapy import exceptions
from scrapy.http import Response
from twisted.internet import error
from twisted.web.client import ResponseNeverReceived

from sitemapper.compat.scrapy import TunnelError
from sitemapper.compat.tls import IncompleteChainError, WrongHostError
from sitemapper.extract.headers import CHALLENGE_HEADERS, announce_a_challenge
from sitemapper.middlewares.download.pages import headers_of, media_type_of
from sitemapper.model.facts import BAD_CERTIFICATE, HTML_TYPES, INCOMPLETE_CHAIN, Facts, is_transient_status
from sitemapper.model.queued_url import Kind, QueuedUrl

_CHALLENGE_HEADERS = frozenset(name.title().encode() for name in CHALLENGE_HEADERS)  # as Scrapy spells them


class NotRequested(exceptions.IgnoreRequest):
    """A middleware has decided the record, and no request is sent."""

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts.detail)
        self.facts = facts


def facts_of_failure(exception: BaseException) -> Facts:
    if isinstance(exception, NotRequested):
        return copy(exception.facts)
    reason, detail = explain(exception)
    return Facts("failed", reason=reason, detail=detail)


def is_transient(response: Response) -> bool:
    if is_transient_status(response.status) or "dataloss" in response.flags:
        return True
    return not _CHALLENGE_HEADERS.isdisjoint(response.headers.keys()) and announce_a_challenge(headers_of(response))


def shows_host_is_up(queued: QueuedUrl, response: Response) -> bool:
    """A front server may go on with 404s, redirects and static files while the application behind it is down."""
    if queued.kind.is_support or not (200 <= response.status < 300 or response.status == 304):
        return False
    return queued.kind != Kind.PAGE or response.status == 304 or media_type_of(response) in HTML_TYPES


def explain(exception: BaseException) -> tuple[str, str]:
    """The reason, and the cause in words."""
    causes = list(_causes(exception))

    def found(*types: type[BaseException]) -> BaseException | None:
        return next((cause for cause in causes if isinstance(cause, types)), None)

    if found(exceptions.DownloadTimeoutError, error.TimeoutError):
        return "timeout", "it timed out"
    if found(IncompleteChainError):
        return "tls", INCOMPLETE_CHAIN
    if found(WrongHostError):
        return "tls", f"{BAD_CERTIFICATE}: it is for another host"
    if tls := found(SSL.Error):
        if "certificate verify failed" in str(tls):
            return "tls", f"{BAD_CERTIFICATE}: self-signed, expired, or from an unknown authority"
        return "tls", "the TLS handshake failed"
    if found(exceptions.CannotResolveHostError, UnicodeError):
        return "dns", "the host name does not resolve"
    if found(TunnelError):
        return "connect", "the proxy could not connect"
    if found(exceptions.DownloadConnectionRefusedError, error.ConnectError, OSError):
        return "connect", "could not connect"
    if found(ResponseNeverReceived):
        return "connect", "the connection closed with no answer"
    return "protocol", f"no valid HTTP response ({type(causes[-1]).__name__})"


def _causes(exception: BaseException) -> Iterator[BaseException]:
    yield exception
    if exception.__cause__:
        yield from _causes(exception.__cause__)
    for failure in getattr(exception, "reasons", ()):  # how Twisted nests errors
        yield from _causes(failure.value)
