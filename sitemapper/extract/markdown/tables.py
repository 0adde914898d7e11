"""Tables of data, as the plain grids that Markdown can hold."""

import re
from collections.abc import Iterator, Mapping, Sequence

from selectolax.lexbor import LexborNode

from sitemapper.extract.content.blocks import HEADINGS, Block, Box
from sitemapper.extract.markdown.inline import PIPE

MAX_CELL_BLOCKS = 20
MAX_PADDING = 10  # places in the grid for each real cell

Grid = list[list[int | None]]  # each cell by its `mem_id`


def data_tables(blocks: Sequence[Block]) -> dict[Box, Grid]:
    """A table that lays out a page, or holds code, which no Markdown cell can, is read as a series of blocks."""
    tables: dict[Box, Box | None] = {}  # the innermost around each box
    layouts: set[Box | None] = set()
    for block in blocks:
        unknown, box = [], block.box
        while box not in tables and box.parent:
            unknown.append(box)
            box = box.parent
        table = tables.get(box)
        for box in reversed(unknown):
            is_long_cell = box.tag == "td" and box.end - box.start > MAX_CELL_BLOCKS
            if box.tag in ("table", "pre") or is_long_cell or (box.tag in HEADINGS and not _is_in_header(box)):
                layouts.add(table)
            tables[box] = table = box if box.tag == "table" else table
    found = {table for table in tables.values() if table and table.attributes.get("role") != "presentation"}
    return {table: grid for table in found if table not in layouts and (grid := _grid(table.node))}


def _is_in_header(box: Box) -> bool:
    return box.parent is not None and box.parent.tag in ("th", "caption")


def _grid(table: LexborNode) -> Grid | None:
    """A cell that spans rows is repeated in each, so that a row can be read by itself."""
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in _rows(table)]
    room = MAX_PADDING * sum(map(len, rows))
    grid: Grid = []
    spanning: dict[int, tuple[int, int | None]] = {}  # by column: its last row, and the cell
    width = 0
    for number, cells in enumerate(filter(None, rows)):
        placed = {column: cell for column, (last, cell) in spanning.items() if last >= number}
        column = 0
        for cell in cells:
            while column in placed:
                column += 1
            for offset in range(_span(cell, "colspan")):
                placed[column] = None if offset else cell.mem_id
                spanning[column] = number + _span(cell, "rowspan") - 1, placed[column]
                column += 1
        width = max(width, max(placed) + 1)
        if width * (number + 1) > room:
            return None
        grid.append([placed.get(column) for column in range(width)])
    used = [column for column in range(width) if any(row[column] for row in grid if column < len(row))]
    is_data = len(used) > 1 or (len(grid) > 1 and rows[0] and rows[0][0].tag == "th")
    return [[row[column] if column < len(row) else None for column in used] for row in grid] if is_data else None


def _rows(table: LexborNode) -> Iterator[LexborNode]:
    return (row for section in table.iter() for row in section.iter() if row.tag == "tr")


def _span(cell: LexborNode, name: str) -> int:
    value = cell.attributes.get(name) or ""
    return int(value) if re.fullmatch(r"[1-9]\d?", value) else 1


def table_html(grid: Grid, cells: Mapping[int, list[str]]) -> str:
    """Markdown needs a header, so the first row is one."""
    rows = [[" ".join(cells.get(cell or 0, ())) for cell in row] for row in grid]
    html = [
        f"<tr>{''.join(f'<td>{text}</td>' if number else f'<th>{text}</th>' for text in row)}</tr>"
        for number, row in enumerate(filter(any, rows))
    ]
    return f"<table>{''.join(html)}</table>".replace("|", PIPE)
