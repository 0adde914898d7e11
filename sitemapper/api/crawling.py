"""A crawl runs in a process of its own, since Twisted's reactor starts only once, and not within a running loop."""

import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from pathlib import Path
from typing import Any

from sitemapper.api.site import Site
from sitemapper.model.errors import CrawlError, Exit, UsageError
from sitemapper.options import option_text, read_option

_TIME_TO_STOP = 10


def crawl(start: str | os.PathLike[str], *, quiet: bool = False, **options: Any) -> Site:
    """Crawl a URL or a folder. The options are those of docs/options.md, and progress goes to stderr."""
    given = {name: option_text(name, value) for name, value in options.items() if value is not None}
    for name, text in given.items():
        read_option(name, text)
    if read_option("fetch_only", given.get("fetch_only", False)):
        raise UsageError("fetch_only: such a worker keeps no map to return; start it with `sitemapper crawl`")
    with tempfile.TemporaryDirectory(prefix="sitemapper-") as folder:
        db = Path(given.setdefault("db", str(Path(folder, "crawl.db")))).expanduser()
        result = Path(folder, "result")
        status, said = _run({"start": os.fspath(start), "options": given, "quiet": quiet, "result": str(result)})
        if status == Exit.DONE:
            return Site(db, int(result.read_text()), given.get("source_dir"))
    cause = (
        " ".join(line for line in said if not line.startswith("To resume")) or f"the crawl ended with status {status}"
    )
    raise UsageError(cause) if status == Exit.USAGE else CrawlError(cause)


def start_child(module: str, **more: Any) -> "subprocess.Popen[str]":
    """Run one of our modules in a new process. Its task goes through stdin, since some options are secrets."""
    # Not the current folder, where a file such as queue.py would take the place of a module.
    paths = [path for path in map(str, sys.path) if Path(path).resolve() != Path.cwd()]
    if Path(__file__).parents[2] == Path.cwd():  # a clone that is not installed
        paths.append(str(Path.cwd()))
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONIOENCODING": "utf-8"}
    command = [sys.executable, "-P", "-m", module]
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, env=env, encoding="utf-8", errors="replace", **more)
    except OSError as error:
        raise CrawlError(f"cannot start a crawl: {error}") from None


def _run(task: dict[str, Any]) -> tuple[int, list[str]]:
    """The exit status, and the last lines of the log."""
    child, said = start_child("sitemapper.api.child", stderr=subprocess.PIPE), deque[str](maxlen=2)
    with child:
        assert child.stdin and child.stderr
        try:
            with child.stdin:
                json.dump(task, child.stdin)
            for line in child.stderr:  # through sys.stderr, which is what a notebook shows
                said.append(line.strip())
                sys.stderr.write(line)
        except BaseException:
            _stop(child)
            raise
    return child.returncode, [line for line in said if not line.startswith(("Crawling", "Re-crawling", "Resuming"))]


def _stop(child: "subprocess.Popen[str]") -> None:
    child.terminate()
    try:
        child.wait(_TIME_TO_STOP)
    except subprocess.TimeoutExpired:
        child.kill()
