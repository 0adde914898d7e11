"""JSON-LD that yields no rich result."""

from sitemapper.analysis.page import Page
from sitemapper.analysis.structured_data import missing_properties, syntax_error
from sitemapper.analysis.structured_values import unreadable_values
from sitemapper.audit.grouping import DETAIL_WITHOUT_VALUES
from sitemapper.audit.registry import DEGRADED, ERROR, SEARCH_CENTRAL, WARNING, page_rule


@page_rule(
    "invalid-json-ld",
    ERROR,
    title="Invalid structured data",
    cost=DEGRADED,
    needs="content",
    fix="Correct the JSON; a template should write it with a JSON encoder.",
    source="https://www.w3.org/TR/json-ld11/#embedding-json-ld-in-html-documents",
)
def invalid_json_ld(page: Page) -> str | None:
    """A JSON-LD script is not valid JSON, so all its structured data is lost."""
    error = next(filter(None, map(syntax_error, page.content.json_ld)), None)
    return error and f"JSON-LD that cannot be parsed: {error}"


@page_rule(
    "incomplete-structured-data",
    WARNING,
    needs="content",
    fix="Add the properties that the finding names.",
    source=f"{SEARCH_CENTRAL}/appearance/structured-data/sd-policies",
)
def incomplete_structured_data(page: Page) -> str | None:
    """JSON-LD for a product, recipe, event, job, video, review, business, app, data set, profile, Q&A page or
    breadcrumb lacks a property that Google requires for a rich result. Subtypes count, such as `Plumber` for a
    business. Recommended properties are not asked for."""
    return "; ".join(missing_properties(page.content.json_ld)) or None


@page_rule(
    "invalid-structured-data",
    WARNING,
    title="Unreadable value in structured data",
    cost=DEGRADED,
    group_by=DETAIL_WITHOUT_VALUES,
    needs="content",
    fix="Write prices as 1299.00, currencies as GBP, dates as 2025-01-31, and enumerations as schema.org does.",
    source=f"{SEARCH_CENTRAL}/appearance/structured-data/merchant-listing",
)
def invalid_structured_data(page: Page) -> str | None:
    """A price, currency, date or enumeration in JSON-LD cannot be read, so the rich result is lost or lacks it."""
    return "; ".join(unreadable_values(page.content.json_ld)) or None
