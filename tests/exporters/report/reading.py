"""The parts of an open report, found as its readers find them."""

import csv
import re
import subprocess
from pathlib import Path

from tests.programs import require

REPORT = {
    "FEEDS": {"crawled.json": {"format": "json", "overwrite": True}, "map.html": {"format": "html", "overwrite": True}}
}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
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
    """The file, under its own name in the current folder, and its rows."""
    async with tab.expect_download() as download:
        await tab.get_by_role("button", name=f"Download CSV of {what}").click()
    saved = await download.value
    file = Path(saved.suggested_filename)
    await saved.save_as(file)
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return file, list(csv.DictReader(lines))


def tile(tab, name):
    return part(tab, "The whole site").get_by_role("link", name=re.compile(f"^{name},".replace("/", r"\/")))


async def area(locator):
    box = await locator.bounding_box()
    return box["width"] * box["height"]


async def printed(tab):
    pdftotext = require("pdftotext")
    await tab.pdf(path="report.pdf")
    return " ".join(subprocess.check_output([pdftotext, "-layout", "report.pdf", "-"], text=True).split())
