import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from sitemapper.cli import audit, check, crawl, diff, export, fix, search, serve, show
from sitemapper.cli import list as list_command
from sitemapper.model.errors import Exit, SitemapperError, UsageError
from sitemapper.model.secrets import redact
from sitemapper.model.text import printable
from sitemapper.model.version import __version__
from sitemapper.options import SPECS, flag_of
from sitemapper.options.config import DEFAULT_FILE, load_config

_EXIT_STATUS = "exit status: 0 done, 1 errors were found, 2 a wrong option, 3 failed, interrupted or not read whole"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="sitemapper", description="Map a site exactly: every page, link and fault.", epilog=_EXIT_STATUS
    )
    parser.add_argument("--version", action="version", version=f"sitemapper {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (crawl, export, check, fix, audit, diff, list_command, search, show, serve):
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            epilog=f"{examples}\nA TIME is seconds, or 500ms, 5s, 10m, 2h.\n{_EXIT_STATUS}",
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
            allow_abbrev=False,
        )
        module.add_arguments(command)
        text = f"options by name, and [rules.NAME] tables (default: {DEFAULT_FILE}, if it is there)"
        command.add_argument("--config", dest="config_file", type=Path, metavar="FILE", help=text)
        command.set_defaults(run=module.run)
    return parser


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    arguments, unknown = build_parser().parse_known_args(_join_stdout_outputs(words))
    if unknown:  # only the first, and without its value, since a mistyped flag may carry a secret
        raise UsageError(f"{unknown[0].partition('=')[0][:40]}: unknown argument; see `sitemapper COMMAND --help`")
    return arguments


def main(words: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here needs them, and numpy starts them at import
    gc.set_threshold(20_000)  # a large site makes millions of short-lived objects, and few cycles
    try:
        arguments = parse_arguments(words or sys.argv[1:])
        level = getattr(arguments, "loglevel", None) or ("WARNING" if getattr(arguments, "quiet", False) else "INFO")
        logging.basicConfig(format="%(message)s", level=level)  # until Scrapy takes the log over, if it does
        _apply_config(arguments)
        return int(arguments.run(arguments))
    except SitemapperError as error:
        name, colon, rest = str(error).partition(":")
        if name in SPECS and name != "start":
            name = flag_of(name) if "_" not in name else f"{flag_of(name)} ({name})"
        print(printable(redact(f"sitemapper: {name}{colon}{rest}")), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return Exit.FAILED


def _apply_config(arguments: argparse.Namespace) -> None:
    """The file fills in what no flag gave. A command takes only the options that it has flags for."""
    arguments.config = config = load_config(arguments.config_file)
    if config.rules:
        from sitemapper.audit.choice import choose_rules

        choose_rules(config)  # refuses an unknown name, whichever command meets it first
    arguments.from_config = [name for name in config.options if getattr(arguments, name, False) is None]
    for name in arguments.from_config:
        setattr(arguments, name, config.options[name])


def _join_stdout_outputs(words: Sequence[str]) -> list[str]:
    """argparse takes the value in `-o -:json` for a flag."""
    joined: list[str] = []
    for word in words:
        if word.startswith("-:") and joined and joined[-1] in ("-o", "-O", "--output"):
            joined[-1] = f"--output={word}"
        else:
            joined.append(word)
    return joined
