import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from sitemapper.model.errors import UsageError
from sitemapper.model.scope import Scope
from sitemapper.model.urls import Resolver
from sitemapper.model.version import __version__
from sitemapper.options import values
from sitemapper.options.selectors import parse_selectors

_PLAIN_HEADER = re.compile(
    r"accept(?:-.*)?|user-agent|referer|origin|from|host|dnt|cache-control|pragma|connection|save-data|priority"
    r"|upgrade-insecure-requests|sec-(?:ch|fetch|gpc).*|x-requested-with|x-forwarded-(?:for|host|proto)",
    re.IGNORECASE,
)
CHECK_NAMES = ("assets", "external", "fragments", "soft-404", "content")


@dataclass(frozen=True)
class Spec:
    read: Callable[[str], object]
    metavar: str | None  # None for a flag that takes no value
    help: str
    setting: str | None = None  # the Scrapy setting that means the same
    repeats: bool = False
    secret: bool = False


def option(default: object, *spec: Any, **more: Any) -> Any:
    declared = Spec(*spec, **more)
    return field(default=default, repr=not declared.secret, metadata={"spec": declared})


@dataclass(frozen=True)
class Options:
    start: values.Start = option(MISSING, values.start, "URL", "where to start: a URL, or a folder of HTML")
    hosts: tuple[str, ...] = option(
        (), values.hosts, "LIST", "more hosts in scope: blog.example.com, *.example.com, or * for any"
    )
    include: tuple[str, ...] = option(
        (), values.patterns, "REGEX", "visit only URLs that match; repeatable", repeats=True
    )
    exclude: tuple[str, ...] = option((), values.patterns, "REGEX", "skip URLs that match; repeatable", repeats=True)
    max_depth: int | None = option(None, values.whole_number(0), "N", "clicks from the start page, which is 0")
    max_pages: int | None = option(None, values.whole_number(1), "N", "page URLs to request, nearest first")
    max_time: float | None = option(None, values.positive_duration, "TIME", "stop then, and write what there is")
    concurrency: int = option(
        8, values.whole_number(1), "N", "most requests open to one host", "CONCURRENT_REQUESTS_PER_DOMAIN"
    )
    delay: float = option(0, values.duration, "TIME", "least time between requests to one host", "DOWNLOAD_DELAY")
    timeout: float = option(30, values.positive_duration, "TIME", "for one whole request", "DOWNLOAD_TIMEOUT")
    retries: int = option(2, values.whole_number(0), "N", "after network errors, 408, 429, 5xx", "RETRY_TIMES")
    backoff: float = option(0.5, values.duration, "TIME", "wait before the first retry")
    backoff_multiplier: float = option(2, values.factor, "X", "growth of that wait with each retry")
    robots: str = option("obey", values.one_of("obey", "ignore"), "obey|ignore", "what to do about robots.txt")
    sitemaps: str = option("auto", values.sitemaps, "auto|off|URL", "also visit what sitemaps list")
    drop_params: tuple[str, ...] = option(
        (), values.names, "LIST", "query parameters to remove besides tracking ones; * for all"
    )
    header: tuple[tuple[str, str], ...] = option(
        (), values.headers, "'NAME: VALUE'", "send it to the site alone; repeatable", repeats=True, secret=True
    )
    user_agent: str = option(
        f"sitemapper/{__version__}", values.line, "TEXT", "how to introduce the crawler", "USER_AGENT"
    )
    insecure: bool = option(False, values.boolean, None, "accept invalid TLS certificates")
    check: tuple[str, ...] = option((), values.some_of(*CHECK_NAMES), "LIST", f"also verify: {', '.join(CHECK_NAMES)}")
    skipped: bool = option(False, values.boolean, None, "also export the URLs that were not requested")
    all_edges: bool = option(False, values.boolean, None, "draw every link in dot, svg and png, and fold nothing")
    render: str = option(
        "never", values.one_of("never", "auto", "always"), "never|auto|always", "run JavaScript in Chromium"
    )
    db: str | None = option(None, values.line, "FILE", "keep the crawl file: to resume, re-crawl, export or diff")
    redis: str | None = option(None, values.redis_url, "URL", "share the crawl between workers", secret=True)
    job: str | None = option(None, values.line, "NAME", "the shared crawl's name in Redis")
    keep: int = option(5, values.whole_number(1), "N", "how many ended crawls the crawl file keeps")
    patience: float = option(60, values.duration, "TIME", "how long to wait for a site that is out")
    retry_failed: bool = option(False, values.boolean, None, "repeat only the transient failures of the last crawl")
    fetch_only: bool = option(False, values.boolean, None, "as a worker, only fetch: keep no copy and write nothing")
    urls: str | None = option(None, values.line, "FILE", "also visit the URLs in this text, CSV or xlsx file")
    url_column: str | None = option(None, values.line, "NAME", "the column of such a file that holds the URLs")
    extract: tuple[tuple[str, str], ...] = option(
        (), parse_selectors, "NAME=SELECTOR", "add a column, by CSS or xpath:; repeatable", repeats=True
    )
    login: str | None = option(None, values.url_or_path, "URL", "log in first, through the form on this page")
    login_field: tuple[tuple[str, str], ...] = option(
        (), values.pairs, "NAME=VALUE", "a field of that form, or NAME=env:VAR; repeatable", repeats=True, secret=True
    )
    cookies: str = option("start", values.line, "start|all|FILE", "which cookies last, or a cookies.txt to start with")
    nofollow: str = option("follow", values.one_of("follow", "obey"), "follow|obey", "what to do about rel=nofollow")
    unsafe_links: bool = option(False, values.boolean, None, "with credentials, follow links that log out or delete")
    base_url: str | None = option(None, values.web_url, "URL", "where a folder is published")
    clean_urls: bool | None = option(None, values.boolean, None, "in a folder, /about finds about.html")
    source_dir: str | None = option(None, values.line, "FOLDER", "where a folder's Markdown or templates are")
    external_cache: str | None = option(None, values.line, "FILE", "remember the external links that worked")
    external_cache_age: float = option(7 * 86400, values.duration, "TIME", "for this long")

    @property
    def has_credentials(self) -> bool:
        return bool(self.start.login or self.login or self.cookie_file) or any(is_credential(n) for n, _ in self.header)

    def may_get_credentials(self, url: str, scope: Scope, *, wildcards: bool = False) -> bool:
        """Only a host that the user named may, and over http only where the user wrote http://."""
        is_named = scope.trusts(url) or (wildcards and scope.names(url))
        return is_named and (url.startswith("https:") or self.start.url.startswith("http:"))

    @property
    def has_session(self) -> bool:
        """Whether the credentials are cookies, which a site may stop honouring at any time."""
        return bool(self.login or self.cookie_file) or any(name.lower() == "cookie" for name, _ in self.header)

    @property
    def cookie_file(self) -> Path | None:
        return None if self.cookies in ("all", "start") else Path(self.cookies).expanduser()

    def login_values(self) -> dict[str, str]:
        """`login_field`, with each `env:VAR` looked up."""
        try:
            return {name: values.from_environment(value) for name, value in self.login_field}
        except ValueError as error:
            raise UsageError(f"login_field: {error}") from None

    @classmethod
    def parse(cls, given: Mapping[str, object]) -> Self:
        """Read options given as text, or as the Python values that print as such text."""
        parsed = {name: read_option(name, value) for name, value in given.items() if value is not None}
        if "start" not in parsed:
            raise UsageError("start: required, as in -a start=https://example.com/")
        options = cls(**parsed)
        options._check_together()
        return options

    def scope(self) -> Scope:
        return Scope(self.start.url, self.hosts, self.drop_params, routes=self.render != "never")

    def _check_together(self) -> None:
        if "*" in self.hosts and self.max_depth is self.max_pages is self.max_time is None:
            raise UsageError("hosts: * is the open web, so it needs max_depth, max_pages or max_time")
        if (self.redis is None) != (self.job is None):
            raise UsageError("redis and job: give both, as in redis=redis://localhost:6379/0 job=NAME")
        if self.retry_failed and self.redis:
            raise UsageError("retry_failed: it works on a crawl file, without redis")
        if self.fetch_only and (not self.redis or self.db):
            raise UsageError("fetch_only: it is for a worker, so it needs redis and job, and takes no db")
        if self.login_field and not self.login:
            raise UsageError("login_field: needs login, the URL of the page with the form")
        if self.login and not self.login_values():
            raise UsageError("login: needs login_field, once for each field to fill in, as in user=ada")
        if self.sitemaps not in ("auto", "off"):
            sitemap, scope = Resolver(self.start.url).resolve(self.sitemaps), self.scope()
            if not sitemap or not (sitemap in scope or scope.trusts(sitemap)):
                raise UsageError("sitemaps: expected a URL in scope; add its host to hosts")


