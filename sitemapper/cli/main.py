import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from sitemapper.cli import audit, check, crawl, diff, export
from sitemapper.cli import list as list_command
from sitemapper.cli.config import add_config_flag, apply_config
from sitemapper.cli.flags import flag_of
from sitemapper.model.errors import Exit, SitemapperError, UsageError
from sitemapper.model.text import printable
from sitemapper.model.version import __version__
from sitemapper.options import SPECS

_EXIT_STATUS = "exit status: 0 done, 1 check, audit or diff found errors, 2 a wrong option, 3 failed or interrupted"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="sitemapper", description="Map a site exactly: every page, link and fault.", epilog=_EXIT_STATUS
    )
    parser.add_argument("--version", action="version", version=f"sitemapper {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (crawl, export, check, audit, diff, list_command):
        summary, _, examples = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            module.__name__.rpartition(".")[2],
            help=summary,
            description=summary,
            epilog=f"{examples}\n{_EXIT_STATUS}",
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
            allow_abbrev=False,
        )
        module.add_arguments(command)
        add_config_flag(command)
        command.set_defaults(run=module.run)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here needs them, and numpy starts them at import
    gc.set_threshold(20_000)  # a large site makes millions of short-lived objects, and few cycles
    try:
        arguments, unknown = build_parser().parse_known_args(_join_stdout_outputs(words or sys.argv[1:]))
        if unknown:  # only the first, and without its value, since a mistyped flag may carry a secret
            raise UsageError(f"{unknown[0].partition('=')[0][:40]}: unknown argument; see `sitemapper COMMAND --help`")
        apply_config(arguments)
        return int(arguments.run(arguments))
    except SitemapperError as error:
        name, colon, rest = str(error).partition(":")
        if name in SPECS and name != "start":
            name = flag_of(name) if "_" not in name else f"{flag_of(name)} ({name})"
        print(printable(f"sitemapper: {name}{colon}{rest}"), file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return Exit.FAILED


def _join_stdout_outputs(words: Sequence[str]) -> list[str]:
    """argparse takes the value in `-o -:json` for a flag."""
    joined: list[str] = []
    for word in words:
        if word.startswith("-:") and joined and joined[-1] in ("-o", "-O", "--output"):
            joined[-1] = f"--output={word}"
        else:
            joined.append(word)
    return joined
