import csv
import io
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from sitemapper.inputs.lists.delimited import read_rows
from sitemapper.inputs.lists.reader import read_list
from sitemapper.model.errors import UsageError

A, B = "https://example.com/a", "https://example.com/b,c;d"
TABLE = [["Top pages", "Clicks", "Note"], [A, "1,204", "café; 1,5"], [B, "007", 'a "b"\nc'], [A, "3", ""]]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def read(content, name="list.csv", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_list(Path(name), **options)


def cells(found):
    return [found.header, *(row.cells for row in found.rows)]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_separators_and_encodings(separator, encoding):
    found = read(as_csv(TABLE, separator).encode(encoding))
    assert cells(found) == TABLE
    assert found.weights() == {A: 1207, B: 7}


@pytest.mark.parametrize(
    "above",
    ["Pages, by clicks, 2025\n\n", "# Export\n# ---\n", "Site,https://example.com/\n", "sep=,\n", "Pages,,\n,,\n"],
)
def test_a_title_is_no_row(above):
    assert cells(read(above + as_csv(TABLE) + "\n,,\n")) == TABLE


def test_a_heading_in_any_language_and_encoding():
    table = [["Популярные страницы", "Клики"], ["Итоги за три месяца", "9"], [A, "1 204"]]
    found = read(("Отчёт\n\n" + as_csv(table, ";")).encode("cp1251"))
    assert cells(found) == table and found.weights() == {A: 1204}


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_commas_in_a_plain_list_are_part_of_the_url(name):
    assert read(f"{A}\r{B}\r\r {A} ", name).urls() == [A, B]
    assert read(f"URL\n{B}\n", name).urls() == [B]


def test_a_row_that_is_no_url_stays():
    lines = ["oops", "example.com/a", "/b", "ftp://example.com/", "http://", "a@example.com", f"{A} {A}", "index.html"]
    found = read("\n".join(lines), "list.txt")
    assert cells(found) == [["url"], *([line] for line in lines)]
    assert found.urls() == [A]
    assert [row.cells for row in found.rows if not row.address.reason] == [["example.com/a"]]


def test_a_base_completes_paths_and_schemes():
    found = read("/b\nexample.com/a\n", "list.txt", base="http://example.com/docs/")
    assert found.urls() == ["http://example.com/b", "http://example.com/a"]


def test_an_open_quote_swallows_no_rows():
    assert read(f'url,note\n{A},"oops\n{A}2,fine\n').urls() == [A, f"{A}2"]


def test_two_columns_of_urls_need_a_choice():
    text = as_csv([["Old", "New", "Host"], [A, B, "example.com"]])
    with pytest.raises(UsageError, match=r"'Old' \(column 1\), 'New' \(column 2\)\. .*--url-column"):
        read(text)
    assert read(text, column="new").urls() == read(text, column="2").urls() == [B]
    with pytest.raises(UsageError, match="no column 'Newer'"):
        read(text, column="Newer")


def test_search_consoles_workbook_and_archive():
    sheets = {"Queries": [["Top queries", "Clicks"], ["example.com", 9]]}
    sheets["Pages"] = [["Top pages", "Clicks", "Seen"], [A, 12.0, datetime(2025, 1, 2)]]
    workbook = Workbook()
    with zipfile.ZipFile("export.zip", "w") as archive:
        for name, rows in sheets.items():
            archive.writestr(f"{name}.csv", as_csv(rows))
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
    workbook.save("export.xlsx")
    assert cells(read_list(Path("export.xlsx")))[1:] == [[A, "12", "2025-01-02"]]
    assert read_list(Path("export.zip"), "Pages!Top pages").weights() == {A: 12}


@pytest.mark.parametrize(
    "content, cause",
    [(b"", "no URLs"), (b"a,b\n1,2", "no URLs"), (b"\xd0\xcf\x11\xe0", "save it as xlsx"), (b"PK\x03\x04", "xlsx")],
)
def test_a_file_that_cannot_be_used(content, cause):
    with pytest.raises(UsageError, match=f"list.csv: .*{cause}"):
        read(content)


@given(st.lists(st.text('ab,;|\t"\né', max_size=8), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_cells_survive_any_separator(notes, separator):
    table = [["note", "url"], *([note, A] for note in notes)]
    assert read_rows(as_csv(table, separator).encode(), is_plain_text=False) == table
