"""A search's words, compared whatever their case and accents, in any script."""

import re
import unicodedata

from sitemapper.model.text import shorten

MAX_SNIPPET_LENGTH = 160
_TERM = re.compile(r'["“”„]([^"“”„]*)["“”„]|([^\s"“”„]+)')
# Accents, Hebrew and Arabic vowel marks, and what is invisible within a word. Other scripts' marks are letters.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad\u200b-\u200d]"
)
# Scripts with no spaces between words, or with endings glued on: each character is a word, and a word a phrase.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff])"
)
_PLAIN_LETTERS = {**dict(zip("øłđħı’", "oldhi'", strict=True)), "æ": "ae", "œ": "oe"}  # noqa: RUF001
_RAISED = re.compile("[™℠¹²³⁰⁴-⁹]")  # which would become letters and digits of the word before them
_BETWEEN = r"[\W_]"
_WRITTEN_AROUND_WORDS = ".,;:!?'()[]«»¿¡。、"


def fold_words(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", _RAISED.sub(r" \g<0>", text)).casefold())
    for letter, simple in _PLAIN_LETTERS.items():
        plain = plain.replace(letter, simple)
    return _UNSPACED.sub(r" \1 ", unicodedata.normalize("NFC", plain))


class Query:
    """Every word, and every phrase in quotes. There is no other syntax, so no query is wrong."""

    def __init__(self, text: str) -> None:
        written = (phrase or word for phrase, word in _TERM.findall(text.encode(errors="replace").decode()))
        folded = (fold_words(term).replace("\0", " ").strip() for term in written)
        terms = [term.strip(_WRITTEN_AROUND_WORDS) or term for term in folded if term]
        self.phrases = [term for term in terms if any(map(str.isalnum, term))]
        # A sign at either end matters, as in C++. Within a term, as in os.path, any sign or space will do.
        self.has_signs = not terms or not all(_is_letter(term[0]) and _is_letter(term[-1]) for term in terms)
        self._patterns = list(map(_pattern, terms))

    def count_and_quote(self, title: str, text: str) -> tuple[int, str]:
        """How often its terms occur, or 0 where one does not, and the first line that has the most of them."""
        folded = fold_words(f"{text}\n{title}")
        found = [[match.start() for match in pattern.finditer(folded)] for pattern in self._patterns]
        if not (found and all(found)):
            return 0, shorten(text.partition("\n")[0], MAX_SNIPPET_LENGTH)
        starts = [folded.rfind("\n", 0, at) + 1 for at in min(found, key=len)[:50]]
        lines = {start: folded[start:].partition("\n")[0] for start in starts}
        start = max(lines, key=lambda start: sum(bool(pattern.search(lines[start])) for pattern in self._patterns))
        line = f"{text}\n{title}".split("\n")[folded.count("\n", 0, start)]
        first = min((at for places in found for at in places if at >= start), default=start) - start
        begin = line.rfind(" ", 0, max(first * len(line) // max(len(lines[start]), 1) - 50, 0)) + 1
        return sum(map(len, found)), shorten("…" * bool(begin) + line[begin:], MAX_SNIPPET_LENGTH)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _pattern(term: str) -> re.Pattern[str]:
    letters = [at for at, character in enumerate(term) if _is_letter(character)]
    if not letters:
        return re.compile(re.escape(term))
    before, inside, after = term[: letters[0]], term[letters[0] : letters[-1] + 1], term[letters[-1] + 1 :]
    words = "".join(character if _is_letter(character) else " " for character in inside).split()
    first, *rest = map(re.escape, words)
    # The word comes first, and the look behind it after, since a literal start is what makes a search quick.
    start = f"{re.escape(before)}{first}" if before else f"{first}(?<![^\\W_]{first})"
    return re.compile(f"{_BETWEEN}+".join([start, *rest]) + (re.escape(after) or r"(?![^\W_])"))
