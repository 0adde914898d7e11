import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import partial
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


# The groups of --help and of the manual.
SCOPE, FINDING, REQUESTS, LOGIN = "what to crawl", "what to find out", "requests", "logging in"
CRAWL_FILE, FOLDERS, WORKERS, OUTPUT = "the crawl file", "folders", "workers", "output"


@dataclass(frozen=True)
class Spec:
    group: str
    read: Callable[[str], object]
    metavar: str | None  # None for a flag that takes no value
    help: str
    setting: str | None = None  # the Scrapy setting that means the same
    repeats: bool = False
    secret: bool = False
    in_api: bool = False  # the app may take it: it names no file, folder, program or other server of this machine


def option(group: str, default: object, *spec: Any, **more: Any) -> Any:
    declared = Spec(group, *spec, **more)
    return field(default=default, repr=not declared.secret, metadata={"spec": declared})


api_option = partial(option, in_api=True)


def switch(group: str, text: str, default: bool | None = False, *, in_api: bool = False) -> Any:
    return option(group, default, values.boolean, None, text, in_api=in_api)


def api_choice(group: str, choices: str, text: str) -> Any:
    """The first of `a|b|c` is the default."""
    return api_option(group, choices.partition("|")[0], values.one_of(*choices.split("|")), choices, text)


@dataclass(frozen=True)
class Options:
    start: values.Start = api_option(SCOPE, MISSING, values.start, "URL", "where to start: a URL, or a folder of HTML")
    hosts: tuple[str, ...] = api_option(
        SCOPE, (), values.hosts, "LIST", "more hosts in scope: blog.example.com, *.example.com, or * for any"
    )
    include: tuple[str, ...] = api_option(
        SCOPE, (), values.patterns, "REGEX", "visit only URLs that match", repeats=True
    )
    exclude: tuple[str, ...] = api_option(SCOPE, (), values.patterns, "REGEX", "skip URLs that match", repeats=True)
    max_depth: int | None = api_option(
        SCOPE, None, values.whole_number(0), "N", "clicks from the start page, which is 0"
    )
    max_pages: int | None = api_option(SCOPE, None, values.whole_number(1), "N", "page URLs to request, nearest first")
    max_time: float | None = api_option(
        SCOPE, None, values.positive_duration, "TIME", "stop then, and write what there is"
    )
    robots: str = api_choice(SCOPE, "obey|ignore", "what to do about robots.txt")
    nofollow: str = api_choice(SCOPE, "follow|obey", "what to do about rel=nofollow")
    sitemaps: str = api_option(SCOPE, "auto", values.sitemaps, "auto|off|URL", "also visit what sitemaps list")
    drop_params: tuple[str, ...] = api_option(SCOPE, (), values.names, "LIST", "query parameters to remove; * for all")
    urls: str | None = option(SCOPE, None, values.line, "FILE", "also visit the URLs in this text, CSV or xlsx file")
    url_column: str | None = api_option(
        SCOPE, None, values.line, "NAME", "the column of such a file that holds the URLs"
    )
    traffic_column: str | None = api_option(SCOPE, None, values.line, "NAME", "its column of clicks or visits")

    check: tuple[str, ...] = api_option(
        FINDING, (), values.some_of(*CHECK_NAMES), "LIST", f"also verify: {', '.join(CHECK_NAMES)}"
    )
    render: str = api_choice(FINDING, "never|auto|always", "run JavaScript in Chromium")
    extract: tuple[tuple[str, str], ...] = api_option(
        FINDING, (), parse_selectors, "NAME=SELECTOR", "add a column, by CSS or xpath:", repeats=True
    )

    concurrency: int = api_option(
        REQUESTS, 8, values.whole_number(1), "N", "most requests open to one host", "CONCURRENT_REQUESTS_PER_DOMAIN"
    )
    delay: float = api_option(
        REQUESTS, 0, values.duration, "TIME", "least time between a host's requests", "DOWNLOAD_DELAY"
    )
    timeout: float = api_option(REQUESTS, 30, values.positive_duration, "TIME", "for one request", "DOWNLOAD_TIMEOUT")
    retries: int = api_option(
        REQUESTS, 2, values.whole_number(0), "N", "after network errors, 408, 429, 5xx", "RETRY_TIMES"
    )
    backoff: float = api_option(REQUESTS, 0.5, values.duration, "TIME", "wait before the first retry")
    backoff_multiplier: float = api_option(REQUESTS, 2, values.factor, "X", "growth of that wait with each retry")
    patience: float = api_option(REQUESTS, 60, values.duration, "TIME", "how long to wait for a site that is down")
    user_agent: str = api_option(
        REQUESTS, f"sitemapper/{__version__}", values.line, "TEXT", "how to introduce the crawler", "USER_AGENT"
    )
    insecure: bool = switch(REQUESTS, "accept invalid TLS certificates", in_api=True)
    external_cache: str | None = option(REQUESTS, None, values.line, "FILE", "remember the external links that worked")
    external_cache_age: float = option(REQUESTS, 7 * 86400, values.duration, "TIME", "for this long")

    header: tuple[tuple[str, str], ...] = api_option(
        LOGIN, (), values.headers, "'NAME: VALUE'", "send it to the site alone", repeats=True, secret=True
    )
    login: str | None = api_option(
        LOGIN, None, values.url_or_path, "URL", "log in first, through the form on this page"
    )
    login_field: tuple[tuple[str, str], ...] = api_option(
        LOGIN, (), values.pairs, "NAME=VALUE", "a field of that form, or NAME=env:VAR", repeats=True, secret=True
    )
    cookies: str = option(LOGIN, "start", values.line, "start|all|FILE", "which cookies last, or a cookies.txt")
    unsafe_links: bool = switch(LOGIN, "with credentials, follow links that log out or delete", in_api=True)

    db: str | None = option(
        CRAWL_FILE, None, values.line, "FILE", "keep the crawl: to resume, re-crawl, export or diff"
    )
    keep: int = api_option(CRAWL_FILE, 5, values.whole_number(1), "N", "how many ended crawls the crawl file keeps")
    bodies: str = api_choice(CRAWL_FILE, "auto|always|never", "keep the pages; auto: with db and no credentials")
    retry_failed: bool = switch(CRAWL_FILE, "repeat only the transient failures of the last crawl", in_api=True)

    base_url: str | None = option(FOLDERS, None, values.web_url, "URL", "where a folder is published")
    clean_urls: bool | None = switch(FOLDERS, "in a folder, /about finds about.html", None)
    markdown: bool | None = switch(FOLDERS, "check a folder's Markdown, though it has HTML too", None)
    source_dir: str | None = option(FOLDERS, None, values.line, "FOLDER", "where a folder's Markdown or templates are")

    redis: str | None = option(WORKERS, None, values.redis_url, "URL", "share the crawl between workers", secret=True)
    job: str | None = option(WORKERS, None, values.line, "NAME", "the shared crawl's name in Redis")
    fetch_only: bool = switch(WORKERS, "as a worker, only fetch: keep no copy and write nothing")

    skipped: bool = switch(OUTPUT, "also export the URLs that were not requested")
    all_edges: bool = switch(OUTPUT, "draw every link in dot, svg and png, and fold nothing")
    force: bool = switch(OUTPUT, "replace a sitemap, baseline or redirect rules, though the crawl has gaps")

    given: frozenset[str] = field(default=frozenset(), compare=False)  # the names of those that the user gave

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
        options = cls(**parsed, given=frozenset(parsed))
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


SPECS: dict[str, Spec] = {declared.name: declared.metadata["spec"] for declared in fields(Options) if declared.metadata}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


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
