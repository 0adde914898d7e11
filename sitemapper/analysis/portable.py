"""Naming a site's URLs without its host, so that production, staging and a folder can be compared."""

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
