"""What one response says about the session."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice

from scrapy.http import Response

from sitemapper.extract.document import Document
from sitemapper.extract.unsafe import logs_out
from sitemapper.middlewares.download.pages import html_of
from sitemapper.middlewares.download.redirects import location
from sitemapper.model import urls
from sitemapper.model.queued_url import Kind
from sitemapper.store.run import Run

MAX_RECALLED = 2000
_LOG_IN = r"(?:log|sign)[ _-]?(?:in|on)|anmelden|connexion"
_LOGIN_TEXT = re.compile(_LOG_IN, re.IGNORECASE)
_LOGIN_PATH = re.compile(
    rf"(?<![a-z])(?:{_LOG_IN}|sso|saml2?|o?auth2?|authorize|sessions?/new)(?:\.\w+)?/?$", re.IGNORECASE
)
_LOGIN_QUERY = re.compile(rf"[?&](?:do|action|page|view)=(?:{_LOG_IN})(?:&|$)", re.IGNORECASE)


class SessionState(IntEnum):
    """From the surest sign of a session to the surest of none. Only a change for the worse proves anything."""

    LOGGED_IN = 0  # it offers to log out
    PLAIN = 1
    OFFERS_LOGIN = 2  # it offers to log in
    HIDDEN = 3  # a redirect, or a 404: how many sites hide a private page
    LOCKED_OUT = 4  # 401, 403, a login form, or a redirect to one


def session_state_of(response: Response, login_page: str | None = None) -> SessionState | None:
    """None where it says nothing: an image, a 304, a server's error, a redirect that adds a slash."""
    if target := location(response):
        if _bare(target) == _bare(response.url):
            return None
        return SessionState.LOCKED_OUT if is_login_url(target, login_page) else SessionState.HIDDEN
    if response.status not in (200, 401, 403, 404) or b"Retry-After" in response.headers:
        return None
    document = html_of(response)
    if document and _offers_to_log_out(document):
        return SessionState.LOGGED_IN
    if response.status != 200:
        return SessionState.HIDDEN if response.status == 404 else SessionState.LOCKED_OUT
    if not document:
        return None
    # A form to register, or to change a password, asks for it twice.
    if any(len(part.css("input[type=password i]")) == 1 for part in document.select("form, body")):
        return SessionState.LOCKED_OUT
    offers_login = any(_LOGIN_TEXT.fullmatch(link.text().strip()) for link in document.select("a[href]"))
    return SessionState.OFFERS_LOGIN if offers_login else SessionState.PLAIN


def is_login_url(url: str, login_page: str | None) -> bool:
    is_the_given = login_page is not None and url.startswith(login_page) and url[len(login_page) :][:1] in "?&#"
    return is_the_given or bool(_LOGIN_PATH.search(urls.without_query(url)) or _LOGIN_QUERY.search(url))


def logged_in_pages(run: Run, origin: str, login_page: str | None) -> Iterator[tuple[str, SessionState]]:
    """Those that were read before a resume, or by other workers. Links are stored, but no buttons or forms."""
    is_sure = False
    for visit in islice(run.visits.of_kind(Kind.PAGE), MAX_RECALLED):
        url, facts = visit.url, visit.facts
        if facts.outcome == "ok" and facts.is_html and urls.origin(url) == origin and not is_login_url(url, login_page):
            references = [] if is_sure or facts.rendered else run.visits.references(url)
            offers = any(logs_out(each.target, each.text) for each in references if each.role == "link")
            is_sure |= offers
            yield url, SessionState.LOGGED_IN if offers else SessionState.OFFERS_LOGIN


def _offers_to_log_out(document: Document) -> bool:
    for control in document.select("a[href], form[action], button"):
        href = control.attributes.get("href") or control.attributes.get("action") or "/"
        text = "" if control.tag == "form" else " ".join(control.text().split())
        if logs_out(document.resolver.web_url(href) or urls.origin(document.url), text):
            return True
    return False


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").replace("/?", "?").rstrip("/")
