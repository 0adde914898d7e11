"""The options of a crawl, declared once for spider arguments, flags and `--help`."""

from sitemapper.options.declaration import CHECK_NAMES, FIRST_OPTIONS, SPECS, Options, Spec, option_text, read_option
from sitemapper.options.values import Start

__all__ = ["CHECK_NAMES", "FIRST_OPTIONS", "SPECS", "Options", "Spec", "Start", "option_text", "read_option"]
