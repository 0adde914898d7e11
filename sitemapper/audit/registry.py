"""How a rule is declared: one function, whose docstring is its reason, beside its fix and its source."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sitemapper.audit.grouping import Grouping
from sitemapper.extract.assets import is_loaded_by_the_page
from sitemapper.model.facts import Facts, Reference

SEVERITIES = ERROR, WARNING, NOTICE = ("error", "warning", "notice")
# What a fault costs a visit that meets it: a dead end or no place in search; a missing image or anchor; a blemish.
LOST, DEGRADED, BLEMISH = 1.0, 0.1, 0.001
KEPT_PAGES = "pages"  # what a rule may need, besides one of the checks

SEARCH_CENTRAL = "https://developers.google.com/search/docs"
WCAG = "https://www.w3.org/WAI/WCAG22/Understanding"
HTML_STANDARD = "https://html.spec.whatwg.org/multipage"

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Fault(NamedTuple):
    url: str
    detail: str
    references: Sequence[Reference] = ()  # from a document rule: where on the page it is
    source: str | None = None  # from a site rule: the file that names the URL
    linked: bool = False  # from a site rule: its sources are the pages that refer to the URL
    only_at: Callable[[Facts, Reference], bool] | None = None  # from a target rule: which of a page's references count
    fix: str | None = None  # where it is not the rule's


def where_loaded(page: Facts, reference: Reference) -> bool:
    """A page that only names a file, as a feed or a preview, is no source."""
    return is_loaded_by_the_page(reference.rel)


class Subject(Enum):
    """What a rule's function is given after the site. It yields Faults."""

    SITE = auto()  # nothing more; it is called once
    TARGET = auto()  # each distinct URL that is referred to; whatever refers to it is a source
    DOCUMENT = auto()  # each page and style sheet that was read, which is then the source
    PAGE = auto()  # each indexable HTML page, without the site; it returns what is wrong with the page, or None


class Spoils(Enum):
    """Whose visits a finding touches."""

    URL = auto()  # those of its own URL
    LINK = auto()  # of each source's, those that follow the link
    SOURCE = auto()  # all those of each source


@dataclass(frozen=True)
class AuditRule:
    name: str
    severity: str
    subject: Subject
    find: Callable[..., Any]
    reason: str
    fix: str
    source: str  # the URL of the standard or guideline
    needs: str | None  # the check without which it cannot be judged
    in_check: bool  # `check` applies it, and not only `audit`
    thresholds: Mapping[str, float]
    title: str  # for readers who do not know the name
    cost: float
    group_by: tuple[Grouping, ...]  # what its findings may share, such that they are one cause
    spoils: Spoils = Spoils.URL
    explains: tuple[str, ...] = ()  # the rules whose findings at the same URL it replaces


_rules: list[AuditRule] = []


def registered() -> list[AuditRule]:
    return list(_rules)


def _declare(
    subject: Subject,
    name: str,
    severity: str,
    *,
    fix: str,
    source: str,
    needs: str | None = None,
    in_check: bool = False,
    title: str | None = None,
    cost: float = BLEMISH,
    group_by: tuple[Grouping, ...] = (),
    spoils: Spoils | None = None,
    explains: tuple[str, ...] = (),
    **thresholds: float,
) -> Callable[[_Function], _Function]:
    def register(find: _Function) -> _Function:
        reason = " ".join((inspect.getdoc(find) or "").split())
        shown = title or name.replace("-", " ").capitalize()
        spoiled = spoils or (Spoils.LINK if subject in (Subject.TARGET, Subject.DOCUMENT) else Spoils.URL)
        described = name, severity, subject, find, reason, fix, source, needs, in_check, thresholds, shown
        _rules.append(AuditRule(*described, cost, group_by, spoiled, explains))
        return find

    return register


site_rule = partial(_declare, Subject.SITE)
target_rule = partial(_declare, Subject.TARGET)
document_rule = partial(_declare, Subject.DOCUMENT)
page_rule = partial(_declare, Subject.PAGE)