SPECS: dict[str, Spec] = {declared.name: declared.metadata["spec"] for declared in fields(Options)}

# The options of the first release. A user's spider may have an attribute that is named as a later one.
FIRST_OPTIONS = frozenset(list(SPECS)[: list(SPECS).index("job") + 1])


def is_credential(header: str) -> bool:
    """Any header may hold a secret, except those that browsers and proxies send of their own."""
    return not _PLAIN_HEADER.fullmatch(header)


def option_text(name: str, value: object) -> str:
    """A value from Python or a config file, as it would be typed."""
    if name not in SPECS:
        close = difflib.get_close_matches(name, SPECS, n=1)
        hint = f"did you mean {close[0]}?" if close else "`sitemapper crawl --help` lists them"
        raise UsageError(f"{name}: no such option; {hint}")
    if isinstance(value, Mapping):
        value = [f"{key}{': ' if name == 'header' else '='}{each}" for key, each in value.items()]
    if isinstance(value, list | tuple | set):
        value = ("\n" if SPECS[name].repeats else ",").join(map(str, value))
    return str(value)


def read_option(name: str, value: object) -> Any:
    text = option_text(name, value)
    try:
        return SPECS[name].read(text)
    except ValueError as error:
        raise UsageError(f"{name}: {error}") from None
