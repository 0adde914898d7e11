"""The parts of an open report, found as its readers find them."""

import csv
import io
import re
from pathlib import Path

PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


def part(tab, name):
    return tab.get_by_role("region", name=name, exact=True)


def panel(tab):
    return part(tab, "Selected page")


def node(tab, label):
    return tab.get_by_role("treeitem", name=re.compile(rf"^{label}(,|$)".replace("/", r"\/")))


def column(tab, number=1):
    return tab.get_by_role("table", name="Pages").locator(f"tbody td:nth-child({number})")


def focused(tab):
    return tab.locator(":focus")


async def downloaded(tab, what):
    """The file's bytes and its rows."""
    async with tab.expect_download() as download:
        await tab.get_by_role("button", name=f"Download CSV of {what}").click()
    data = Path(await (await download.value).path()).read_bytes()
    return data, list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
