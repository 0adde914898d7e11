"""Regular expressions for addresses as they are sent, which Python, nginx and Apache all read alike."""

import re

_PIECE = re.compile(r"(?P<escapes>(?:%[0-9A-Fa-f]{2})+)|[^A-Za-z0-9/_=&,:;@!-]")
# A link may have these escaped or not, and a crawl knows only one of the two spellings.
_EITHER_WAY = "~'|^[]"
# These would need another round of quoting in a configuration file.
_AS_NUMBERS = "\\\"' "


def literal_regex(text: str) -> str:
    """It has no capturing group, quote or space."""
    return _PIECE.sub(_piece_regex, text)


def _piece_regex(found: re.Match[str]) -> str:
    piece = found[0]
    if found["escapes"]:
        return piece if piece.replace("%", "").isdigit() else f"(?i:{piece})"
    plain = rf"\x{ord(piece):02x}" if piece in _AS_NUMBERS else f"\\{piece}"
    return f"(?:{plain}|(?i:%{ord(piece):02X}))" if piece in _EITHER_WAY else plain
