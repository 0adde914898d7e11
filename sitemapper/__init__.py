"""Give it a URL, get the whole site as an exact map. docs/python.md describes `crawl`, `load`, `Site` and `Error`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sitemapper.model.errors import SitemapperError as Error
from sitemapper.model.version import __version__

if TYPE_CHECKING:
    from sitemapper.api.crawling import crawl
    from sitemapper.api.site import Site, load

__all__ = ["Error", "Site", "__version__", "crawl", "load"]


def __getattr__(name: str) -> Any:
    """On first use, so that `sitemapper --help` need not wait for them."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("sitemapper.api.crawling" if name == "crawl" else "sitemapper.api.site"), name)
