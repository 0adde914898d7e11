"""Whether the start URL gave a page and, if not, what to try."""

from sitemapper.inputs.lists.schemes import is_unreachable
from sitemapper.model import urls
from sitemapper.model.facts import BAD_CERTIFICATE, Facts
from sitemapper.model.queued_url import State
from sitemapper.model.text import shorten
from sitemapper.store.run import Run

_ADVICE = {
    "dns": "Check its spelling.",
    "connect": "Check the URL, that the server is up, and http_proxy and https_proxy.",
    "timeout": "Try a longer timeout.",
    "tls": "Try http:// if the server does not speak TLS.",
    "robots": "If the site is yours, use robots=ignore (--robots ignore).",
}


def start_problem(run: Run) -> str | None:
    if run.options.is_listing or (run.options.folder):
        return None  # a URL that fails is only a row, and a folder is read whatever its start gives
    if not (hops := run.start_hops()):
        return f"{run.start} had not answered when the crawl stopped."
    url, last = hops[-1].url, hops[-1].facts
    if last.outcome == "ok" or hops[-1].targets.links:
        return None
    if not last.redirect_to:
        stays_on_https = run.options.scheme_guessed and run.options.has_credentials and is_unreachable(last)
        advice = "Credentials go over http only if you write http://." if stays_on_https else _advice(last)
        return f"{url} gave no page ({last.describe()}). {advice}".strip()
    target = shorten(last.redirect_to, 200)
    if last.redirect_to not in run.scope:
        widen = f", or add hosts={urls.authority(target)}" if target.startswith(urls.WEB_SCHEMES) else ""
        return f"{run.start} redirects out of scope, to {target}. Start there{widen}."
    entry = run.queue.get(last.redirect_to)
    if entry and entry.state in (State.READY, State.DEFERRED):
        return None  # a limit or a signal came first
    return f"{run.start} gave no page: its redirects loop or never end, at {target}."


def _advice(facts: Facts) -> str:
    if facts.robots_failed:
        return "Try again later or, if the site is yours, use robots=ignore (--robots ignore)."
    if BAD_CERTIFICATE in (facts.detail or ""):
        return "To accept it, use insecure=true (--insecure)."
    if facts.status in (401, 403) or facts.is_challenge:
        return "Give user:password@ in the URL, a header, or another user_agent."
    return "Check the URL." if facts.status in (404, 410) else _ADVICE.get(facts.reason or "", "")
