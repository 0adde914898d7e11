from pathlib import Path

import pytest

from sitemapper.model import text
from sitemapper.model.errors import CrawlError
from sitemapper.store.publisher import OutputFile, check_writable


def test_a_file_is_replaced_only_when_published_and_keeps_its_mode():
    path = Path("map.txt")
    path.write_text("old")
    path.chmod(0o640)
    file = OutputFile(path, pytest.fail)
    file.write(b"new")
    file.flush()
    assert (path.read_text(), list(Path().iterdir())) == ("old", [path])
    file.publish()
    assert (path.read_text(), path.stat().st_mode & 0o777, list(Path().iterdir())) == ("new", 0o640, [path])


def test_a_symbolic_link_stays_one():
    Path("link").symlink_to("real")
    file = OutputFile(Path("link"), pytest.fail)
    file.write(b"new")
    file.publish()
    assert Path("link").is_symlink()
    assert Path("real").read_text() == "new"


def test_a_path_under_a_file_is_refused():
    Path("file").touch()
    with pytest.raises(CrawlError, match=r"file/map\.json"):
        check_writable(Path("file/map.json"))


def test_text_from_a_site_is_made_harmless():
    assert text.printable("a\x1b[2J\n\u202eb") == "a\ufffd[2J\ufffd\ufffdb"
    assert text.xml_safe("a\x00\n") == "a\ufffd\n"
    assert [text.spreadsheet_safe(cell) for cell in ("=1", " @a", "a=1")] == ["'=1", "' @a", "a=1"]
