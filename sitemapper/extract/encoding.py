"""From bytes to text, as a browser chooses the encoding."""

from w3lib.encoding import html_to_unicode

_CUT_META = b"<meta"


def decode(body: bytes, content_type: str | None = None) -> tuple[str, str]:
    """The encoding, and the text."""
    if body[-len(_CUT_META) :].lower() == _CUT_META:  # w3lib's detector panics where a page was cut just there
        body = body[: -len(_CUT_META)] + b" "
    return html_to_unicode(content_type, body)
