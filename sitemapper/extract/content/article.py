"""What one page's markup suggests of its blocks: which are clutter, and which make up its article."""

import re
from functools import lru_cache
from itertools import accumulate

from sitemapper.extract.content.blocks import Block, Box, PageBlocks

_CLUTTER_TAGS = frozenset({"aside", "footer"})
_CLUTTER_NAME = re.compile(
    r"nav(?!y)|menu|side-?bar|footer|breadcrumb|comment(?!ary)|disqus|share|sharing|social|related|recommend|popular"
    r"|trending|newsletter|subscri|sign-?up|promo|sponsor|advert|banner|cookie|consent|popup|modal|widget|toolbar"
    r"|pagination|pager|byline|author|outbrain|taboola|teaser|read-?(?:more|next)|more-?(?:stories|news|from)"
    r"|(?<![a-z])(?:ads?|tags|meta|bio|side|foot|cta|rail|date|timestamp|print)(?![a-z])"
)
# Such a name says what the element has or is about, and not what it is.
_DESCRIBING_NAME = re.compile(r"(?<!\S)(?:tag|category|has|with|no|is)[-_]\S+|elementor-widget\S*")
_COMMENTS_NAME = re.compile(r"(?<!\S)(?:(?:wp-block|post|entry|article)-)?comments(?:-area|-section)?(?!\S)")
_CAPTION_NAME = re.compile(r"caption|credit|gallery|slideshow|photo", re.IGNORECASE)
_HIDDEN = re.compile(r"display:\s*none")
_SENTENCE_ENDS = tuple('.!?:"\u201d。।؟')
_WRAPPERS = frozenset({"div", "article", "section", "main", "table", "tr", "td", "form", "center"})
MIN_PROSE = 80  # characters, where a block does not end as a sentence does
MIN_ARTICLE = 200  # characters of prose
MIN_HEADLINE = 25  # characters


def find_clutter(page: PageBlocks) -> tuple[list[int], list[bool]]:
    """For each block, the number of the outermost box that looks like clutter (or 0), and whether it is in a form.

    A name such as `content-sidebar-wrap`, or the form of ASP.NET, may be around the whole content. So a box that has
    most of the text, or code, is not clutter. But the comments under a post may well be longer than it.
    """
    blocks = page.blocks
    zones, in_form = [0] * len(blocks), [False] * len(blocks)
    suspects = [box for box in page.boxes if box.tag == "form" or _looks_like_clutter(box)]
    if not suspects:
        return zones, in_form
    weights = [0, *accumulate(len(block.text) - 0.8 * block.linked for block in blocks)]
    codes = [0, *accumulate(block.box.tag == "pre" for block in blocks)]
    titles = [0, *accumulate(block.box.tag == "h1" for block in blocks)]
    post = next((at for at, block in enumerate(blocks) if titles[at] and _value(block) > 0), len(blocks))
    for number, box in enumerate(reversed(suspects), 1):
        share = (weights[box.end] - weights[box.start]) / (weights[-1] or 1)
        has_title, size = titles[box.end] > titles[box.start], box.end - box.start
        if box.tag == "form":
            if share < (0.2 if has_title else 0.8) and not in_form[box.start]:
                in_form[box.start : box.end] = [True] * size
        elif codes[box.end] == codes[box.start] and not zones[box.start]:
            is_under_post = post < box.start and not has_title and _is_comments(box)
            if is_under_post or share < (0.2 if has_title else 0.5):
                zones[box.start : box.end] = [number] * size
    return zones, in_form


def _is_comments(box: Box) -> bool:
    return bool(_COMMENTS_NAME.search(f"{box.attributes.get('class')} {box.attributes.get('id')}"))


def _looks_like_clutter(box: Box) -> bool:
    if not (attributes := box.attributes):
        return box.tag in _CLUTTER_TAGS
    names = attributes.get("class") or ""
    if "id" in attributes and box.tag in ("div", "ul", "ol", "table") and names != "section":  # else from a heading
        names = f"{names} {attributes['id']}"
    if box.tag in _CLUTTER_TAGS:
        return "footnote" not in names
    return _is_clutter_name(names) or ("style" in attributes and bool(_HIDDEN.search(attributes["style"] or "")))


