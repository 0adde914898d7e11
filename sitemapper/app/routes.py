"""The API. A route that may wait is a plain function, which runs in a thread, so the event loop never does."""

import secrets
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, Response
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from sitemapper.app import downloads, options, rows
from sitemapper.app.crawls import Crawls
from sitemapper.app.guard import MAX_UPLOAD_BYTES, REPORT_POLICY
from sitemapper.app.results import contents_of
from sitemapper.app.sites import SiteFile
from sitemapper.model.errors import UsageError
from sitemapper.options import read_option

MAX_LIMIT = 10_000
_BYTES = "application/octet-stream"  # for every download, so that no browser shows one as a page

api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])  # the guard checks it
reports = APIRouter(include_in_schema=False)


class CrawlStatus(BaseModel):
    id: str
    start: str | None
    state: Literal["queued", "running", "done", "stopped", "failed"]
    done: int = Field(description="URLs that were requested")
    queued: int = Field(description="URLs that are waiting")
    error: str | None
    errors: int | None = Field(description="requests that failed so far")
    phase: Literal["queued", "crawling", "auditing", "stopping"] | None
    rate: float = Field(description="URLs a second")
    latest: list[dict[str, Any]]
    notices: list[dict[str, Any]] = Field(description="each has `text`, and may have a `remedy` with options to resume")
    began: str
    options: dict[str, str]
    needs: dict[str, list[str]] = Field(description="the credentials to give again, by option")
    can_resume: bool
    has_result: bool
    result: dict[str, Any] | None = Field(description="the counts of the last result, its gaps, and the trend")


class Items(BaseModel):
    total: int
    items: list[dict[str, Any]]


class Paging(BaseModel):
    offset: int
    limit: int


async def _crawls(request: Request) -> Crawls:
    crawls: Crawls = request.app.state.crawls
    return crawls


async def _paging(
    offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=0, le=MAX_LIMIT)] = 100
) -> Paging:
    return Paging(offset=offset, limit=limit)


AllCrawls = Annotated[Crawls, Depends(_crawls)]
Stretch = Annotated[Paging, Depends(_paging)]
Given = Annotated[dict[str, Any], Body()]
Changes = Annotated[dict[str, Any] | None, Body()]


def _site(id: str, crawls: AllCrawls) -> SiteFile:
    return crawls.sites.get(id)


OneSite = Annotated[SiteFile, Depends(_site)]


@api.get("/options")
def list_options(crawls: AllCrawls) -> dict[str, Any]:
    """The options and formats that the API takes."""
    limits = {"folder": str(crawls.sites.folder), "max_upload_bytes": MAX_UPLOAD_BYTES}
    return {"options": options.describe_options(), "formats": downloads.FORMATS} | limits


@api.post("/lists", status_code=201)
async def upload_list(request: Request, crawls: AllCrawls, name: str = "list.txt") -> dict[str, str]:
    """The body is a text, CSV, xlsx or zip file. Give the answer's `id` as a crawl's `list`."""
    return {"id": await run_in_threadpool(crawls.sites.add_list, name, await request.body())}


@api.post("/crawls", status_code=202, response_model=CrawlStatus, openapi_extra=options.request_schema("start"))
def start_crawl(body: Given, crawls: AllCrawls) -> object:
    """A site that was crawled before keeps its id, and gains a history."""
    given = {name: text for name, text in options.read_given(body).items() if body[name] is not None}
    return crawls.describe(crawls.start(given))


@api.get("/crawls", response_model=list[CrawlStatus])
def list_crawls(crawls: AllCrawls) -> object:
    """The latest first."""
    return sorted(map(crawls.describe, crawls.sites.all()), key=lambda crawl: crawl["began"], reverse=True)


@api.get("/crawls/{id}", response_model=CrawlStatus)
def get_crawl(site: OneSite, crawls: AllCrawls) -> object:
    return crawls.describe(site)


@api.delete("/crawls/{id}", status_code=204)
def delete_crawl(site: OneSite, crawls: AllCrawls) -> None:
    """With its crawl file, and so its history."""
    crawls.delete(site)


@api.post("/crawls/{id}/stop", status_code=202, response_model=CrawlStatus)
def stop_crawl(site: OneSite, crawls: AllCrawls) -> object:
    crawls.stop(site)
    return crawls.describe(site)


@api.post("/crawls/{id}/resume", status_code=202, response_model=CrawlStatus, openapi_extra=options.request_schema())
def resume_crawl(site: OneSite, crawls: AllCrawls, body: Changes = None) -> object:
    """The body may change options, and must repeat any credentials."""
    return crawls.describe(crawls.repeat(site, options.read_given(body or {}), anew=False))


@api.post("/crawls/{id}/recrawl", status_code=202, response_model=CrawlStatus, openapi_extra=options.request_schema())
def crawl_again(site: OneSite, crawls: AllCrawls, body: Changes = None) -> object:
    """From the start, with the same options. The body is as for `resume`."""
    return crawls.describe(crawls.repeat(site, options.read_given(body or {}), anew=True))


