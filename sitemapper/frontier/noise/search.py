"""All the detectors, over the pages of a crawl."""

from collections.abc import Collection

from sitemapper.frontier.noise.evidence import FEWEST_URLS, Noise, Page
from sitemapper.frontier.noise.parameters import noisy_parameters
from sitemapper.frontier.noise.paths import calendars, filter_paths, session_paths

_LEAST_SHARE = 0.02


def find_noise(pages: Collection[Page], drop_params: Collection[str] = ()) -> list[Noise]:
    """The largest first. The result does not depend on the order of the pages."""
    least = max(FEWEST_URLS, _LEAST_SHARE * len(pages))
    if len(pages) < least:
        return []
    found = [*noisy_parameters(pages, drop_params), *session_paths(pages), *calendars(pages), *filter_paths(pages)]
    return sorted((noise for noise in found if noise.count >= least), key=lambda noise: (-noise.count, noise.value))
