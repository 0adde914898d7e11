"""Naming a site's URLs without its host, so that production, staging and a folder can be compared."""

import re

from sitemapper.model import urls
from sitemapper.store.run import Run


def portable(run: Run, url: str, beside: Run | None = None) -> str:
    """The path and query for the start host and its www variant; any other URL, or a href that is none, whole.

    Version 1 read every folder at the root. `beside` a later crawl of a folder, its paths take that one's base.
    """
    hosts = (urls.authority(run.start), *([run.scope.www_variant] if run.www_variant else []))
    at_home = url.startswith(tuple(f"{scheme}{host}/" for host in hosts for scheme in urls.WEB_SCHEMES))
    if not at_home:
        return url
    if beside and beside.options.base_url and lacks_base(run):
        return urls.local_part(beside.options.base_url) + urls.local_part(url)[1:]
    return urls.local_part(url)


def lacks_base(run: Run) -> bool:
    """Whether it is a version 1 crawl of a folder, which does not know its base."""
    return bool(run.options.folder and not run.options.base_url)


def matches_path(run: Run, pattern: re.Pattern[str], url: str) -> bool:
    """A pattern is for the path, which in a folder may also be from its base. One with `//` is for the whole URL."""
    if "//" in pattern.pattern and pattern.search(url):
        return True
    base = run.options.base_url
    from_base = [f"/{url.removeprefix(base)}"] if base and url.startswith(base) else []
    return any(map(pattern.search, {urls.local_part(url), portable(run, url), *from_base}))
