"""Values in JSON-LD that search engines cannot read."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Any

from sitemapper.analysis.structured_data import Thing, parse_json_ld
from sitemapper.model.text import shorten

_PRICE = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_CURRENCY = re.compile("[A-Za-z]{3}")
_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|UTC|[-+]\d\d?(?::?\d\d)?)?)?)?)?")
_DATES = (
    "datePublished", "dateModified", "dateCreated", "datePosted", "uploadDate", "startDate", "endDate", "validFrom",
    "validThrough", "priceValidUntil",
)  # fmt: skip
_ENUMERATIONS = {
    "availability": "BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock "
    "PreOrder PreSale Reserved SoldOut",
    "itemCondition": "DamagedCondition NewCondition RefurbishedCondition UsedCondition",
    "eventStatus": "EventCancelled EventMovedOnline EventPostponed EventRescheduled EventScheduled",
    "eventAttendanceMode": "MixedEventAttendanceMode OfflineEventAttendanceMode OnlineEventAttendanceMode",
}
_FORMS = {
    **dict.fromkeys(("price", "lowPrice", "highPrice"), (_PRICE, "no plain number")),
    **dict.fromkeys(("priceCurrency", "currency"), (_CURRENCY, "no three-letter code")),
    **dict.fromkeys(_DATES, (_DATE, "no ISO 8601 date")),
    **{
        name: (
            re.compile(rf"(?i)(?:https?://(?:www\.)?schema\.org/|schema:)?(?:{'|'.join(terms.split())})"),
            "no term of schema.org",
        )
        for name, terms in _ENUMERATIONS.items()
    },
}
MAX_NAMED = 5


def unreadable_values(scripts: Iterable[str]) -> list[str]:
    """Such as 'price "£12" is no plain number', once for each property. An empty value is a missing one."""
    problems: dict[str, str] = {}

    def judge(thing: Thing) -> Thing:
        for name in thing.keys() & _FORMS.keys():
            for value in thing[name] if isinstance(thing[name], list) else [thing[name]]:
                if not _is_readable(name, value):
                    problems.setdefault(name, f'{name} "{shorten(value, 40)}" is {_FORMS[name][1]}')
        return thing

    for script in scripts:
        with suppress(ValueError, RecursionError):
            if "schema.org" in script:
                parse_json_ld(script, object_hook=judge)
    return [problems[name] for name in sorted(problems)][:MAX_NAMED]


def _is_readable(name: str, value: Any) -> bool:
    if not isinstance(value, str) or not (text := value.strip()):
        return True
    if name in _DATES:
        try:
            date.fromisoformat(text[:10] + "-01-01"[max(len(text) - 4, 0) :])
        except ValueError:
            return False
    return _FORMS[name][0].fullmatch(text) is not None
