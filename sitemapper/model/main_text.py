"""A page's text in digest. Crawl files store these fields by name, so one may be added but never renamed."""

from msgspec import Struct


class MainText(Struct, omit_defaults=True):
    """A page's text in digest, block by block, so that blocks which prove to be template can be left out later.

    The bytes are arrays of little-endian numbers. The first three have an entry for each distinct block.
    """

    blocks: bytes = b""  # uint32: the hash of its words
    words: bytes = b""  # uint32: how many, repeats of the block included
    peripheral: bytes = b""  # bool: it sits in what looks like a menu, a sidebar or a footer
    phrases: bytes = b""  # uint32, rising: the lowest hashes of the page's three-word phrases
    phrase_blocks: bytes = b""  # uint16: the block of each phrase
    is_sample: bool = False  # the page has more phrases than these
    is_marked: bool = False  # the page has a `main` landmark, and this is its text
