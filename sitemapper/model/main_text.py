"""A page's text in digest. Crawl files store these fields by name, so one may be added but never renamed."""

from msgspec import Struct

# Kinds of block. An item is of a list or a table, and a link is a block with little else in it.
PLAIN, HEADING, ITEM, CODE, LINK = range(5)


class MainText(Struct, omit_defaults=True):
    """A page's text in digest, block by block, so that blocks which prove to be template can be left out later.

    The bytes are arrays of little-endian numbers. Most have an entry for each distinct block. Those
    from `zones` on are empty in crawl files 1 and 2.
    """

    blocks: bytes = b""  # uint32: the hash of its words
    words: bytes = b""  # uint32: how many, repeats of the block included
    peripheral: bytes = b""  # bool: it sits in what looks like a menu, a sidebar or a footer
    phrases: bytes = b""  # uint32, rising: the lowest hashes of the page's three-word phrases
    phrase_blocks: bytes = b""  # uint16: the block of each phrase
    is_sample: bool = False  # the page has more phrases than these
    is_marked: bool = False  # the page has a `main` landmark, and this is its text
    zones: bytes = b""  # uint16: the number of the menu, sidebar or other clutter that it sits in, or 0
    kinds: bytes = b""  # uint8: one of those above
    depths: bytes = b""  # uint8: of the innermost element that also holds the block before
    in_article: bytes = b""  # bool: it is content, as far as this page alone can tell
    layout: bytes = b""  # uint32: hashes of the paths to the page's outermost elements
