"""From bytes to text, as a browser chooses the encoding."""

import re

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, resolve_encoding

_CUT_META = b"<meta"
_PRESCANNED_BYTES = 4096
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
# w3lib stops at the quote in content="text/html; charset='koi8-r'".
_QUOTED_IN_CONTENT = re.compile(
    rb"""<meta\s[^>]*?content\s*=\s*(?:"[^">]*?charset\s*=\s*'|'[^'>]*?charset\s*=\s*")([\w.:-]+)""", re.IGNORECASE
)
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# In Western text these bytes are signs such as ³ and £, or nothing at all. Within a word they are another alphabet's.
_NOT_WESTERN = re.compile(rb"[A-Za-z][\xa1\xa3\xa5\xac\xaf\xb1\xb3\xb6\xb9\xbc\xbe\xbf][a-z]|[\x81\x8d\x8f\x90\x9d]")


def decode(body: bytes, content_type: str | None = None, *, xml: bool = False) -> tuple[str, str]:
    """The encoding, and the text. A byte order mark wins over all else."""
    if body[-len(_CUT_META) :].lower() == _CUT_META:  # w3lib's detector panics where a page was cut just there
        body = body[: -len(_CUT_META)] + b" "
    if http_content_type_encoding(content_type):
        return html_to_unicode(content_type, body)
    if named := _xml_encoding(body) if xml else _quoted_encoding(body):
        return html_to_unicode(f"text/html; charset={named}", body)
    encoding, text = html_to_unicode(None, body)
    is_guess = not encoding.startswith("utf") and not html_body_declared_encoding(body)
    if is_guess and not body.isascii() and _reads_as_western(body):
        return html_to_unicode("text/html; charset=windows-1252", body)
    return encoding, text


def _xml_encoding(body: bytes) -> str:
    declared = _XML_DECLARATION.match(body)
    return _usable(declared[1]) or "utf-8" if declared else "utf-8"


def _quoted_encoding(body: bytes) -> str | None:
    head = body[:_PRESCANNED_BYTES]
    declared = _QUOTED_IN_CONTENT.search(head) and _QUOTED_IN_CONTENT.search(_COMMENT.sub(b"", head))
    return _usable(declared[1]) if declared and not html_body_declared_encoding(head[: declared.start()]) else None


def _usable(label: bytes) -> str | None:
    """A label that could be read as ASCII cannot be right in saying UTF-16."""
    encoding = resolve_encoding(label.decode())
    return None if not encoding else "utf-8" if encoding.startswith("utf") else label.decode()


def _reads_as_western(body: bytes) -> bool:
    """Western text has a high byte here and there, which is too little for a detector. Other scripts have runs."""
    runs = [len(set(run)) for run in _HIGH_BYTES.findall(body)]  # a row of one sign is no word
    return 2 * sum(length for length in runs if length > 2) < sum(runs) and not _NOT_WESTERN.search(body)
