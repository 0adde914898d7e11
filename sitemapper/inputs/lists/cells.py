"""What one cell of a list holds."""

import re
from dataclasses import dataclass

import ada_url

from sitemapper.model import urls

_WRAPPING = " \t\r\n\xa0\ufeff\u200b\u200e\u200f\u202a\u202c<>\"'\u201c\u201d"
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_FILE_TYPE = r"(?:x?html?|php|aspx?|jsp|pdf|txt|csv|xml|js|css|png|jpe?g|gif|svg|docx?|xlsx?)(?![\w.-])"
_HOST = re.compile(
    rf"(?:(?:[\w-]+\.)+(?!{_FILE_TYPE})(?:[^\W\d_]{{2,}}|xn--[\w-]+)|localhost|\[[0-9a-f:]+\]"
    r"|\d{1,3}(?:\.\d{1,3}){3}(?=[:/]))(?::\d+)?(?=[/?#]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Address:
    """A cell read as a URL, or the reason why it is none."""

    url: str | None = None
    reason: str | None = None
    scheme_guessed: bool = False


def is_address(cell: str) -> bool:
    """Whether the cell is a URL or a path beyond doubt, which a bare `example.com` is not."""
    cell = cell.strip(_WRAPPING)
    if _SCHEME.match(cell) or cell.startswith("/"):
        return True
    return "/" in cell and _HOST.match(cell) is not None


def could_be_address(cell: str) -> bool:
    return is_address(cell) or _HOST.match(cell.strip(_WRAPPING)) is not None


def read_address(cell: str, base: str | None) -> Address:
    """`base` completes a path, and lends its scheme to a URL that has none."""
    cell = cell.strip(_WRAPPING)
    guessed = False
    if not cell:
        return Address(reason="no URL in this row")
    if cell.startswith("/") and not cell.startswith("//"):
        if base is None:
            return Address(reason="a path with no host; give --base-url")
        cell = urls.origin(base) + cell
    elif not _SCHEME.match(cell):
        cell = cell.removeprefix("//")
        if not _HOST.match(cell):
            return Address(reason="not an http or https URL")
        guessed = base is None
        cell = f"{base.partition(':')[0] if base else 'https'}://{cell}"
    if re.search(r"\shttps?://|[\t\r\n]", cell):
        return Address(reason="more than a URL in one cell")
    try:
        return Address(ada_url.normalize_url(cell), scheme_guessed=guessed)
    except ValueError:
        return Address(reason="not a valid URL")
