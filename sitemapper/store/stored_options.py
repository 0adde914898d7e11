"""The options that shape a map. They are stored with it, so none is a secret."""

import json
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Self

import msgspec

from sitemapper.model.parse_options import ParseOptions
from sitemapper.model.queued_url import Kind
from sitemapper.model.scope import Scope
from sitemapper.options import CHECK_NAMES, Options
from sitemapper.store.publisher import Publisher

READER_VERSION = 1  # raise it when pages come to be read differently, so that no 304 repeats the old facts
_SITE = ("start", "hosts", "include", "exclude", "drop_params", "is_listing")

Segments = list[tuple[str, str]]  # the name and pattern of each


@dataclass(frozen=True)
class CrawlMode:
    """What a command asks of a crawl, beyond its options."""

    folder: str | None = None  # the site is read from there
    is_listing: bool = False  # request `more_urls` on any host, and follow redirects but no links
    asked_old_paths: bool = False  # `more_urls` are the paths of an earlier site
    more_urls: Collection[str] = field(default=(), repr=False)  # hrefs, to visit like sitemap entries
    recheck: Collection[str] = field(default=(), repr=False)  # hrefs that an output may drop only if they are gone
    is_check: bool = False  # it judges the site as it is now, so it resumes only after `max_time`
    never_resumes: bool = False  # not even then
    needs_pages: bool = False  # so they are kept, in a temporary file if not in the crawl file
    is_offline: bool = False  # the folder is read with no request
    from_config: Collection[str] = ()  # the options that a config file gave
    segments: Segments = field(default_factory=list)
    publisher: Publisher | None = None  # the command's own, which then finishes the crawl too


@dataclass(frozen=True)
class StoredOptions:
    start: str
    scheme_guessed: bool = False
    folder: str | None = None
    hosts: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    drop_params: tuple[str, ...] = ()
    max_depth: int | None = None
    max_pages: int | None = None
    robots: str = "obey"
    sitemaps: str = "auto"
    check: tuple[str, ...] = ()
    render: str = "never"
    extract: tuple[tuple[str, str], ...] = ()
    nofollow: str = "follow"
    skips_unsafe: bool = False
    base_url: str | None = None
    clean_urls: bool | None = None
    is_listing: bool = False
    asked_old_paths: bool = False
    markdown: bool | None = None
    has_credentials: bool = False
    keeps_pages: bool = False
    accepts_shell: bool = False  # the user stated render=never
    reader: int = 0

    @classmethod
    def of(cls, options: Options, mode: CrawlMode) -> Self:
        may_keep = bool(options.db) and not options.has_credentials
        same = {field.name: getattr(options, field.name) for field in fields(cls) if hasattr(options, field.name)}
        same |= {field.name: getattr(mode, field.name) for field in fields(cls) if hasattr(mode, field.name)}
        same |= {
            "start": options.scope().normalize(options.start.url),
            "scheme_guessed": options.start.scheme_guessed,
            "accepts_shell": "render" in options.given,
            "keeps_pages": options.bodies == "always" or mode.needs_pages or (options.bodies == "auto" and may_keep),
            "reader": READER_VERSION,
            "skips_unsafe": options.has_credentials and not options.unsafe_links,
        }
        if not mode.folder:  # one config file may serve both a folder and its site
            same |= {"base_url": None, "clean_urls": None, "markdown": None}
        return cls(**same)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            return msgspec.convert(json.loads(text), cls)
        except (ValueError, TypeError, msgspec.ValidationError) as error:
            raise sqlite3.DatabaseError(f"its options cannot be read: {error}") from None

    def to_json(self) -> str:
        return json.dumps(vars(self))

    def checks_not_made(self) -> list[str]:
        return [name for name in CHECK_NAMES if name not in self.check]

    def scope(self, is_outside_base: Callable[[str], bool] = lambda url: False) -> Scope:
        hosts = (*self.hosts, "*") if self.is_listing else self.hosts
        routes = self.render != "never"
        return Scope(self.start, hosts, self.drop_params, routes, self.base_url, is_outside_base, self.skips_unsafe)

    def other_site(self, other: "StoredOptions") -> str | None:
        """The first option by which `other` maps something else."""
        if self.folder and self.folder == other.folder:  # version 1 gave a folder's URLs a port of the moment
            return next((name for name in _SITE[1:] if getattr(self, name) != getattr(other, name)), None)
        return next((name for name in _SITE if getattr(self, name) != getattr(other, name)), None)

    def reads_like(self, other: "StoredOptions") -> bool:
        """Whether a page stored under `other` holds just what these options would read from it."""
        same = ("start", "render", "extract", "skips_unsafe", "base_url", "clean_urls", "markdown")
        has_same_checks = set(self.check) - {"external"} == set(other.check) - {"external"}
        return has_same_checks and all(getattr(self, name) == getattr(other, name) for name in same)

    @lru_cache(maxsize=64)  # noqa: B019 (a process has a few of these at most)
    def parse_options(
        self, kind: Kind, *, in_scope: bool = True, is_start: bool = False, agent: str = "sitemapper"
    ) -> ParseOptions:
        is_page = kind == Kind.PAGE
        return ParseOptions(
            kind,
            is_start,
            agent,
            routes=self.render != "never",
            css="assets" in self.check and in_scope,
            inline_css="assets" in self.check and is_page,
            anchors="fragments" in self.check and is_page,
            phrases="soft-404" in self.check,
            content="content" in self.check and kind in (Kind.PAGE, Kind.SITEMAP),
            selectors=self.extract if is_page else (),
            keep=self.keeps_pages and kind in (Kind.PAGE, Kind.SITEMAP),
            scripted_links=self.skips_unsafe and is_page,
        )
