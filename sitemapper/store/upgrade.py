"""Bringing a crawl file of an earlier format up to date, within the caller's transaction."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec

from sitemapper.model.facts import Facts, Reference, Targets, Visit
from sitemapper.model.queued_url import ASSET_PRIORITY, EXTERNAL_PRIORITY, Kind
from sitemapper.model.traffic import Traffic
from sitemapper.store import database
from sitemapper.store.run import Run
from sitemapper.store.url_ids import UrlIds
from sitemapper.store.visits import Visits

_OLD_TABLES = ("runs", "visits", "urls", "shapes")
_SAME_FACTS = (
    "status", "reason", "detail", "content_type", "size", "digest", "last_modified", "redirect_to",
    "redirect_fragment", "sets_cookie", "title", "canonical", "noindex", "rendered", "empty_shell", "anchors", "shape",
    "phrases", "sitemaps",
)  # fmt: skip
_SAME_TARGETS = ("links", "external_links", "repeats", "invalid_links", "stylesheets", "scripts", "media")


def upgrade(connection: sqlite3.Connection, version: int) -> None:
    """The views of a crawl that had ended stay empty until its records are written."""
    if version == 0:
        database.create_tables(connection)
    elif version == 1:
        _from_version_1(connection)
    elif version == 2:
        _from_version_2(connection)


def _from_version_2(connection: sqlite3.Connection) -> None:
    connection.execute("ALTER TABLE runs ADD COLUMN paused INTEGER NOT NULL DEFAULT 0")
    connection.execute("ALTER TABLE records ADD COLUMN segment TEXT")
    database.create_tables(connection)
    for run in Run.all(connection, UrlIds(connection)):
        sql = "SELECT u.url, weight FROM weights w JOIN urls u ON u.id = w.url WHERE run = ?"
        if weights := connection.execute(sql, (run.id,)).fetchall():
            names = ["clicks"]  # as its workbook called them, whatever the list did
            run.annotate("traffic", Traffic(names, names, names, rows={url: [weight] for url, weight in weights}))
        for visit, _ in run.records.read() if run.options.extract else ():
            run.records.write_extracted(visit.url, visit.facts.extracted)
    connection.execute("DROP TABLE weights")


def _from_version_1(connection: sqlite3.Connection) -> None:
    execute = connection.execute
    for table in _OLD_TABLES:
        execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    database.create_tables(connection)
    execute("INSERT INTO runs SELECT *, 0 FROM old_runs")
    execute("INSERT INTO shapes SELECT * FROM old_shapes")
    execute("INSERT OR IGNORE INTO urls (url) SELECT url FROM old_urls ORDER BY id")
    priority = f"iif(kind = {Kind.EXTERNAL:d}, {EXTERNAL_PRIORITY}, iif(kind = {Kind.ASSET:d}, {ASSET_PRIORITY}, rank))"
    execute(
        f"INSERT INTO queue SELECT run, u.id, kind, lane, state, {priority}, hops, chain, rule, listed, again "
        "FROM old_urls o JOIN urls u ON u.url = o.url"
    )
    ids = UrlIds(connection)
    for (run,) in execute("SELECT id FROM runs ORDER BY id").fetchall():
        visits = Visits(connection, ids, run)
        for url, kind, blob in execute("SELECT url, kind, facts FROM old_visits WHERE run = ?", (run,)):
            try:
                visits.put(*_convert(url, Kind(kind), json.loads(zlib.decompress(blob))))
            except (zlib.error, ValueError, TypeError, msgspec.ValidationError) as error:
                raise sqlite3.DatabaseError(f"the facts of {url} cannot be read: {error}") from None
    for table in _OLD_TABLES:
        execute(f"DROP TABLE old_{table}")


def _convert(url: str, kind: Kind, old: dict[str, Any]) -> tuple[Visit, list[Reference]]:
    """Its validators are left behind, so the next crawl fetches the page and learns what version 1 did not keep."""
    facts = msgspec.convert({"outcome": old.get("outcome", "skipped"), **_only(_SAME_FACTS, old)}, Facts)
    facts.robots_failed = (facts.detail or "").startswith("robots.txt answered")
    follow = old.get("follow", dict.fromkeys(old.get("links", ()), 0))
    if kind == Kind.SITEMAP:
        facts.listed = old.pop("links", [])
    targets = msgspec.convert(_only(_SAME_TARGETS, old), Targets)
    targets.other_assets = old.get("css_assets", [])
    targets.fragments = {target: list(named) for target, named in old.get("fragments", {}).items()}
    flags = {name: old.get(name, False) for name in ("repeated", "dropped")}
    visit = Visit(url, kind, facts, targets, follow, old.get("elapsed_ms"), **flags)
    return visit, list(_references(targets, old))


def _references(targets: Targets, old: dict[str, Any]) -> Iterator[Reference]:
    links = targets.links + targets.external_links
    texts = dict(zip(links, old.get("texts", ()), strict=False))
    for url in links:
        yield from [Reference(url, "", texts.get(url, ""), region="")] * targets.repeats.get(url, 1)
    for url, named in old.get("fragments", {}).items():
        yield from (Reference(url, f"#{name}", text, region="", role="fragment") for name, text in named.items())
    yield from (Reference(href, href, region="", role="invalid") for href in targets.invalid_links)
    assets = {"stylesheet": targets.stylesheets, "script": targets.scripts, "media": targets.media}
    for role, found in (assets | {"other": targets.other_assets}).items():
        yield from (Reference(url, "", region="", role=role) for url in found)


def _only(names: tuple[str, ...], old: dict[str, Any]) -> dict[str, Any]:
    return {name: old[name] for name in names if name in old}
