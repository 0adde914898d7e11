from datetime import UTC, datetime
from io import BytesIO

import openpyxl

from sitemapper.exporters import workbook
from sitemapper.exporters.workbook import Column, Workbook


def written(columns, rows):
    file = BytesIO()
    with Workbook(file) as book:
        book.add_sheet("Data", columns, rows)
    return openpyxl.load_workbook(file)


def test_text_stays_text_and_the_rest_is_typed():
    texts = ["=1+1", "{=A1}", "007", "http://s.test/", "<r><t>a&</t></r>", " padded "]
    others = [3, 0, 1.5, False, datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC), None, "bell\x07", 10**20]
    sheet = written(["=a", Column("b", 33)], [texts, others])["Data"]
    assert [(cell.value, cell.data_type) for cell in sheet[2][:6]] == [(text, "s") for text in texts]
    assert [cell.value for cell in sheet[3]] == [
        *(3, 0, 1.5, False, datetime(2024, 5, 6, 7, 8, 9), None, "bell\ufffd", str(10**20))
    ]
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet["A1"].data_type) == ("A2", "A1:B3", "s")
    assert int(sheet.column_dimensions["B"].width) == 33


def test_rows_past_the_last_continue_on_another_sheet(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 4)
    book = written(["n"], ([n] for n in range(6)))
    assert {sheet.title: [row[0] for row in sheet.values] for sheet in book} == {
        "Data": ["n", 0, 1, 2],
        "Data 2": ["n", 3, 4, 5],
    }


def test_text_too_long_for_a_cell_is_kept_whole():
    text = "🍵" * 20_000
    book = written(["text"], [["x" * 32_767], [text]])
    assert len(book["Data"]["A2"].value) == 32_767
    assert "Long text" in book["Data"]["A3"].value
    parts = list(book["Long text"].values)[1:]
    assert {part[:2] for part in parts} == {("Data", "A3")}
    assert "".join(part[3] for part in parts) == text
