"""Starting the app, serving its page, and putting errors into words."""

import socket
import sqlite3
import threading
import webbrowser
from contextlib import ExitStack, suppress
from importlib import resources
from pathlib import Path
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from filelock import FileLock, Timeout
from starlette.exceptions import HTTPException

from sitemapper.app import routes
from sitemapper.app.crawls import Crawls
from sitemapper.app.guard import Guard, is_token
from sitemapper.app.sites import OWN_FOLDER, Sites
from sitemapper.model.errors import CrawlError, SitemapperError, UsageError
from sitemapper.model.version import __version__

_TYPES = {".js": "text/javascript", ".css": "text/css"}


def serve(folder: Path, port: int, token: str, at_once: int, *, opens: bool) -> None:
    """Until a signal comes."""
    with ExitStack() as stack:
        try:
            (folder / OWN_FOLDER).mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / OWN_FOLDER / "lock", timeout=2))
        except Timeout:
            raise UsageError(f"{folder}: another `sitemapper serve` is using it") from None
        except OSError as error:
            raise CrawlError(f"{folder}: cannot keep crawl files there: {error.strerror}") from None
        try:
            listener = stack.enter_context(socket.create_server(("127.0.0.1", port)))
        except OSError as error:
            raise UsageError(f"--port: cannot listen on {port} ({error.strerror}); 0 picks a free port") from None
        crawls = Crawls(Sites(folder), at_once)
        stack.callback(crawls.close)
        app = create_app(crawls, token)
        print(address := f"http://127.0.0.1:{listener.getsockname()[1]}/?{urlencode({'token': token})}", flush=True)
        if opens:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        # No access log, which would hold the token.
        config = uvicorn.Config(app, log_level="error", access_log=False, ws="none", timeout_graceful_shutdown=1)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def create_app(crawls: Crawls, token: str) -> FastAPI:
    # The interactive docs would load their scripts from another host.
    app = FastAPI(title="sitemapper", version=__version__, docs_url=None, redoc_url=None)
    app.state.crawls, app.state.reports = crawls, {}
    app.include_router(routes.api)
    app.include_router(routes.reports)
    app.add_middleware(Guard, token=token)
    for kind in (HTTPException, RequestValidationError, SitemapperError, sqlite3.Error, OSError, Exception):
        app.add_exception_handler(kind, _explain)
    files = {file.name: file.read_bytes() for file in resources.files(__package__).joinpath("page").iterdir()}

    @app.get("/", include_in_schema=False)
    async def page(request: Request) -> Response:
        """It holds no data. After a reload the address has no token, and the page uses the one that it kept."""
        return HTMLResponse(files["index.html"], 200 if is_token(request.query_params.get("token"), token) else 401)

    @app.get("/page/{name}", include_in_schema=False)
    async def page_file(name: str) -> Response:
        if name not in files or Path(name).suffix not in _TYPES:
            raise HTTPException(404)
        return Response(files[name], media_type=_TYPES[Path(name).suffix])

    return app


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            status, words = error.status_code, error.detail
        case RequestValidationError():  # without the values, which may be secrets
            status, words = 422, "; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        case SitemapperError():
            status, words = 422 if isinstance(error, UsageError) else 500, str(error)
        case _:
            status, words = 500, f"The app could not do that: {error}"
    return JSONResponse({"detail": words.encode(errors="replace").decode()}, status)
