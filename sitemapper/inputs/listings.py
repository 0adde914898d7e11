"""The URLs in a sitemap or llms.txt on disk."""

import re
from pathlib import Path
from urllib.parse import unquote

from sitemapper.model import urls
from sitemapper.model.errors import UsageError

MAX_LEVELS = 8
_MARKDOWN_LINK = re.compile(r"\]\(<?(https?://[^\s<>]+?)>?\)(?::|\s*$)", re.MULTILINE)


def is_sitemap(path: Path) -> bool:
    return path.name.lower().endswith((".xml", ".xml.gz"))


def listed_urls(path: Path, *, strict: bool = False, level: int = 0) -> list[str]:
    """Of a sitemap index, those in its parts beside it. Unless it is `strict`, what cannot be read lists nothing."""
    from sitemapper.extract import sitemaps

    try:
        body = path.read_bytes() if strict or path.is_file() else b""
    except OSError as error:
        if strict:
            raise UsageError(f"{path}: cannot read it: {error.strerror}") from None
        return []
    pages, parts, fault = sitemaps.read(body, "http://localhost/")
    if fault and strict:
        raise UsageError(f"{path}: the sitemap cannot be read to its end")
    for part in parts if level < MAX_LEVELS else ():
        if (beside := path.parent / Path(unquote(urls.without_query(part))).name) != path:
            pages += listed_urls(beside, strict=strict, level=level + 1)
    links = _MARKDOWN_LINK.findall(body.decode(errors="replace")) if body.startswith(b"#") else []
    return pages + [url for link in links if (url := urls.Resolver(link).web_url(link))]
