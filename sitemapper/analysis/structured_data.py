"""JSON-LD, judged on the properties without which Google shows no rich result.

Article, FAQPage, Organization and WebSite are not here, since they lose none. Nor are nested items judged on their own,
unless they are part of the result: a Product that a Review merely names needs no offers.
"""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from sitemapper.analysis.schema_types import SUPERTYPES

Thing = dict[str, Any]

# `a|b` needs either. `a.b` needs b of each a that there is.
_RATINGS = (
    "aggregateRating.ratingValue aggregateRating.ratingCount|reviewCount review.author review.reviewRating.ratingValue"
)
_ANSWERS = "mainEntity.acceptedAnswer|suggestedAnswer mainEntity.acceptedAnswer.text mainEntity.suggestedAnswer.text"
REQUIRED = {
    "BreadcrumbList": "itemListElement itemListElement.position",
    "Dataset": "name description",
    "Event": f"name startDate location location.address {_RATINGS}",
    "JobPosting": "title description datePosted hiringOrganization jobLocation|applicantLocationRequirements "
    "jobLocation.address",
    "LocalBusiness": f"name address {_RATINGS}",
    "Product": f"name offers|review|aggregateRating offers.price|lowPrice|priceSpecification {_RATINGS}",
    "ProductGroup": f"name {_RATINGS}",
    "ProfilePage": "mainEntity mainEntity.name|alternateName",
    "QAPage": f"mainEntity mainEntity.name mainEntity.answerCount {_ANSWERS}",
    "Recipe": f"name image {_RATINGS}",
    "Review": "author itemReviewed reviewRating reviewRating.ratingValue",
    "SoftwareApplication": f"name offers offers.price aggregateRating|review {_RATINGS}",
    "VideoObject": "name thumbnailUrl uploadDate",
}
_WITH_RESULTS_OF_THEIR_OWN = ("mainEntity", "breadcrumb", "video")
_WRAPPER = re.compile(
    r"\A\s*(?:/\*\s*|//\s*)?(?:<!\[CDATA\[|<!--)(?:\s*\*/)?|(?:/\*\s*|//\s*)?(?:\]\]>|-->)(?:\s*\*/)?\Z"
)


def syntax_error(script: str) -> str | None:
    try:
        data = parse_json_ld(script)
    except json.JSONDecodeError as error:
        return f"{error.msg} at line {error.lineno}, column {error.colno}"
    except ValueError as error:
        return str(error)
    except RecursionError:
        return None  # too deep to tell
    return None if isinstance(data, dict | list) else "it holds no object"


def missing_properties(scripts: Iterable[str]) -> list[str]:
    """Such as "Product lacks name". Items with one `@id` are one item, across a page's scripts."""
    by_id: dict[str, Thing] = {}

    def merge(thing: Thing) -> Thing:
        if not isinstance(identity := thing.get("@id"), str):
            return thing
        known = by_id.setdefault(identity, {})
        types = [*_listed(known.get("@type")), *_listed(thing.get("@type"))]
        known.update(thing, **{"@type": types})
        return known

    tops: list[Thing] = []
    for script in scripts:
        try:
            for top in _things(parse_json_ld(script, object_hook=merge)):
                if "schema.org" in str(top.get("@context")):
                    tops += [top, *_things(top.get("@graph"))]
        except (ValueError, RecursionError):
            continue
    for top in tops:  # Yoast names a profile's person only from the person's side
        for page in _listed(top.get("mainEntityOfPage")):
            if isinstance(page := by_id.get(page) if isinstance(page, str) else page, dict) and not _is_reference(page):
                page.setdefault("mainEntity", top)
    tops = _with_nested(tops)
    reviews = {id(review) for top in tops for review in _things(top.get("review"))}
    reviewed = {id(item) for top in tops for item in _things(top.get("itemReviewed"))}
    judged = (top for top in tops if id(top) not in reviews | reviewed)
    return list(dict.fromkeys(problem for top in judged for problem in _problems(top)))


def _with_nested(tops: list[Thing]) -> list[Thing]:
    """Each once. A variant has its group's properties, and one that gives only its URL is described there."""
    found: dict[int, Thing] = {}
    waiting = deque(tops)
    while waiting:
        if id(thing := waiting.popleft()) not in found:
            found[id(thing)] = thing
            waiting += (part for name in _WITH_RESULTS_OF_THEIR_OWN for part in _things(thing.get(name)))
    groups = (each for each in found.values() if "hasVariant" in each)
    variants = {
        id(variant): {name: group[name] for name in ("name", "review", "aggregateRating") if name in group} | variant
        for group in groups
        for variant in _things(group["hasVariant"])
        if variant.keys() - {"@id", "@type", "url"}
    }
    return list((found | variants).values())


def parse_json_ld(script: str, **options: Any) -> Any:
    """Older themes wrap a script in CDATA or a comment, which does no harm."""
    return json.loads(_WRAPPER.sub("", script) or "[]", parse_constant=_refuse, **options)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


def _things(value: Any) -> list[Thing]:
    return [thing for thing in _listed(value) if isinstance(thing, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _types(thing: Thing) -> list[str]:
    return list(dict.fromkeys(re.split("[/:]", str(written))[-1] for written in _listed(thing.get("@type"))))


def _is_reference(thing: Thing) -> bool:
    """To an item that is described elsewhere."""
    return "@id" in thing and thing.keys() <= {"@id", "@type"}


def _problems(thing: Thing) -> Iterator[str]:
    for name in _types(thing):
        lacking = [
            need for need in REQUIRED.get(SUPERTYPES.get(name, name), "").split() if _lacks(thing, need.split("."))
        ]
        if name == "BreadcrumbList":
            lacking += _lacking_in_trail(_things(thing.get("itemListElement")))
        if lacking:
            yield f"{name} lacks {', '.join(lacking).replace('|', ' or ')}"


def _lacks(thing: Thing, path: list[str]) -> bool:
    if _is_reference(thing):
        return False
    if path == ["address"] and "VirtualLocation" in _types(thing):
        return False  # an online event has none to give
    if path == ["acceptedAnswer|suggestedAnswer"] and thing.get("answerCount") in (0, "0"):
        return False  # nor has a new question
    if len(path) > 1:
        return any(_lacks(part, path[1:]) for part in _things(thing.get(path[0])))
    return not any(_has(thing, name) for name in path[0].split("|"))


def _has(thing: Thing, name: str) -> bool:
    if name == "priceSpecification":
        return any(not _lacks(each, ["price|minPrice"]) for each in _things(thing.get(name)))
    return thing.get(name) not in (None, "", [])


def _lacking_in_trail(crumbs: list[Thing]) -> Iterator[str]:
    """The name may be on the item, and the last crumb needs no item."""
    if any(_lacks(crumb, ["name"]) and not any(map(_has_name, _things(crumb.get("item")))) for crumb in crumbs):
        yield "itemListElement.name"
    in_order = sorted(crumbs, key=lambda crumb: str(crumb.get("position", "")).zfill(4))
    if any(_lacks(crumb, ["item"]) for crumb in in_order[:-1]):
        yield "itemListElement.item"


def _has_name(thing: Thing) -> bool:
    return bool(thing.get("name"))