@lru_cache(maxsize=4096)
def _is_clutter_name(names: str) -> bool:
    return bool(_CLUTTER_NAME.search(_DESCRIBING_NAME.sub("", names.lower())))


def find_article(page: PageBlocks, is_clutter: list[bool]) -> list[bool]:
    """For each block, whether it is in the box where prose most outweighs links and clutter, or is its title."""
    blocks, kept = page.blocks, [not clutter for clutter in is_clutter]
    values = [_value(block) if keep else -len(block.text) / 4 for block, keep in zip(blocks, kept, strict=True)]
    sums = [0, *accumulate(values)]
    wrappers = [box for box in reversed(page.boxes) if box.tag in _WRAPPERS or box.parent is None]  # outer ones first
    best = max(wrappers, key=lambda box: sums[box.end] - sums[box.start], default=None)
    if best is None or sums[best.end] - sums[best.start] < MIN_ARTICLE:
        # In a discussion, all the prose may be named as comments are.
        is_misnamed = not any(kept) or sum(max(_value(block), 0) for block in blocks) >= 5 * MIN_ARTICLE
        return find_article(page, [False] * len(blocks)) if is_misnamed and not all(kept) else kept
    best = _narrowed(best, wrappers, blocks, values)
    kept = [False] * best.start + kept[best.start : best.end] + [False] * (len(blocks) - best.end)
    for at in _interruptions(page, best, kept):
        kept[at] = False
    if titles := [box for box in page.boxes if box.tag == "h1" and box.start <= best.start]:
        kept[titles[-1].start] = True
    return kept


def _value(block: Block) -> float:
    length, tag = len(block.text), block.box.tag
    if block.linked * 2 > length and length - block.linked < MIN_PROSE:
        return -length / 2
    is_prose = length >= MIN_PROSE or tag in ("pre", "td") or block.text.endswith(_SENTENCE_ENDS)
    return length - block.linked if is_prose else 0


def _narrowed(best: Box, wrappers: list[Box], blocks: list[Block], values: list[float]) -> Box:
    """A box may win by a teaser or a notice beside the article. Its own paragraphs and code are not left behind."""
    prose = [0, *accumulate(value if value > 0 else 0 for value in values)]
    most = 0.75 * (prose[best.end] - prose[best.start])
    for box in wrappers:
        if box.parent is best and prose[box.end] - prose[box.start] >= most:
            beside = [
                blocks[at].box for at in (*range(best.start, box.start), *range(box.end, best.end)) if values[at] > 0
            ]
            paragraphs = sum(other.parent is best and (other.tag == "p" or 0.5) for other in beside)
            if paragraphs >= 1 or any(other.tag == "pre" for other in beside):
                break
            best = box
    return best


def _interruptions(page: PageBlocks, article: Box, kept: list[bool]) -> set[int]:
    """The photo captions and the headlines of other stories in a news story. Where they are many, they are content."""
    blocks, inside = page.blocks, [at for at in range(article.start, article.end) if kept[at]]
    if any(blocks[at].box.tag == "pre" for at in inside):
        return set()
    headlines = {at for at in inside if _is_headline(blocks[at])}
    captions: set[int] = set()
    for box in page.boxes:
        if box.end - box.start < 20 and (box.tag == "figcaption" or _is_caption_name(box.attributes.get("class"))):
            captions.update(at for at in range(box.start, box.end) if kept[at] and blocks[at].text)
    most = sum(len(blocks[at].text) for at in inside) / 4
    return {at for kind in (headlines, captions) if sum(len(blocks[at].text) for at in kind) < most for at in kind}


def _is_headline(block: Block) -> bool:
    is_link = block.is_link and len(block.text) - block.linked < MIN_HEADLINE <= block.linked
    return is_link and block.box.tag not in ("h1", "td", "th") and not block.text.endswith(".") and " " in block.text


@lru_cache(maxsize=4096)
def _is_caption_name(names: str | None) -> bool:
    return bool(names and _CAPTION_NAME.search(names))
