"""A diff as text, JSON, a workbook or redirect rules."""

import io
import json
from collections import Counter
from functools import cached_property
from itertools import chain

from sitemapper.exporters.redirects.apache import apache_rules
from sitemapper.exporters.redirects.netlify import netlify_rules
from sitemapper.exporters.redirects.nginx import nginx_rules
from sitemapper.exporters.table import Rows, write_csv
from sitemapper.exporters.workbook import Cell, Workbook
from sitemapper.migration.comparison import Diff, Entry
from sitemapper.migration.planning import plan_redirects
from sitemapper.migration.redirects import RedirectPlan
from sitemapper.model.text import counted, printable

RULE_WRITERS = {"nginx": nginx_rules, "apache": apache_rules, "netlify": netlify_rules}
_REDIRECT_COLUMNS = ["old_url", "new_url", "status", "suggestion", "review"]

# Worst first.
_COLUMNS = {
    "removed": ("url", "detail", "suggestion", "confidence"),
    "broken": ("url", "detail", "suggestion", "confidence"),
    "moved": ("url", "to", "status", "hops", "problems", "changes", "suggestion", "confidence"),
    "changed": ("url", "problems", "changes", "suggestion", "confidence"),
    "fixed": ("url", "detail"),
    "added": ("url",),
}


class DiffWriter:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff

    @cached_property
    def plan(self) -> RedirectPlan:
        return plan_redirects(self._diff)

    def render(self, format_name: str) -> bytes:
        file = io.BytesIO()
        if format_name == "xlsx":
            self._write_workbook(file)
        elif format_name == "csv":
            write_csv(file, _REDIRECT_COLUMNS, self._redirect_rows())
        elif format_name in RULE_WRITERS:
            file.write(RULE_WRITERS[format_name](self.plan).encode(errors="replace"))
        else:
            text = json.dumps(self._diff.sections, indent=2) + "\n" if format_name == "json" else self._text()
            file.write(text.encode(errors="replace"))
        return file.getvalue()

    def _redirect_rows(self) -> Rows:
        """A row to review has no `new_url`, so that importing the table as it is makes no unsure rule."""
        yield from ((each.source, each.target, each.status, None, None) for each in self.plan.redirects.values())
        yield from ((url.source, None, None, url.suggestion, url.reason) for url in self.plan.unmatched)

    def _text(self) -> str:
        lines = []
        for name in _COLUMNS:
            if entries := sorted(self._diff.sections[name], key=lambda entry: not entry.get("problems")):
                lines += [f"{name} ({len(entries):,})", *(f"  {_describe(entry)}" for entry in entries), ""]
        return "".join(f"{printable(line)}\n" for line in [*lines, *self._summary()])

    def _summary(self) -> list[str]:
        sections = self._diff.sections
        counts = ", ".join(f"{len(entries):,} {name}" for name, entries in sections.items() if entries)
        lines = [f"{counts or 'No differences'}."]
        problems = Counter(name for entry in chain(*sections.values()) for name in entry.get("problems", ()))
        if problems:
            lines.append(f"Problems: {', '.join(f'{count:,} {name}' for name, count in problems.most_common())}.")
        if sure := sum(entry["confidence"] == "high" for entry in (*sections["removed"], *sections["broken"])):
            lost = counted(sure, "lost URL")
            lines.append(f"--format nginx, apache, netlify or csv writes the redirects for {lost}.")
        if self._diff.is_proven and sections["moved"]:
            lines.append("Each old page is still there, or one permanent redirect away.")
        return lines

    def _write_workbook(self, file: io.BytesIO) -> None:
        ranking = ("clicks", "link_score") if self._diff.clicks else ("link_score",)
        with Workbook(file) as book:
            totals: list[tuple[Cell, Cell]] = [(name, len(self._diff.sections[name])) for name in _COLUMNS]
            totals += [("note", caveat) for caveat in caveats(self._diff)]
            book.add_sheet("Summary", ["what", "pages"], totals, filters=False)
            for name, own in _COLUMNS.items():
                columns = (*own, *ranking)
                rows = ([_cell(entry, column) for column in columns] for entry in self._diff.sections[name])
                book.add_sheet(name.title(), columns, rows)
            book.add_sheet("Redirects", _REDIRECT_COLUMNS, self._redirect_rows())


def caveats(diff: Diff) -> list[str]:
    """What the diff cannot vouch for."""
    notes = []
    if not diff.old.saw_everything:
        notes.append("The old crawl is incomplete, so an added page may have been there before.")
    if diff.unreached or not diff.new.saw_everything:
        why = "skipped" if diff.new.saw_everything else "is incomplete, and did not reach"
        notes.append(f"The new crawl {why} {_some(diff.unreached, 'old page')}. None counts as removed.")
    if diff.unproven:
        notes.append(f"The new crawl did not read the destination of {_some(diff.unproven, 'moved page')}.")
    if diff.moved_in_page:
        notes.append(f"No HTTP redirect, but a meta refresh or a script: {_some(diff.moved_in_page, 'moved page')}.")
    if diff.lost and (pages := list(diff.new.working_pages())):
        hidden = sum(not page.is_indexable for page in pages)
        if hidden > 0.9 * len(pages):
            notes.append(f"{hidden:,} of {counted(len(pages), 'new page')} cannot be indexed, and so not suggested.")
    is_unsure = any(entry["confidence"] != "high" for entry in diff.sections["removed"])
    if diff.is_migration and is_unsure and not diff.destinations.has_text:
        notes.append("Pages were matched by title and path alone: crawl with --check content to match by text.")
    if diff.not_asked_for:
        notes.append(f"Not asked for, and so perhaps not lost: {_some(diff.not_asked_for, 'removed page')}.")
    return notes


def _some(pages: list[str], noun: str) -> str:
    return counted(len(pages), noun) + (f", such as {pages[0]}" if pages else "")


def _describe(entry: Entry) -> str:
    parts = [entry["url"]]
    if "to" in entry:
        parts.append(f"-> {entry['to']}")
        if entry["status"] < 300:
            parts.append("(by meta refresh or script)")
    if "detail" in entry:
        parts.append(f"[{entry['detail']}]")
    if entry.get("problems"):
        problems = (f"chain of {entry['hops']}" if name == "chain" else name for name in entry["problems"])
        parts.append(f"[{', '.join(problems)}]")
    if entry.get("suggestion"):
        parts.append(f"redirect it to {entry['suggestion']}{' (high)' if entry['confidence'] == 'high' else '? (low)'}")
    parts += _changes(entry)
    if entry.get("clicks"):
        parts.append(counted(entry["clicks"], "click"))
    return "  ".join(parts)


def _changes(entry: Entry) -> list[str]:
    return [f"{name}: {pair['old']!r} -> {pair['new']!r}" for name, pair in entry.get("changes", {}).items()]


def _cell(entry: Entry, column: str) -> Cell:
    if column == "changes":
        return "; ".join(_changes(entry))
    value: Cell | list[str] = entry.get(column)
    return ", ".join(value) if isinstance(value, list) else value
