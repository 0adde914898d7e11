"""Splitting text into words, also in scripts that put no spaces between them."""

import re
import string
import unicodedata
from functools import cache

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_JOINING = string.punctuation.replace("/", "").encode()  # `don't` and `os.path` are one word each
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode() + b"/", string.ascii_lowercase.encode() + b" ")
_ONE_WORD_EACH = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR")
_LEADING_VOWELS = "เแโใไເແໂໃໄ"  # Thai and Lao write them before the consonant
_LAO_AA = "າ"


def spaced_words(text: str) -> bytes:
    """The text as UTF-8, in lower case and without punctuation, so that `split()` gives its words.

    A Chinese or Japanese character counts as a word, as in a word processor. In Thai, Lao, Khmer and Burmese a
    word is taken to end at a vowel or tone mark, or before a leading vowel: a rough count that needs no dictionary.
    """
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: "".join(map(_respell, run[0])), text)
    return text.encode().translate(_LOWER_CASE, _JOINING)


@cache
def _respell(character: str) -> str:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in "\u2019\u00ad\u200c\u200d" or name.startswith("VARIATION SELECTOR"):
        return ""  # found within words
    if category[0] not in "LMN":
        return " "
    if name.startswith(_ONE_WORD_EACH):
        return f" {character} "
    if character in _LEADING_VOWELS:
        return f" {character}"
    if character == _LAO_AA or (category[0] == "M" and name.startswith(_UNSPACED)):
        return f"{character} "
    return character.casefold()
