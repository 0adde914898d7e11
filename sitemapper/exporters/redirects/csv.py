"""Redirects as a table, for a plugin or a CDN to import and for a person to review."""

import csv
import io
from collections.abc import Iterator

from sitemapper.migration.redirects import RedirectPlan
from sitemapper.model.text import spreadsheet_safe

COLUMNS = ("old_url", "new_url", "status", "suggestion", "review")


def redirect_rows(plan: RedirectPlan) -> Iterator[tuple[str, str | None, int | None, str | None, str | None]]:
    """A row to review has no `new_url`, so that importing the table as it is makes no unsure rule."""
    yield from ((each.source, each.target, each.status, None, None) for each in plan.redirects.values())
    yield from ((url.source, None, None, url.suggestion, url.reason) for url in plan.unmatched)


def csv_rules(plan: RedirectPlan) -> str:
    text = io.StringIO()
    rows = ([spreadsheet_safe(str(cell or "")) for cell in row] for row in redirect_rows(plan))
    csv.writer(text).writerows([COLUMNS, *rows])
    return text.getvalue()
