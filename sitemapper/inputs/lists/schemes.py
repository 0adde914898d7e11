"""A URL that was given with no scheme is tried over https, and then over http."""

from sitemapper.model import urls
from sitemapper.model.facts import BAD_CERTIFICATE, Facts


def is_unreachable(facts: Facts) -> bool:
    """A bad certificate is an answer, and no reason to go on unencrypted."""
    return facts.outcome == "failed" and facts.status is None and BAD_CERTIFICATE not in (facts.detail or "")


def over_http(url: str) -> str:
    return urls.Resolver(url).resolve("http" + url.removeprefix("https")) or url
