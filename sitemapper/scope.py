"""Which URLs belong to the site."""

from collections.abc import Collection
from functools import lru_cache

from sitemapper import urls


class Scope:
    """The start host and the `hosts` option, with the crawl's one definition of URL identity.

    `normalize` takes a resolved http(s) URL. The link extractor and the pipelines share its cache.
    """

    def __init__(
        self, start: str, hosts: Collection[str] = (), drop_params: Collection[str] = (), routes: bool = False
    ) -> None:
        self.routes = routes
        self.twin = urls.www_twin(urls.authority(start))
        self._named = {urls.authority(start), *(host for host in hosts if "*" not in host)}
        self._suffixes = tuple(host[1:] for host in hosts if host.startswith("*."))
        self._open_web = "*" in hosts
        self._drop_params = frozenset(drop_params)
        self._prefixes = _prefixes(self._named)
        self.normalize = lru_cache(maxsize=16_384)(self._normalize)

    def __contains__(self, url: str) -> bool:
        if url.startswith(self._prefixes):
            return True
        return url.startswith(urls.WEB_SCHEMES) and (self._open_web or self.names(url))

    def names(self, url: str) -> bool:
        """Whether the URL is in scope by its host's name, rather than by `hosts=*`."""
        return url.startswith(self._prefixes) or urls.authority(url).endswith(self._suffixes)

    def trusts(self, url: str) -> bool:
        """Whether the host may see credentials: a wildcard never grants that."""
        host = urls.authority(url)
        return host in self._named or host == self.twin

    def admit_twin(self) -> None:
        self._prefixes = _prefixes({*self._named, self.twin})

    def _normalize(self, url: str) -> str:
        plain = urls.normalize(url)
        if not (self._drop_params or self.routes) or not (plain in self or self.trusts(plain)):
            return plain  # What this site's parameters mean says nothing about another's.
        return urls.normalize(url, self._drop_params, routes=self.routes)


def _prefixes(hosts: Collection[str]) -> tuple[str, ...]:
    return tuple(f"{scheme}{host}/" for host in hosts for scheme in urls.WEB_SCHEMES)
