"""The process in which a crawl runs, or anything else that would hold up the app."""

import json
import logging
import os
import signal
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from sitemapper.app import events
from sitemapper.model.errors import Exit, SitemapperError
from sitemapper.store.stored_options import CrawlMode


def main() -> None:
    task = json.loads(sys.stdin.readline() or sys.exit(Exit.FAILED))
    events.take_stdout()
    threading.Thread(target=_exit_with_app, daemon=True).start()
    try:
        if (name := task.pop("task")) == "crawl":
            _crawl(**task)
        else:
            from sitemapper.app.tasks import TASKS

            TASKS[name](**task)
            events.send(status=Exit.DONE)
    except SitemapperError as error:
        events.send(status=error.exit_status, error=str(error))
    except Exception as error:
        logging.getLogger(__name__).exception("The task failed")
        events.send(status=Exit.FAILED, error=f"sitemapper failed: {error!r}. The app's terminal has the details.")


def _crawl(options: dict[str, Any], anew: bool, old: str | None) -> None:
    from sitemapper.analysis.gaps import EMPTY_SHELL
    from sitemapper.api.running import CrawlJob, crawl_site

    log = logging.getLogger("sitemapper")
    log.addHandler(events.WarningHandler())
    log.propagate = False
    mode = CrawlMode(never_resumes=anew)
    if old:
        mode = replace(mode, asked_old_paths=True, more_urls=_old_paths(old, options))
    settings = {"EXTENSIONS": json.dumps({"sitemapper.app.progress.ProgressEvents": 10})}
    crawl = crawl_site(CrawlJob(options.pop("start"), options, quiet=True, settings=settings, mode=mode))
    is_shell = crawl.result is not None and crawl.result.gaps.is_shell
    events.send(status=crawl.finish(), error=crawl.outcome.failure or (EMPTY_SHELL if is_shell else None))


def _old_paths(file: str, options: dict[str, Any]) -> list[str]:
    from sitemapper.api.stored import open_result
    from sitemapper.inputs.lists.reader import read_list
    from sitemapper.migration.old_urls import old_paths

    with open_result(file) as old:
        listed = options.get("urls") and read_list(Path(options["urls"]), options.get("url_column"), old.run.start)
        return old_paths(old, listed.urls() if listed else (), of_folder=False)


def _exit_with_app() -> None:
    """At once, as in a crash, which a crawl file survives. A browser ends when its driver does."""
    while os.read(0, 1024):
        pass
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGTERM)
    os._exit(Exit.FAILED)


if __name__ == "__main__":
    main()
