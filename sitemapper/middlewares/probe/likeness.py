"""Whether two answers are the same page, and whether a page is still what a crawl file holds."""

import re
from html import unescape
from urllib.parse import unquote

from scrapy.http import Response

from sitemapper.extract.document import Document
from sitemapper.middlewares.download.pages import fault_of, html_of, media_type_of
from sitemapper.middlewares.download.redirects import location
from sitemapper.model import urls
from sitemapper.model.facts import HTML_TYPES, Visit
from sitemapper.model.scope import Scope

MAX_READ_BYTES = 2048  # every page pays for this, so a larger one goes by its title and its number of tags
_TITLE = re.compile(rb"<title[^<>]{0,200}>([^<]{0,500})", re.IGNORECASE)
_HREF = re.compile(r"""<a\s[^<>]*?href=["']?([^\s"'<>?#]*)""", re.IGNORECASE)
_NO_TEXT = re.compile(r"<(script|style)\b.*?(?:</\1>|$)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_PUNCTUATION = "\"'“”‘’«»()[]{}.,;:!?"  # noqa: RUF001
_ANY_NUMBER, _TIME_OR_ID = re.compile(r"\d"), re.compile(r"\d:\d|\d{7}|(?:\d+[a-z]+){2}", re.IGNORECASE)


def fingerprint_of(response: Response) -> int | None:
    """Equal for answers that differ only in times, ids and echoes of the URL. None where nothing can be told.

    Pages that wrongly share one cost a probe, and nothing else.
    """
    local_part = urls.local_part(response.url)
    path = urls.without_query(local_part)
    if target := location(response):
        return hash(urls.without_query(target).removesuffix(path).rstrip("/"))
    if response.status >= 400:
        return response.status
    body, media_type = response.body, media_type_of(response) or "text/"
    is_large = len(body) > MAX_READ_BYTES
    is_text = media_type in HTML_TYPES or (not is_large and (media_type.startswith("text/") or "json" in media_type))
    if response.status == 304 or fault_of(response) or not is_text:
        return None
    origin = urls.origin(response.url)
    bases = ("", origin, urls.authority(response.url))
    echoes = {unquote(base + end).strip("/") for base in bases for end in (local_part, path)}
    title = _TITLE.search(body)
    # A short number in a title tells pages apart. In the text it may be a countdown.
    heading = _words(title[1].decode(errors="replace"), echoes, _TIME_OR_ID) if title else ()
    if is_large:
        return hash((body.count(b"<"), heading))
    markup = body.decode(errors="replace")
    links = _words(" ".join(_HREF.findall(markup)), echoes, _TIME_OR_ID)
    return hash((body.count(b"<"), heading, links, _words(_NO_TEXT.sub(" ", markup), echoes, _ANY_NUMBER)))


def _words(text: str, echoes: set[str], varying: re.Pattern[str]) -> tuple[str, ...]:
    words = (word.strip(_PUNCTUATION) for word in unquote(unescape(text)).split())
    return tuple(word for word in words if not (("/" in word and word.strip("/") in echoes) or varying.search(word)))


def is_unlike(stored: Visit, response: Response, scope: Scope) -> bool:
    """Whether a page that had content has become another. A crawl file holds no fingerprints, so this is coarser."""
    if response.status == 304 or not stored.facts.is_html:
        return False
    if location(response) or response.status >= 400 or not (document := html_of(response)):
        return True
    if stored.facts.rendered:
        return not document.scripts
    links = set(stored.targets.links)
    if document.title() != stored.facts.title or 2 * len(links & links_of(document, scope)) < len(links):
        return True
    return not links and len(response.body) != stored.facts.size


def links_of(document: Document, scope: Scope) -> set[str]:
    targets = (document.resolver.web_url(link.attributes["href"] or "") for link in document.select("[href]"))
    return {scope.normalize(target) for target in targets if target and target in scope}
