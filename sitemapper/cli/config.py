"""`--config`, which every command has: the file fills in what no flag gave."""

import argparse
from pathlib import Path

from sitemapper.options.config import DEFAULT_FILE, load_config


def add_config_flag(parser: argparse.ArgumentParser) -> None:
    text = f"options by name, and [rules.NAME] tables (default: {DEFAULT_FILE}, if it is there)"
    parser.add_argument("--config", dest="config_file", type=Path, metavar="FILE", help=text)


def apply_config(arguments: argparse.Namespace) -> None:
    """A command takes only the options that it has flags for."""
    arguments.config = config = load_config(arguments.config_file)
    if config.rules:
        from sitemapper.audit.choice import choose_rules

        choose_rules(config)  # refuses an unknown name, whichever command meets it first
    for name, value in config.options.items():
        if getattr(arguments, name, False) is None:
            setattr(arguments, name, value)
