"""Which URLs belong to the site."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from sitemapper.model import urls
from sitemapper.model.secrets import redact, without_session


class Scope:
    """The start host and the `hosts` option, with the crawl's one definition of URL identity.

    `normalize` takes a resolved http(s) URL. The link extractor and the pipelines share its cache.
    A folder has only what is under its `base_url`, and the URLs of that host for which `is_outside_base` holds.
    """

    def __init__(
        self,
        start: str,
        hosts: Collection[str] = (),
        drop_params: Collection[str] = (),
        routes: bool = False,
        base_url: str | None = None,
        is_outside_base: Callable[[str], bool] = lambda url: False,
        is_private: bool = False,
    ) -> None:
        self.routes, self.is_private, self._start = routes, is_private, start
        self.www_variant = urls.www_variant(urls.authority(start))
        self._named = {urls.authority(start), *(host for host in hosts if "*" not in host)}
        self._suffixes = tuple(host[1:] for host in hosts if host.startswith("*."))
        self._open_web = "*" in hosts
        self._drop_params = frozenset(drop_params)
        self._prefixes = _prefixes(self._named)
        self._base_url, self._is_outside_base = base_url, is_outside_base
        self._base_path = urls.local_part(base_url) if base_url else "/"
        self._shared_host = _prefixes([urls.authority(start)]) if self._base_path != "/" else ()
        self.normalize = lru_cache(maxsize=16_384)(self._normalize)

    def __contains__(self, url: str) -> bool:
        if url.startswith(self._prefixes):
            return not url.startswith(self._shared_host) or self._is_under_base(url) or self._is_outside_base(url)
        return url.startswith(urls.WEB_SCHEMES) and (self._open_web or self.names(url))

    def select(self, found: Iterable[str]) -> list[str]:
        """Those that are in scope. Most of a page's links are, and need no call of their own."""
        surely_in = () if self._shared_host else self._prefixes
        return [url for url in found if url.startswith(surely_in) or url in self]

    def names(self, url: str) -> bool:
        """Whether the URL is in scope by its host's name, rather than by `hosts=*`."""
        return url.startswith(self._prefixes) or urls.authority(url).endswith(self._suffixes)

    def trusts(self, url: str) -> bool:
        """Whether the host may see credentials: a wildcard never grants that."""
        host = urls.authority(url)
        return host in self._named or host == self.www_variant

    def matches(self, pattern: re.Pattern[str], url: str) -> bool:
        """A folder's own URLs are also tried as paths, from the root and from the base.

        Their origin alone does not count, or `docs` would take in every file of docs.example.com.
        """
        if not self._base_url or not url.startswith(origin := f"{urls.origin(self._base_url)}/"):
            return pattern.search(url) is not None
        paths = (url[len(origin) - 1 :], "/" + url.removeprefix(self._base_url).removeprefix(origin))
        return any(map(pattern.search, paths)) or any(found.end() > len(origin) for found in pattern.finditer(url))

    def admit_www_variant(self) -> None:
        self._prefixes = _prefixes({*self._named, self.www_variant})

    def _is_under_base(self, url: str) -> bool:
        return f"{urls.without_query(urls.local_part(url))}/".startswith(self._base_path)

    def _normalize(self, url: str) -> str:
        if self.is_private and url != self._start:  # a link with a token is not followed, so it need not be kept
            url = redact(without_session(urls.normalize(url, routes=self.routes)))
        plain = urls.normalize(url)
        if not (self._drop_params or self.routes) or not (plain in self or self.trusts(plain)):
            return plain  # What this site's parameters mean says nothing about another's.
        return urls.normalize(url, self._drop_params, routes=self.routes)


def _prefixes(hosts: Collection[str]) -> tuple[str, ...]:
    return tuple(f"{scheme}{host}/" for host in hosts for scheme in urls.WEB_SCHEMES)
