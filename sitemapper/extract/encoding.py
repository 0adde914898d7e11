"""From bytes to text."""

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None, *, url: str | None = None) -> tuple[str, str]:
    """The encoding, and the text. Raises UnicodeError."""
    try:
        return html_to_unicode(content_type, body, url=url)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in w3lib's compiled detector is no Exception
        raise UnicodeError("its encoding could not be detected") from error
