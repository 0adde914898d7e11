"""The URLs in a sitemap or llms.txt that an earlier run wrote."""

import html
import re
from pathlib import Path
from urllib.parse import unquote

from sitemapper.model import urls

_LISTED = re.compile(r"(?:<loc>\s*|\]\(<?)(https?://[^\s<>]+?)(?:\s*</loc>|>?\)(?::|$))", re.MULTILINE)


def listed_urls(path: Path) -> list[str]:
    """Of a sitemap index, those in its parts beside it."""
    try:
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
    except OSError:
        return []
    found = [html.unescape(url) if "<loc>" in text else url for url in _LISTED.findall(text)]
    if "<sitemapindex" not in text:
        return [url for href in found if (url := urls.Resolver(href).web_url(href))]
    parts = {path.parent / Path(unquote(url)).name for url in found} - {path}
    return [url for part in sorted(parts) for url in listed_urls(part)]
