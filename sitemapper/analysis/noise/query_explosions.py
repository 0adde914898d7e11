"""A path with a crowd of query variants that wait, and that too little is known of to name a parameter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sitemapper.analysis.noise.parameters import names_in
from sitemapper.analysis.noise.sample import MOST, SampledPage, have_own_titles
from sitemapper.model.text import printable, shorten

MAX_VARIANTS = 1000
MIN_TO_VOUCH = 10


def query_explosions(pages: Iterable[SampledPage], waiting: Iterable[str]) -> Iterator[str]:
    """Each as a warning. Once its variants have proved to be pages, as a shop's products do, a path has none."""
    variants = Counter(url.partition("?")[0] for url in waiting if "?" in url)
    read = defaultdict(list)
    for page in pages:
        path, _, query = page.url.partition("?")
        if query and path in variants:
            read[path].append(page)
    for path in sorted(variants):
        if variants[path] + len(read[path]) > MAX_VARIANTS and not _are_pages(read[path]):
            yield (
                f"{printable(shorten(path, 200))} has over {MAX_VARIANTS:,} query variants; "
                "use exclude or drop_params if they are not pages"
            )


def _are_pages(read: list[SampledPage]) -> bool:
    """Filters that combine have bodies of their own too, so those count only where all have the same parameters."""
    if len(read) < MIN_TO_VOUCH:
        return False
    is_uniform = len({frozenset(names_in(page.url)) for page in read}) == 1
    return have_own_titles(read) or (is_uniform and len({page.digest for page in read}) >= MOST * len(read))
