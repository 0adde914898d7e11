"""Readers for header values. A malformed value counts as absent."""

import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache

Headers = Mapping[str, list[str]]  # names in lower case, and values decoded as Latin-1

# Of Cloudflare, AWS WAF, Vercel and SiteGround.
CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_MEDIA_TYPE = re.compile(r"\s*([\w!#$&^.+-]+/[\w!#$&^.+-]+)\s*(?:[;,\s]|$)", re.ASCII)
_REFRESH = re.compile(
    r"\s*(?=[\d.])(\d*+)[\d.]*+(?:$|(?=[;,\s])\s*+[;,]?\s*+(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.ASCII | re.DOTALL
)
_LINK_TARGET = re.compile(r"<[^<>]*+>")
_ALTERNATE_ATTRIBUTES = frozenset({"hreflang", "lang", "media", "type"})
_JAVASCRIPT = re.compile(r"(?:text|application)/(?:x-)?(?:javascript|ecmascript|jscript)(?:1\.\d)?")
_LOOKS_LIKE_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!--|(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title"
    rb"|b|body|br|p|meta)[\s>])",
    re.IGNORECASE,
)


def last(headers: Headers, name: str) -> str:
    return values[-1] if (values := headers.get(name)) else ""


def media_type(value: str) -> str | None:
    match = _MEDIA_TYPE.match(value)
    return match[1].lower() if match and match[1].lower() not in ("unknown/unknown", "application/unknown") else None


def content_type(declared: str, body: bytes) -> str | None:
    return media_type(declared) or ("text/html" if looks_like_html(body) else None)


def is_javascript(value: str | None) -> bool:
    return _JAVASCRIPT.fullmatch(media_type(value or "") or "") is not None


def is_script_type(written: str | None) -> bool:
    """Whether a `script` with that type is run. Cloudflare's Rocket Loader puts a token before it, and runs it too."""
    kind = re.sub("^[0-9a-f]+-", "", written.strip().lower()) if written else ""
    return kind in ("", "module") or is_javascript(kind)


def looks_like_html(body: bytes) -> bool:
    """How a browser judges a response that has no type."""
    return _LOOKS_LIKE_HTML.match(body) is not None


def refresh(value: str) -> tuple[bool, str] | None:
    """Whether there is a delay, and the href, which is empty for a reload."""
    if not (match := _REFRESH.match(value)):
        return None
    href = match[2] or ""
    if href[:1] in ("'", '"'):
        href = href[1:].partition(href[0])[0]
    return bool(match[1].strip("0")), href


def links(headers: Headers, mentioning: str) -> list[dict[str, str]]:
    """The parameters of each link in `Link`, with its `url`. Most such headers hold nothing of interest."""
    value = ",".join(headers.get("link", ())).encode("latin-1", "replace").decode(errors="replace")
    if mentioning not in value.lower():
        return []
    from requests.utils import parse_header_links

    value = _LINK_TARGET.sub(lambda target: target[0].replace(";", "\0"), value)  # it would end the URL there
    return [
        {name.lower(): text.replace("\0", ";") for name, text in link.items()} for link in parse_header_links(value)
    ]


def is_canonical(link: Mapping[str, str | None]) -> bool:
    """Of a `link` element's attributes or a header's parameters. Google ignores one that suggests an alternate."""
    return "canonical" in (link.get("rel") or "").lower().split() and _ALTERNATE_ATTRIBUTES.isdisjoint(link)


def location(status: int, value: str) -> str | None:
    """The href to which a browser would go on. `value` holds the header's bytes as Latin-1."""
    if status not in _REDIRECTS or not value.strip():
        return None
    try:
        return value.encode("latin-1").decode()
    except UnicodeError:  # the server gets its own bytes back
        return re.sub(r"[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", value)


def announce_a_challenge(headers: Headers) -> bool:
    return any(last(headers, name).strip().lower() in ("challenge", "captcha") for name in CHALLENGE_HEADERS)


@lru_cache(maxsize=256)  # the files of one build share a few
def date(value: str) -> datetime | None:
    try:
        parsed = parsedate_to_datetime(value)
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def retry_after(value: str, server_date: str = "") -> float | None:
    """Seconds to wait. A date is measured against the server's own clock, where it gives one."""
    if re.fullmatch(r"\s*[0-9]+(?:\.[0-9]+)?\s*", value):
        return float(value)
    if not (then := date(value)):
        return None
    now = date(server_date)
    return max(0.0, then.timestamp() - (now.timestamp() if now else time.time()))
