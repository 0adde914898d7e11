"""Where links stand in reStructuredText. Docutils keeps no columns, so code is blanked out and the rest scanned."""

import re

from sitemapper.inputs.sources.markdown import BARE_URL
from sitemapper.inputs.sources.markup import Span, Syntax, blank, in_html

_CODE_DIRECTIVE = re.compile(rb"\.\. +(?:code|code-block|sourcecode|doctest|test\w+|math|graphviz|ipython)::")
_COMMENT = re.compile(rb"\.\.(?:\s*$| +(?![_|\[]|[\w:.+-]+::))")
# Backquotes may also underline a heading, and no literal goes on past its paragraph.
_LITERAL = re.compile(
    rb"(?<!`)``[^\s`](?:[^`\n]|`(?!`)|\n(?![ \t\r]*\n))*+``|^[ \t]*>>> .*(?:\n[ \t]*\S.*)*", re.MULTILINE
)
_LINK = re.compile(
    rb"<(?P<embedded>[^<>`\s]++)>`_"
    rb"|^[ \t]*+(?:\.\. +_(?:`[^`\n]+`|[^:\n]+):|__|:target:)\s++(?P<target>\S++)[ \t\r]*$"
    rb"|(?:image|figure)::[ \t]++(?P<image>\S++)[ \t\r]*$"
    rb"|:(?:doc|download):`(?:[^`<]*+<)?(?P<role>[^`<>]++)"
    rb"|(?P<bare>%s)" % BARE_URL.encode(),
    re.MULTILINE,
)


def in_rst(data: bytes) -> list[Span]:
    text = _LITERAL.sub(blank, _without_blocks(data))
    spans = list(in_html(text))  # of the directive `raw`
    for found in _LINK.finditer(text):
        kind = found.lastgroup or ""
        if not found[kind].endswith(b"_"):  # which would name another target
            spans.append(Span(*found.span(kind), Syntax.UNCERTAIN if kind == "role" else Syntax.RST, kind != "image"))
    return sorted(spans, key=lambda span: span.start)


def _without_blocks(data: bytes) -> bytes:
    """Less literal blocks and comments: all that is indented under the line that opens one."""
    lines, opened_at = [], None
    for line in data.splitlines(keepends=True):
        content = line.strip().removeprefix(b"\xef\xbb\xbf")
        indent = len(line) - len(line.lstrip())
        if opened_at is not None and (not content or indent > opened_at):
            lines.append(b" " * (len(line) - 1) + b"\n")
            continue
        is_hidden = _CODE_DIRECTIVE.match(content) or _COMMENT.match(content)
        if bullet := re.match(rb"(?:[-*+]|[#\d]+\.) +", content):
            indent += bullet.end()
        opened_at = indent if is_hidden or (content.endswith(b"::") and not content.startswith(b"..")) else None
        lines.append(b" " * (len(line) - 1) + b"\n" if is_hidden else line)
    return b"".join(lines)
