"""Private names of Twisted, pyOpenSSL and service_identity, for verifying certificates as a browser does."""

import os
import sys
from pathlib import Path

from OpenSSL import SSL
from service_identity import hazmat
from twisted.internet._sslverify import OpenSSLDefaultPaths

_matches_strictly = hazmat._hostname_matches


def verify_as_browsers_do() -> None:
    """Scrapy has no setting for trust roots, and its setting for a context factory is deprecated."""
    OpenSSLDefaultPaths._addCACertsToContext = _add_roots  # type: ignore[method-assign]
    hazmat._hostname_matches = _matches


def _add_roots(self: OpenSSLDefaultPaths, context: SSL.Context) -> None:
    context.set_default_verify_paths()
    if not _system_has_roots():
        import certifi

        context.load_verify_locations(certifi.where())


def _system_has_roots() -> bool:
    """Where pyOpenSSL looks. It finds none on Windows, and on macOS only with Homebrew's OpenSSL."""
    places = [place for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if (place := os.getenv(name))]
    if not places and sys.platform not in ("win32", "darwin"):
        places = [*SSL._CERTIFICATE_FILE_LOCATIONS, *SSL._CERTIFICATE_PATH_LOCATIONS]
    paths = map(Path, places)
    return any(any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size for path in paths)


def _matches(cert_pattern: bytes, actual_hostname: bytes) -> bool:
    """service_identity lets no wildcard stand for an `xn--` label. RFC 9525 lets a whole-label one."""
    if cert_pattern.startswith(b"*.") and actual_hostname.startswith(b"xn--"):
        actual_hostname = actual_hostname.removeprefix(b"xn--")
    return _matches_strictly(cert_pattern, actual_hostname)
