"""The cookies.txt that curl, wget and browser extensions write.

The standard library's reader needs a comment that many writers leave out, takes their session cookies for
expired ones, and quotes a faulty line, secret and all, in its error.
"""

import re
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.encoding import read_bom

from sitemapper.model import urls
from sitemapper.model.errors import UsageError
from sitemapper.model.scope import Scope

_START = (
    r"(?:#HttpOnly_)?(?P<domain>[^\s#/]+)\s+(?P<subdomains>TRUE|FALSE)\s+(?P<path>/[^\t]*?)\s+(?P<secure>TRUE|FALSE)"
)
_WITH_TABS = re.compile(
    _START + r" *\t(?P<expires>[^\t]*)\t(?P<name>[^\t=;]*)(?:\t(?P<value>.*))?",
    re.IGNORECASE,
)
# As an editor or a terminal leaves it.
_WITH_SPACES = re.compile(_START + r"\s+(?P<expires>-?[\d.]*)\s+(?P<name>[^\s=;]+)(?:\s+(?P<value>.*))?", re.IGNORECASE)


class SavedCookie(NamedTuple):
    """A cookie as the response that would have set it."""

    url: str
    set_cookie: str  # a character for each byte, as headers are read
    has_expired: bool
    domain: str | None  # where its subdomains get it too


def cookies_for_site(path: Path, scope: Scope, start: str) -> list[SavedCookie]:
    """A browser exports those of every site, and only this site's are taken."""
    host = urlsplit(start).hostname or ""
    found = [cookie for cookie in read_cookie_file(path) if _belongs(cookie, scope, host)]
    if not (live := [cookie for cookie in found if not cookie.has_expired]):
        problem = "has only expired cookies" if found else "has no cookie"
        raise UsageError(f"cookies: {path} {problem} for {host}; log in, and save them again")
    return live


def _belongs(cookie: SavedCookie, scope: Scope, start_host: str) -> bool:
    host = urlsplit(cookie.url).hostname or ""  # a cookie knows no port
    is_of_start = host in (start_host, urls.www_variant(start_host))
    return is_of_start or cookie.url in scope or (cookie.domain is not None and start_host.endswith(f".{host}"))


def read_cookie_file(path: Path) -> list[SavedCookie]:
    try:
        data = path.read_bytes()
    except OSError as error:
        # Not the path: it may be a cookie that was given here by mistake.
        raise UsageError(f"cookies: expected all, start, or a cookies.txt file ({error.strerror})") from None
    encoding, mark = read_bom(data)
    text = data.removeprefix(mark or b"").decode(encoding or "utf-8", "replace" if mark else "surrogateescape")
    cookies = []
    for number, line in enumerate((each.strip(" \t") for each in re.split(r"\r\n?|\n", text)), 1):
        if fields := _WITH_TABS.fullmatch(line) or _WITH_SPACES.fullmatch(line):
            cookies += [_saved(fields)] if fields["name"] else []
        elif line and not line.startswith("#") and line.count("\t") != 6:  # with all its tabs, a browser wrote it
            raise UsageError(f"cookies: line {number} of {path} is not in the Netscape format, which curl -c writes")
    return cookies


def _saved(fields: re.Match[str]) -> SavedCookie:
    host, secure = fields["domain"].lstrip("."), fields["secure"].upper() == "TRUE"
    line = f"{fields['name']}={fields['value'] or ''}; Path={fields['path']}"
    domain = host if fields["subdomains"].upper() == "TRUE" and "." in host and not host[-1].isdigit() else None
    if domain:
        line += f"; Domain={domain}"
    if secure:
        line += "; Secure"
    line = line.encode(errors="surrogateescape").decode("latin-1")
    seconds = re.fullmatch(r" *(\d{1,20})(?:\.\d*)? *", fields["expires"])
    expires = int(seconds[1]) if seconds else 0  # writers have many words for a session's cookie
    host = f"[{host}]" if host.count(":") > 1 and "[" not in host else host
    return SavedCookie(f"{'https' if secure else 'http'}://{host}/", line, 0 < expires < time.time(), domain)
