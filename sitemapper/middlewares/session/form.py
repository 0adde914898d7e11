"""Finding a login form in a page, and filling it in."""

from collections.abc import Collection, Mapping

from form2request import Request as Submission
from form2request import form2request
from parsel import Selector

from sitemapper.model.text import printable, shorten

_PASSWORD = ".//input[translate(@type, 'PASWORD', 'pasword') = 'password']"


class NoLoginForm(ValueError):
    """Its message says what the page has instead."""


def fill_in(url: str, markup: str, fields: Mapping[str, str]) -> Submission:
    """Submit the form that has those fields, as a browser would: hidden fields and the button included."""
    page = Selector(text=markup, type="html", base_url=url)
    form = _find(page, fields)
    if form is None:
        raise NoLoginForm(_what_is_there(page))
    if form.attrib.get("method", "").lower() != "post":
        raise NoLoginForm("its form is not sent by POST, so a script must send it; use cookies instead")
    # Servers read either encoding, and form2request writes only this one.
    return form2request(form, dict(fields), enctype="application/x-www-form-urlencoded")


def asks_for(markup: str, names: Collection[str]) -> bool:
    """Whether a page shows the login form."""
    return all(name in markup for name in names) and _find(Selector(text=markup, type="html"), names) is not None


def _find(page: Selector, names: Collection[str]) -> Selector | None:
    """Of several, the one that asks for least: a form to register has the same fields and more."""
    forms = [form for form in page.css("form") if _field_names(form) >= set(names)]
    return min(forms, key=lambda form: (len(form.xpath(_PASSWORD)) != 1, len(_visible_names(form))), default=None)


def _field_names(form: Selector) -> set[str]:
    return set(form.xpath(".//*/@name").getall())


def _visible_names(form: Selector) -> list[str]:
    return form.xpath(".//input[not(@type = 'hidden' or @type = 'submit')]/@name | .//select/@name").getall()


def _what_is_there(page: Selector) -> str:
    forms = [form for form in page.css("form") if form.xpath(_PASSWORD)] or page.css("form")
    if not forms:
        return "it has no form; if a script draws one, log in with a browser and use cookies instead"
    names = "; ".join(", ".join(_visible_names(form)) for form in forms)
    return f"no form there has every login_field; its fields are: {printable(shorten(names, 200))}"
