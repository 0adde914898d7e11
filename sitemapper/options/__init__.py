"""The options of a crawl, declared once for spider arguments, flags and `--help`."""

from sitemapper.options.declaration import CHECK_NAMES, SPECS, Options, Spec, read_option
from sitemapper.options.values import Start

__all__ = ["CHECK_NAMES", "SPECS", "Options", "Spec", "Start", "read_option"]
