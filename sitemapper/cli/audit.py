"""Check a site as `check` does, and judge its pages too: titles, content, canonicals, hreflang and more.

examples:
  sitemapper audit https://example.com/ -o audit.xlsx -o audit.html
  sitemapper audit public/ --ignore missing-description --fail-on warning
  sitemapper audit site.db --all
"""

import argparse

from sitemapper.cli import check
from sitemapper.model.errors import Exit

AUDIT = check.Profile("audit", always_checks=("soft-404", "content"), all_rules=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    check.add_arguments(parser, AUDIT)


def run(arguments: argparse.Namespace) -> Exit:
    return check.run(arguments, AUDIT)
