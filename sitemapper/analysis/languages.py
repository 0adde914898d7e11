"""What is wrong with a language tag, for HTML's `lang` and for Google's narrower `hreflang`."""

import re
from functools import lru_cache

_HREFLANG = re.compile(r"([a-z]{2})(?:-[a-z]{4})?(?:-([a-z]{2}))?")
# Unicode's data, which langcodes follows, knows these, but ISO 3166-1 assigns none of them. Kosovo's XK is in use.
_NO_COUNTRY = re.compile(r"AA|AC|CP|CQ|DG|EA|EU|EZ|IC|TA|UN|UK|Q[M-Z]|X[A-JL-Z]|ZZ")


@lru_cache(maxsize=1024)
def lang_problem(tag: str) -> str | None:
    """HTML asks for a valid BCP 47 tag."""
    import langcodes  # its tables take a while to load

    language, *rest = tag.lower().split("-")
    if "_" in tag:
        return "has an underscore in place of a hyphen"
    if not tag.isascii() or not langcodes.tag_is_valid(tag):
        return "is not a language tag"
    if rest[:1] == ["uk"]:
        return "has UK in place of GB"
    if len(language) == 3 and len(short := langcodes.Language.get(language).language or "") == 2:
        is_long_form = language in (langcodes.Language.get(short).to_alpha3(variant) for variant in "TB")
        return f"has {language} in place of {short}" if is_long_form else None
    return None


def hreflang_problem(code: str) -> str | None:
    """Google takes an ISO 639-1 language, then perhaps a script and an ISO 3166-1 country."""
    if code.lower() == "x-default":
        return None
    if problem := lang_problem(code):
        return problem
    if not (match := _HREFLANG.fullmatch(code.lower())):
        return "is not a two-letter language with an optional two-letter country"
    if not (country := (match[2] or "").upper()):
        return None
    import langcodes

    if _NO_COUNTRY.fullmatch(country):
        return f"has {country}, which is no country"
    is_withdrawn = langcodes.Language.get(f"und-{country}").territory != country
    return f"has {country}, a country code that was withdrawn" if is_withdrawn else None
