import csv
import io
import tracemalloc
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from sitemapper.inputs.lists import limits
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


@pytest.mark.parametrize("word", ["café", "Größe", "ação", "上位のページ", "Ærø"])
def test_utf_8_is_never_taken_for_a_code_page(word):
    table = [["URL", "Note"], [f"{A}?x=%20&y_z=1", word]]
    assert cells(read(as_csv(table))) == table


@pytest.mark.parametrize("word", ["für", "año", "ação", "€5", "é"])
def test_one_accent_is_not_taken_for_another_script(word):
    assert cells(read(f"{A}/{word}\n".encode("cp1252"))) == [["url"], [f"{A}/{word}"]]


def test_only_tabs_divide_a_txt_file():
    assert read(f"{A},1\n{A},2\n", "list.txt").urls() == [f"{A},1", f"{A},2"]
    assert cells(read(as_csv(TABLE, "\t").encode("utf-16"), "list.txt")) == TABLE
    with pytest.raises(UsageError, match=r"name it \.csv"):
        read(f"URL,Clicks\n{A},1\n", "list.txt")


def zipped(**files):
    with zipfile.ZipFile("export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.csv", content)
    return Path("export.zip")


@pytest.mark.parametrize("more", ["", "beans,1\nexample.com/x,1\nexample.com/y,1\n"])
def test_searches_for_a_url_are_not_the_list(more):
    path = zipped(Queries=f"Top queries,Clicks\n{A}2,5\n{more}", Pages=f"Top pages,Clicks\n{A},7\n")
    assert read_list(path).weights() == {A: 7}


def test_search_consoles_filters_and_queries_are_not_the_list_in_any_language():
    filters = f"Filtr,Hodnota\nTyp vyhledávání,Web\nStránka,{A}\n"
    headings = "Prokliky,Zobrazení,CTR\n"
    queries, pages = f"Dotazy,{headings}example.com/a,1,9,11%\n", f"Stránky,{headings}{A},7,70,10%\n"
    assert read_list(zipped(Dotazy=queries, Filtry=filters, Stranky=pages)).weights() == {A: 7}


def test_impressions_are_not_taken_for_traffic(caplog):
    assert read(f"URL,Unknown,Zobrazení,CTR\n{A},7,70,10%\n").weights() == {}
    assert "--traffic-column" in caplog.text


@pytest.mark.parametrize("title", ["Pages, by clicks\n", "Pages, by clicks\n\n", "Pages\n\n"])
@pytest.mark.parametrize("separator", ";|")
def test_a_title_above_a_list_with_no_header(title, separator):
    assert read(f"{title}{A}{separator}5\n{A},2{separator}7\n").urls() == [A, f"{A},2"]


def test_a_titles_commas_divide_no_urls():
    assert read(f"Pages, by clicks\n\n{A}\n{A},2\n").urls() == [A, f"{A},2"]


def test_two_sheets_of_pages_need_a_choice():
    with pytest.raises(UsageError, match="more than one column"):
        read_list(zipped(May=f"Page,Clicks\n{A},5\n(not set),1\n", June=f"Page,Clicks\n{A},7\n"))


@pytest.mark.parametrize("inline", [True, False])
def test_escapes_in_a_workbook_are_undone_once(inline):
    texts = [f"{A}\r\n", f"{A}_x0020_b", f"{A}x005F_c"]
    with xlsxwriter.Workbook("list.xlsx", {"constant_memory": inline, "strings_to_urls": False}) as book:
        book.add_worksheet().write_column(0, 0, texts)
    assert read_list(Path("list.xlsx")).urls() == [text.strip() for text in texts]


def test_blank_lines_take_no_memory_and_are_no_rows():
    path = zipped(Pages=f"url\n{A}\n" + "\r\n" * 15_000_000 + f"{A}2\n")
    tracemalloc.start()
    urls, peak = read_list(path).urls(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert urls == [A, f"{A}2"]
    assert peak < 15_000_000


@pytest.mark.parametrize(
    ("piece", "times", "limit"),
    [("/\n", 5_000_001, "5,000,000 rows"), ("," * 999 + "\n", 50_100, "50,000,000 cells"), ("a", 2**21, "in a line")],
    ids=["rows", "cells", "line"],
)
def test_a_list_past_a_limit_is_refused_before_it_is_parsed(piece, times, limit, monkeypatch):
    monkeypatch.setattr("sitemapper.inputs.lists.tables.read_rows", pytest.fail)
    with pytest.raises(UsageError, match=limit):
        read_list(zipped(Pages=piece * times))


def test_the_limit_on_bytes_is_on_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(UsageError, match="5,000 bytes"):
        read_list(zipped(Pages=f"{A}\n" * 1000))


def test_a_sparse_sheet_is_read_or_refused_by_its_extent(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100_000)
    for name, rows in {"corner.xlsx": [50_000], "edge.xlsx": range(1, 10)}.items():
        with xlsxwriter.Workbook(name) as book:
            (sheet := book.add_worksheet()).write_string(0, 0, A)
            for row in rows:
                sheet.write_string(row, 16_383, "x")
    assert read_list(Path("corner.xlsx")).urls() == [A]
    with pytest.raises(UsageError, match="100,000 cells"):
        read_list(Path("edge.xlsx"))
