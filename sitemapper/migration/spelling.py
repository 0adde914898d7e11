"""Regular expressions for addresses as they are sent, which Python, nginx and Apache all read alike."""

import re
from urllib.parse import unquote

_PIECE = re.compile(r"(?P<escapes>(?:%[0-9A-Fa-f]{2})+)|[^A-Za-z0-9/_=&,:;@!-]")
# A link may have these escaped or not, and a crawl knows only one of the two spellings.
_EITHER_WAY = "~'|^[]"
# A server takes a path for the same file, whether these are escaped or not.
_PUNCTUATION = re.compile("(" + "|".join(f"\\{each}|%{ord(each):02X}" for each in "!$&()*+,:;=@" + _EITHER_WAY) + ")")
# These would need another round of quoting in a configuration file.
_AS_NUMBERS = "\\\"' "


def literal_regex(text: str) -> str:
    """It has no capturing group, quote or space."""
    return _PIECE.sub(_piece_regex, text)


def any_spelling_regex(path: str) -> str:
    """The same, and its punctuation may be escaped or not."""
    pieces = enumerate(_PUNCTUATION.split(path))
    return "".join(_either_way(unquote(piece)) if place % 2 else literal_regex(piece) for place, piece in pieces)


def _piece_regex(found: re.Match[str]) -> str:
    piece = found[0]
    if found["escapes"]:
        return piece if piece.replace("%", "").isdigit() else f"(?i:{piece})"
    return _either_way(piece) if piece in _EITHER_WAY else _escaped(piece)


def _either_way(character: str) -> str:
    return f"(?:{_escaped(character)}|(?i:%{ord(character):02X}))"


def _escaped(character: str) -> str:
    return rf"\x{ord(character):02x}" if character in _AS_NUMBERS else f"\\{character}"
