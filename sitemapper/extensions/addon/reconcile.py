"""Making the options and Scrapy's settings agree."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, Settings

from sitemapper import settings as defaults
from sitemapper.model.errors import UsageError
from sitemapper.options import SPECS, Options

OVER_COMMAND_LINE = SETTINGS_PRIORITIES["cmdline"] + 10


def reconcile(options: Options, settings: Settings) -> Options:
    """An option that was given sets its Scrapy setting. One that was not takes the setting's value."""
    from_settings: dict[str, Any] = {}
    given = options.given
    for name, spec in SPECS.items():
        if spec.setting and name in given:
            settings.set(spec.setting, getattr(options, name), OVER_COMMAND_LINE)
        elif spec.setting and settings[spec.setting] is not None:
            try:
                from_settings[name] = spec.read(str(settings[spec.setting]))
            except ValueError as error:
                raise UsageError(f"{spec.setting}: {error}") from None
    if "robots" in given:
        settings.set("ROBOTSTXT_OBEY", options.robots == "obey", OVER_COMMAND_LINE)
    from_settings["robots"] = "obey" if settings.getbool("ROBOTSTXT_OBEY") else "ignore"
    if "insecure" in given:
        settings.set("DOWNLOAD_VERIFY_CERTIFICATES", not options.insecure, OVER_COMMAND_LINE)
    if "max_depth" not in given and settings.getint("DEPTH_LIMIT"):
        from_settings["max_depth"] = settings.getint("DEPTH_LIMIT")
    if "db" not in given and settings["JOBDIR"]:
        from_settings["db"] = str(Path(settings["JOBDIR"], "crawl.db"))
    options = replace(options, **from_settings)
    if options.retry_failed and not options.db:
        raise UsageError("retry_failed: needs db, the crawl file whose failures are to be repeated")
    return options


def quieten_log(settings: Settings) -> None:
    """Unless the user chose a level, show sitemapper's few lines and only Scrapy's warnings."""
    if (settings.getpriority("LOG_LEVEL") or 0) > SETTINGS_PRIORITIES["project"]:
        return
    if settings["LOG_LEVEL"] != defaults.LOG_LEVEL:
        return
    settings.set("LOG_LEVEL", "WARNING" if settings.getbool("SITEMAPPER_QUIET") else "INFO", "project")
    if not settings["LOG_FILE"]:
        settings.set("LOG_FORMAT", "%(message)s", "addon")
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    # These repeat what a record says.
    logging.getLogger("scrapy.downloadermiddlewares.httpcompression").setLevel(logging.ERROR)
    logging.getLogger("scrapy-playwright").setLevel(logging.ERROR)
