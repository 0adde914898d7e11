"""Verifying certificates as a browser does, for one download handler.

Scrapy has no setting for trust roots, and its setting for a context factory is deprecated.
"""

import weakref
from contextlib import suppress
from functools import cached_property

import certifi
from cryptography import x509
from OpenSSL import SSL, crypto
from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer  # type: ignore[import-untyped]

_NO_ISSUER = 20  # OpenSSL's X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY


class WrongHostError(Exception):
    """The certificate is for another host."""


class IncompleteChainError(Exception):
    """The server left out an intermediate certificate, which a browser would fetch."""


def verify_as_browsers_do(handler: HTTP11DownloadHandler) -> None:
    """A project's own context factory stays."""
    if type(stock := handler._contextFactory) is _ScrapyClientContextFactory:
        handler._contextFactory = _Policy(stock)  # type: ignore[assignment]


@implementer(IPolicyForHTTPS)
class _Policy:
    def __init__(self, stock: _ScrapyClientContextFactory) -> None:
        self._stock = stock

    @cached_property
    def _context(self) -> SSL.Context:
        context = self._stock._get_cert_options().getContext()  # with the settings' ciphers and versions
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())
        return context

    def creatorForNetloc(self, hostname: bytes, port: int) -> "_Connector":
        return _Connector(self._context, hostname.decode("ascii"))


@implementer(IOpenSSLClientConnectionCreator)
class _Connector:
    def __init__(self, context: SSL.Context, host: str) -> None:
        self._context, self._host = context, host

    def clientConnectionForTLS(self, tlsProtocol: TLSMemoryBIOProtocol) -> SSL.Connection:
        protocol = weakref.proxy(tlsProtocol)  # which holds the connection

        def verify(_: SSL.Connection, certificate: crypto.X509, error: int, depth: int, is_valid: int) -> bool:
            if depth == 0 and (problem := self._problem_with(certificate, error)):
                protocol.failVerification(Failure(problem))  # type: ignore[no-untyped-call]
                return False
            return bool(is_valid)

        connection = SSL.Connection(self._context)
        connection.set_verify(SSL.VERIFY_PEER, verify)
        if not _is_address(self._host):
            connection.set_tlsext_host_name(self._host.encode())
        return connection

    def _problem_with(self, certificate: crypto.X509, error: int) -> Exception | None:
        leaf = certificate.to_cryptography()
        if not is_for_host(self._host, leaf):
            return WrongHostError()
        if error == _NO_ISSUER and not certificate.has_expired():
            names_issuer = any(isinstance(each.value, x509.AuthorityInformationAccess) for each in leaf.extensions)
            return IncompleteChainError() if names_issuer else None
        return None


def is_for_host(host: str, certificate: x509.Certificate) -> bool:
    verify = verify_certificate_ip_address if _is_address(host) else verify_certificate_hostname
    # service_identity lets no wildcard stand for an `xn--` label, though RFC 9525 does. Only a wildcard has this name.
    names = [host, f"_any-label_.{host.partition('.')[2]}"] if host.startswith("xn--") else [host]
    for name in names:
        with suppress(VerificationError, CertificateError, ValueError):
            verify(certificate, name)
            return True
    return False


def _is_address(host: str) -> bool:
    return isIPAddress(host) or isIPv6Address(host)
