"""The options of a crawl, declared once for spider arguments, flags and `--help`."""

from sitemapper.options.declaration import CHECK_NAMES, SPECS, Options, flag_of, option_text, read_option

__all__ = ["CHECK_NAMES", "SPECS", "Options", "flag_of", "option_text", "read_option"]