@api.get("/crawls/{id}/pages", response_model=Items)
def list_pages(site: OneSite, crawls: AllCrawls, stretch: Stretch) -> Response:
    """The records, by depth and then URL."""
    return _items(crawls.results.lists(site), "pages", stretch)


@api.get("/crawls/{id}/findings", response_model=Items)
def list_findings(
    site: OneSite, crawls: AllCrawls, stretch: Stretch, change: Literal["new", "fixed"] | None = None
) -> Response:
    """As in the JSON of `audit`. With `change`, in brief, those that are new or fixed since the crawl before."""
    return _items(crawls.results.lists(site), change or "findings", stretch)


@api.get("/crawls/{id}/causes", response_model=Items)
def list_causes(site: OneSite, crawls: AllCrawls, stretch: Stretch) -> Response:
    """The findings, grouped by the edit that fixes them. The most harmful come first."""
    return _items(crawls.results.lists(site), "causes", stretch)


@api.get("/crawls/{id}/at-risk", response_model=Items)
def list_pages_at_risk(site: OneSite, crawls: AllCrawls, stretch: Stretch) -> Response:
    """Pages that the crawl's list gave traffic for, and that are losing it."""
    return _items(crawls.results.lists(site), "at_risk", stretch)


@api.get("/crawls/{id}/search", response_model=Items)
def search_pages(
    site: OneSite,
    crawls: AllCrawls,
    stretch: Stretch,
    q: Annotated[str, Query(max_length=2000)],
    by: Literal["words", "selector"] = "words",
    without: bool = False,
) -> Response:
    """As `sitemapper search`."""
    return _json(crawls.results.search(site, q, by, without, stretch.offset, stretch.limit))


@api.get("/crawls/{id}/markdown")
def get_markdown(site: OneSite, crawls: AllCrawls, url: str) -> dict[str, str]:
    """A kept page's main content."""
    return crawls.results.markdown(site, url)


@api.get("/crawls/{id}/export", response_class=FileResponse)
def export(
    site: OneSite, crawls: AllCrawls, format: str, extract: Annotated[list[str] | None, Query()] = None
) -> Response:
    """`extract` is `NAME=SELECTOR`, and adds a column from the kept pages."""
    path, name = _exported(site, crawls, format, extract or []), downloads.file_name(format)
    with path.open("rb") as file:
        is_in_parts = format == "sitemap" and file.read(2) == b"PK"
    return FileResponse(path, media_type=_BYTES, filename="sitemaps.zip" if is_in_parts else name)


@api.post("/crawls/{id}/report")
def make_report(site: OneSite, crawls: AllCrawls, request: Request) -> dict[str, str]:
    """A `url` at which a browser can show the report. It needs no token, and gives access to nothing else."""
    path, tickets = _exported(site, crawls, "html", []), request.app.state.reports
    return {"url": f"/reports/{tickets.setdefault(path, secrets.token_urlsafe(24))}"}


@reports.get("/reports/{ticket}")
def show_report(ticket: str, request: Request) -> Response:
    for path, known in list(request.app.state.reports.items()):
        if secrets.compare_digest(ticket.encode(), known.encode()) and path.exists():
            return FileResponse(path, media_type="text/html", headers={"content-security-policy": REPORT_POLICY})
    raise HTTPException(404, "This report's address has expired. Open the report from the app again.")


@api.get("/crawls/{id}/diff")
def compare(
    site: OneSite,
    crawls: AllCrawls,
    stretch: Stretch,
    old: str | None = None,
    section: Literal["added", "removed", "moved", "broken", "fixed", "changed"] | None = None,
    format: str | None = None,
) -> Response:
    """What changed since the crawl `old`, or else since this site's crawl before.

    Gives the counts and caveats; or the entries of one `section`; or a `format` of `sitemapper diff`, such as nginx.
    """
    if format is not None and format not in downloads.DIFF_FILES:
        raise UsageError(f"format: expected one of {', '.join(downloads.DIFF_FILES)}")
    other = crawls.sites.get(old) if old else site
    if other is site and not contents_of(site).has_earlier:
        raise HTTPException(409, "This site has been crawled only once. Crawl it again to see what changed.")
    earlier = contents_of(other)
    task = {"task": "compare", "old_file": str(other.file), "old_run": None if other is site else earlier.run}
    path = crawls.results.make(site, task, earlier.stamp)
    if format:
        headers = {"content-disposition": f'attachment; filename="{downloads.DIFF_FILES[format]}"'}
        return Response(rows.read_file(path, format), media_type=_BYTES, headers=headers)
    return _items(path, section, stretch) if section else _json(rows.read_file(path, "summary"))


def _exported(site: SiteFile, crawls: Crawls, form: str, extract: list[str]) -> Path:
    if form not in downloads.FORMATS:
        raise UsageError(f"format: expected one of {', '.join(downloads.FORMATS)}")
    read_option("extract", extract)
    return crawls.results.make(site, {"task": "export", "form": form, "extract": extract})


def _items(path: Path, name: str, stretch: Paging) -> Response:
    return _json(rows.read_rows(path, name, stretch.offset, stretch.limit))


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")
