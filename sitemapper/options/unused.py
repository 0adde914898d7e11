"""Naming the options that have no effect on what a command was given."""

import logging
from collections.abc import Collection, Mapping

from sitemapper.options.declaration import FOLDERS, LOGIN, REQUESTS, SPECS, Options, flag_of

logger = logging.getLogger(__name__)


def unused_in_crawl(options: Options, *, is_folder: bool, is_offline: bool) -> dict[str, str]:
    """Each with the reason. `is_offline` where a folder is read with no request."""
    reasons = {} if is_folder else _of_groups([FOLDERS], "it is for a folder")
    reasons |= _of_groups([REQUESTS, LOGIN] if is_offline else [], "a folder is read with no request")
    needs = {
        "url_column": ("--urls", options.urls),
        "traffic_column": ("--urls", options.urls),
        "keep": ("--db", options.db),
        "bodies": ("--db", options.db),
        "external_cache": ("--check external", "external" in options.check),
        "external_cache_age": ("--external-cache", options.external_cache),
        "unsafe_links": ("credentials", options.has_credentials),
        "backoff": ("retries", options.retries),
        "backoff_multiplier": ("retries", options.retries),
    }
    reasons |= {name: f"it needs {what}" for name, (what, is_there) in needs.items() if not is_there}
    return {name: why for name, why in reasons.items() if name in options.given}


def warn_unused(reasons: Mapping[str, str], from_config: Collection[str] = ()) -> None:
    """A config file may serve several commands and targets, so its options are not named."""
    for name, why in reasons.items():
        if name not in from_config:
            logger.warning("%s (%s) has no effect here: %s", flag_of(name), name, why)


def _of_groups(groups: Collection[str], why: str) -> dict[str, str]:
    return {name: why for name, spec in SPECS.items() if spec.group in groups}
