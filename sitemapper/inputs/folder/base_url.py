"""Where a folder is published, and whether with clean URLs, as its own files show."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

from sitemapper.extract.document import Document, TooDeepError
from sitemapper.inputs.folder.files import Files, is_html
from sitemapper.model import urls

NOWHERE = "http://localhost/"
SITEMAPS = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml", "sitemap.xml.gz")

_FROM_NOWHERE = urls.Resolver(NOWHERE)
_SAMPLED_PAGES = 16
_SAMPLED_BYTES = 48 * 1024
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?\s*(https?://[^<\s]+?)\s*(?:\]\]>)?\s*</loc>")
_VITEPRESS_CLEAN_URLS = b'\\"cleanUrls\\":true'  # it writes no canonicals, but its settings are in each page


class DetectedBase(NamedTuple):
    base_url: str = NOWHERE
    shown_by: str | None = None
    clean_urls: bool = False


class _BaseCandidate(NamedTuple):
    """One way to read a URL as a base and a file of the folder."""

    base: str
    file: str
    is_clean: bool  # it leaves out .html


@dataclass
class _Sample:
    size: int = 0
    canonicals: dict[str, str] = field(default_factory=dict)  # by file
    root_paths: set[str] = field(default_factory=set)  # references that begin with a slash, as URLs
    absolute: set[str] = field(default_factory=set)


def detect_base(files: Files, pages: list[str]) -> DetectedBase:
    """`pages` names the folder's HTML files."""
    sample = _sample(files, pages)
    by_canonical = [r for file, url in sample.canonicals.items() for r in _candidates(files, url) if r.file == file]
    listed = _sitemap_urls(files)
    by_sitemap = [each for url in listed for each in _candidates(files, url)]
    base, shown_by = NOWHERE, None
    # A few posts may name their originals on another site.
    is_general = files.index_of("") in sample.canonicals or 2 * len(sample.canonicals) >= sample.size
    if is_general and (found := _majority(by_canonical, len(sample.canonicals))):
        base, shown_by = found, "its canonical links"
    if found := _majority(by_sitemap, len(listed)):
        votes = Counter(each.base for each in by_canonical + by_sitemap)
        if not shown_by or votes[found] > votes[base]:
            base, shown_by = found, "its sitemap"
    if not shown_by and (found := _base_in_absolute_urls(files, sample.absolute)):
        base, shown_by = found, "the URLs in its pages"
    own = [each for each in by_canonical + by_sitemap if each.base == base]
    # The canonicals of an old version of a manual name the latest one, but its own paths do not.
    if (path := _base_path(files, sample.root_paths)) and path != urls.local_part(base):
        base, shown_by = urls.origin(base) + path, "the paths in its pages"
    spellings = [r.is_clean for r in own if r.is_clean or _could_be_clean(r.file)]
    is_clean = 2 * sum(spellings) > len(spellings) if spellings else _says_clean_urls(files)
    return DetectedBase(base, shown_by, is_clean)


def _sample(files: Files, pages: list[str]) -> _Sample:
    spread = pages[:: len(pages) // _SAMPLED_PAGES + 1]
    names = dict.fromkeys(filter(None, [files.index_of(""), *spread]))
    sample = _Sample(len(names))
    for name in names:
        with suppress(TooDeepError):
            document = Document(NOWHERE, files.read(name, _SAMPLED_BYTES).decode(errors="replace"))
            for link in document.select("link[rel~=canonical i]")[:1]:
                href = urls.trim(link.attributes.get("href") or "")
                if href.startswith(("/", *urls.WEB_SCHEMES)) and (url := _FROM_NOWHERE.web_url(href)):
                    sample.canonicals[name] = url
            for url in _placed_urls(document):
                (sample.root_paths if url.startswith(NOWHERE) else sample.absolute).add(urls.without_query(url))
    return sample


def _placed_urls(document: Document) -> Iterator[str]:
    """The references that do not depend on where the page is. Under such a `base` element, none does."""
    has_base = document.first("base:is([href^='/'],[href^=http])") is not None
    for node in document.select("[href],[src]" if has_base else "[href^='/'],[src^='/'],[href^=http]"):
        href = node.attributes.get("href") or node.attributes.get("src") or ""
        if url := (document.resolver if has_base else _FROM_NOWHERE).web_url(href):
            yield url


def _sitemap_urls(files: Files) -> list[str]:
    name = next(filter(files.is_file, SITEMAPS), None)
    text = files.read(name, _SAMPLED_BYTES).decode(errors="replace") if name else ""
    found = (_FROM_NOWHERE.web_url(html.unescape(href)) for href in _LOCATION.findall(text)[:100])
    return [url for url in found if url]


def _candidates(files: Files, url: str) -> Iterator[_BaseCandidate]:
    url = urls.normalize(urls.without_query(url))
    for slash in re.compile("/").finditer(url, len(urls.origin(url))):
        base, name = url[: slash.end()], unquote(url[slash.end() :])
        if files.is_file(name):
            yield _BaseCandidate(base, name, False)
        elif files.is_file(f"{name}.html"):
            yield _BaseCandidate(base, f"{name}.html", True)
        elif index := files.index_of(name if name[-1:] in ("", "/") else f"{name}/"):
            yield _BaseCandidate(base, index, False)
    # The home page may be named without its closing slash.
    if "." not in url.rpartition("/")[2] and not url.endswith("/") and (index := files.index_of("")):
        yield _BaseCandidate(f"{url}/", index, False)


def _majority(candidates: list[_BaseCandidate], voters: int) -> str | None:
    """Any URL can be read as the home page, so of equals the shortest base wins."""
    votes = Counter(each.base for each in candidates)
    best = min(votes, key=lambda base: (-votes[base], len(base), base), default=None)
    return best if best and 2 * votes[best] >= voters else None


def _base_path(files: Files, root_paths: set[str]) -> str | None:
    """A prefix that most paths have and the folder lacks. One misplaced asset is not enough to show it."""
    candidates = [each for url in root_paths for each in _candidates(files, url)]
    base = _majority(candidates, 0)
    if not base or base == NOWHERE or 2 * sum(url.startswith(base) for url in root_paths) <= len(root_paths):
        return None
    kinds = {is_html(each.file) for each in candidates if each.base == base}
    return urls.local_part(base) if len(kinds) == 2 else None


def _base_in_absolute_urls(files: Files, absolute: set[str]) -> str | None:
    """A base under which the pages name both a page and a style sheet or feed of the folder, or several pages."""
    candidates = [each for url in absolute for each in _candidates(files, url)]
    base = _majority(candidates, 0)
    named = {each.file for each in candidates if each.base == base}
    pages = sum(map(is_html, named))
    is_own = pages >= 3 or (pages > 0 and any(name.endswith((".css", ".xml")) for name in named))
    return base if base and is_own and 2 * len(named) > sum(url.startswith(base) for url in absolute) else None


def _could_be_clean(file: str) -> bool:
    return file.endswith(".html") and file.rpartition("/")[2] != "index.html"


def _says_clean_urls(files: Files) -> bool:
    index = files.index_of("")
    return index is not None and _VITEPRESS_CLEAN_URLS in files.read(index, 2**20)
