from pathlib import Path

import pytest
import xlsxwriter

from sitemapper.inputs.lists.reader import read_list
from sitemapper.model.errors import UsageError
from tests.inputs.lists.test_reader import A, as_csv, read

B = f"{A}2"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234", "7"], [1234, 7]),
        (["1.234", "7"], [1234, 7]),
        (["1 234", "1\u202f234\xa0567"], [1234, 1234567]),
        (["1'234", "12,34,567"], [1234, 1234567]),
        (["1.234", "2.5"], [1.234, 2.5]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["12%", "1.234 %"], [0.12, 0.01234]),
        (["-3", "\u22122,5"], [-3, -2.5]),
        (["$1,200.50", "1.2K"], [1200.5, 1200]),
        (["\uff13\uff0e\uff15", "7"], [3.5, 7]),
        (["n/a", "1.5E+3"], [None, 1500]),
        (["2025-01-02", "1.2.2025"], [None, None]),
    ],
)
def test_numbers_as_people_write_them(written, expected):
    found = read(as_csv([["URL", "Score"], *zip([A, B], written, strict=True)])).numbers()
    assert [found.get(url, {}).get("score") for url in (A, B)] == expected


def test_other_columns_decide_the_decimal_mark_but_not_for_traffic():
    found = read(f"Page,Clicks,CTR,Position\n{A},1.234,2.5%,1.234\n")
    assert found.numbers() == {A: {"clicks": 1234, "ctr": 0.025, "position": 1.234}}
    assert read(f"Page;Impressions;CTR;Position\n{A};9.000;2.5%;3,5\n").numbers()[A]["impressions"] == 9000


def test_a_workbooks_number_is_what_it_stores():
    with xlsxwriter.Workbook("list.xlsx") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["Page", "Position", "Impressions"])
        sheet.write_row(1, 0, [A, 1.234, "1.234"])
    assert read_list(Path("list.xlsx")).numbers() == {A: {"position": 1.234, "impressions": 1234}}


def test_rows_of_one_url_add_their_counts_and_average_their_rates():
    found = read(f"Page,Clicks,Position,Note\n{A},3,1.5,x\n{A},4,2.5,y\nTotal,7,2,\n")
    assert found.numbers() == {A: {"clicks": 7, "position": 2}}


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("Last 3 months Clicks,Previous 3 months Clicks", {A: 9, B: 8}),
        ("1/1/26 - 3/31/26 Clicks,Impressions", {A: 9, B: 2}),
        ("Views,Sessions", {A: 5, B: 8}),
        ("page_views,Cost per click", {A: 9, B: 2}),
        ("Views,Sessions / user", {A: 9, B: 2}),
        ("Vues,Coût par clic", {A: 9, B: 2}),
        ("Gösterimler,Tıklamalar", {A: 5, B: 8}),  # noqa: RUF001
        ("クリック数,表示回数", {A: 9, B: 2}),
    ],
)
def test_which_column_is_the_traffic(headings, expected, caplog):
    assert read(f"Page,{headings}\n{A},9,5\n{B},2,8\n").weights() == expected
    assert not caplog.text


def test_traffic_is_never_lost_silently(caplog):
    text = f"Page,Smellir,Birtingar\n{A},9,50\n"
    assert read(text).weights() == {}
    assert "'smellir', 'birtingar'" in caplog.text and "--traffic-column" in caplog.text
    assert read(text, traffic_column="SMELLIR").weights() == {A: 9}
    with pytest.raises(UsageError, match=r"no column 'Page' holds numbers; .*'smellir'"):
        read(text, traffic_column="Page")
    assert read(f"Page,Clicks\n{A},9\n{B},<10\n{B},-\n").weights() == {A: 9}
    assert "under 'clicks' in 1 row" in caplog.text
