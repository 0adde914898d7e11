"""Naming a site's URLs without its host, so that production, staging and a folder can be compared."""

from sitemapper import urls
from sitemapper.store.run import Run


def portable(run: Run, url: str) -> str:
    """The path and query for the start host and its twin; any other URL, or a href that is none, whole."""
    hosts = (urls.authority(run.start), *([run.scope.twin] if run.twin else []))
    at_home = url.startswith(tuple(f"{scheme}{host}/" for host in hosts for scheme in urls.WEB_SCHEMES))
    return urls.local_part(url) if at_home else url
