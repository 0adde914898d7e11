"""Whether the start URL gave a page and, if not, what to try."""

from http import HTTPStatus

from sitemapper import urls
from sitemapper.items import BAD_CERTIFICATE, Visit
from sitemapper.store.queue import State
from sitemapper.store.run import Run
from sitemapper.text import shorten

_ADVICE = {
    "dns": "Check its spelling.",
    "connect": "Check the URL, that the server is up, and http_proxy and https_proxy.",
    "timeout": "Try a longer timeout.",
    "tls": "Try http:// if the server does not speak TLS.",
    "robots": "If the site is yours, use robots=ignore (--robots ignore).",
}


def describe(visit: Visit) -> str:
    """What went wrong with a request, in a few words."""
    if visit.outcome != "http_error":
        return f"{visit.reason}: {visit.detail}" if visit.detail else visit.reason or visit.outcome
    phrase = next((status.phrase for status in HTTPStatus if status == visit.status), "")
    return f"{visit.status} {phrase}".strip()


def start_problem(run: Run) -> str | None:
    if not (hops := run.start_hops()):
        return f"{run.start} had not answered when the crawl stopped."
    last = hops[-1]
    if last.outcome == "ok" or last.links:
        return None
    if not last.redirect_to:
        return f"{last.url} gave no page ({describe(last)}). {_advice(last)}".strip()
    target = shorten(last.redirect_to, 200)
    if last.redirect_to not in run.scope:
        widen = f", or add hosts={urls.authority(target)}" if target.startswith(urls.WEB_SCHEMES) else ""
        return f"{run.start} redirects out of scope, to {target}. Start there{widen}."
    entry = run.queue.get(last.redirect_to)
    if entry and entry.state in (State.READY, State.HELD):
        return None  # a limit or a signal came first
    return f"{run.start} gave no page: its redirects loop or never end, at {target}."


def _advice(visit: Visit) -> str:
    if BAD_CERTIFICATE in (visit.detail or ""):
        return "To accept it, use insecure=true (--insecure)."
    if visit.status in (401, 403):
        return "Give user:password@ in the URL, a header, or another user_agent."
    return "Check the URL." if visit.status in (404, 410) else _ADVICE.get(visit.reason or "", "")
