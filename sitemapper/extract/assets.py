"""The files that an element makes a browser, or a site that shows a preview, load."""

import re
from collections.abc import Iterator, Mapping

from sitemapper.extract.headers import is_script_type, media_type

Attributes = Mapping[str, str | None]

EMBEDDED = "embed"  # the relation of a medium that may be a document

_MEDIA_TAGS = frozenset({"img", "source", "video", "audio", "track"})
_ICONS = frozenset({"icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"})
_PRELOADED_AS = {
    "style": "stylesheet", "script": "script", "worker": "script", "image": "media", "video": "media",
    "audio": "media", "track": "media",
}  # fmt: skip
_FEED_TYPES = frozenset({"application/rss+xml", "application/atom+xml", "application/feed+json"})
_PREVIEW_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image"})
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_LAZY_SOURCE_SETS = ("data-srcset", "data-lazy-srcset")
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|(?:[^,(]|\([^)]*+\)?)*+)", re.ASCII)
# Scripts also keep templates and keys in those attributes.
_NAMES_A_FILE = re.compile(r"[^{}./]*+[./][^{}]*+")


def assets_of(tag: str, attributes: Attributes) -> Iterator[tuple[str, str | None, str]]:
    """The role, the href and the relation of each."""
    get = attributes.get
    if tag == "link":
        yield from _linked(attributes)
    elif tag == "script":
        kind = (get("type") or "").strip().lower()  # other types are data, for a script to fetch
        yield "script" if is_script_type(kind) else "other", get("src"), "module" if kind == "module" else ""
    elif tag in _MEDIA_TAGS or (tag == "input" and (get("type") or "").lower() == "image"):
        for href in (get("src"), get("poster"), *_srcset(get("srcset")), *_lazily_loaded(tag, attributes)):
            yield "media", href, ""
    elif tag in ("object", "embed"):
        yield "media", get("data" if tag == "object" else "src"), EMBEDDED
    elif tag in ("image", "use"):
        yield "media", get("href") or get("xlink:href"), EMBEDDED if tag == "use" else ""
    elif tag == "meta" and (name := (get("property") or get("name") or "").strip().lower()) in _PREVIEW_IMAGES:
        yield "other", get("content"), name


def is_loaded_by_the_page(rel: str) -> bool:
    """A feed or a preview image is only named."""
    return rel not in _PREVIEW_IMAGES and rel != "alternate"


def _linked(attributes: Attributes) -> Iterator[tuple[str, str | None, str]]:
    get = attributes.get
    relations = (get("rel") or "").lower().split()
    if "stylesheet" in relations:
        role = "stylesheet" if media_type(get("type") or "") in (None, "text/css") else "other"
    elif not _ICONS.isdisjoint(relations):
        role = "media"
    elif "modulepreload" in relations:
        role = "script"
    elif "preload" in relations:
        role = _PRELOADED_AS.get((get("as") or "").strip().lower(), "other")
    elif "manifest" in relations or ("alternate" in relations and media_type(get("type") or "") in _FEED_TYPES):
        role = "other"
    else:
        return
    for href in (get("href"), *_srcset(get("imagesrcset"))):
        yield role, href, " ".join(relations)


def _lazily_loaded(tag: str, attributes: Attributes) -> list[str]:
    if tag not in ("img", "source"):
        return []
    found = [attributes.get(name) for name in _LAZY_SOURCES]
    found += [href for name in _LAZY_SOURCE_SETS for href in _srcset(attributes.get(name))]
    return [href for href in found if href and _NAMES_A_FILE.fullmatch(href)]


def _srcset(value: str | None) -> Iterator[str]:
    """A URL may hold commas, so the list cannot be split on them."""
    position = 0
    while value and (candidate := _SRCSET_CANDIDATE.match(value, position)):
        position = candidate.end()
        yield candidate[1].rstrip(",")
