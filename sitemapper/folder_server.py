"""Serving a folder of built HTML on loopback, as a plain static host would."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sitemapper.errors import CrawlError, UsageError
from sitemapper.store.reading import read_runs


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def list_directory(self, path: Any) -> None:
        self.send_error(HTTPStatus.NOT_FOUND)  # a listing would hide a missing index page

    def send_head(self) -> Any:
        del self.headers["If-Modified-Since"]  # it counts whole seconds, and a build may take less
        return super().send_head()

    def log_message(self, format: str, *args: Any) -> None:
        """The crawl has its own log."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The crawler hangs up on large files."""


@contextmanager
def serve(folder: Path, db: str | None) -> Iterator[str]:
    """Gives the start URL."""
    if not any((folder / name).is_file() for name in ("index.html", "index.htm")):
        raise CrawlError(f"{folder}: has no index.html to start from")
    port = _earlier_port(folder, db)
    try:
        server = _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise CrawlError(f"{folder}: cannot serve it on port {port}, as {db} needs: {error.strerror}") from None
    os.environ["no_proxy"] = ",".join(filter(None, (os.getenv("no_proxy") or os.getenv("NO_PROXY"), "127.0.0.1")))
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/"
    finally:
        server.shutdown()
        server.server_close()


def _earlier_port(folder: Path, db: str | None) -> int:
    """A crawl file's URLs hold the port, so a second run needs the same one."""
    if db:
        with suppress(UsageError), read_runs(Path(db).expanduser()) as runs:  # the crawl reports a bad file
            if runs[-1].plan.folder == str(folder):
                return urlsplit(runs[-1].start).port or 0
    return 0
