"""From an exception to a record's reason."""

from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from service_identity import VerificationError
from service_identity.exceptions import CertificateError
from twisted.internet import error
from twisted.web.client import ResponseNeverReceived

from sitemapper.items import BAD_CERTIFICATE


class NotRequested(exceptions.IgnoreRequest):
    """A middleware has decided the record, and no request is sent."""

    def __init__(self, outcome: str, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.outcome, self.reason, self.detail = outcome, reason, detail


def explain(exception: BaseException) -> tuple[str, str]:
    """The reason, and the cause in words."""
    causes = list(_causes(exception))

    def found(*types: type[BaseException]) -> BaseException | None:
        return next((cause for cause in causes if isinstance(cause, types)), None)

    if found(exceptions.DownloadTimeoutError, error.TimeoutError):
        return "timeout", "it timed out"
    if found(VerificationError, CertificateError):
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
