import shutil

import pytest

from tests.programs import ROOT


@pytest.fixture
def checkout(tmp_path):
    """A copy, since builds leave files behind."""
    copy = tmp_path / "checkout"
    shutil.copytree(ROOT / "sitemapper", copy / "sitemapper", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "scrapy.cfg", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy
