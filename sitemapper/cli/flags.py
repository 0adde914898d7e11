"""Flags that several commands share."""

import argparse
from collections.abc import Collection
from functools import cache
from typing import Any

from sitemapper.options import SPECS, Options, flag_of, formats


def add_option(parser: Any, name: str) -> None:
    spec, default = SPECS[name], getattr(Options, name)
    if default and spec.metavar == "TIME":
        default = f"{default}s" if default % 3600 else f"{default // 3600}h"
    text = f"{spec.help} (default: {default})" if default else spec.help
    text += "; repeatable" * spec.repeats
    if spec.metavar is None:
        parser.add_argument(flag_of(name), action="store_const", const="true", help=text)
    else:
        action = "append" if spec.repeats or spec.metavar == "LIST" else "store"
        parser.add_argument(flag_of(name), action=action, metavar=spec.metavar, help=text)


def add_crawl_flags(parser: argparse.ArgumentParser, leave_out: Collection[str] = ()) -> None:
    group = cache(parser.add_argument_group)
    for name, spec in SPECS.items():
        if name != "start" and name not in leave_out:
            add_option(group(spec.group), name)
    log = parser.add_argument_group("log and Scrapy")
    volume = log.add_mutually_exclusive_group()
    volume.add_argument("-q", "--quiet", action="store_true", help="show only warnings and errors")
    volume.add_argument("-v", "--verbose", action="store_true", help="show each URL as it is visited")
    levels = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
    log.add_argument("-L", "--loglevel", type=str.upper, choices=levels, metavar="LEVEL", help="show Scrapy's log")
    log.add_argument("-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="set a Scrapy setting")


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "-O",
        "--output",
        action="append",
        metavar="FILE",
        help=f"replace FILE; repeatable. The extension, or FILE:format, chooses among {', '.join(formats.EXPORTERS)}. "
        "-:format is stdout (default: -:txt)",
    )
    parser.add_argument(
        "--indent", type=int, nargs="?", const=2, default=0, metavar="N", help="pretty-print json and xml"
    )


def add_crawl_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--crawl", type=int, metavar="ID", help="which of a crawl file's crawls (default: the last)")


def add_kept_pages_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="CRAWL.db|FOLDER", help="a crawl file that has kept its pages, or a folder")
    add_crawl_choice(parser)
    for name in ("base_url", "clean_urls", "markdown"):
        add_option(parser, name)
    parser.set_defaults(set=[], loglevel=None, quiet=True, verbose=False)


def outputs(arguments: argparse.Namespace) -> list[formats.Output]:
    return [formats.parse_output("-:txt" if output == "-" else output) for output in arguments.output or ["-"]]
