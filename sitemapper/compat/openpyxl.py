"""Undocumented names of openpyxl."""

from xml.etree.ElementTree import iterparse

from openpyxl.cell.text import Text
from openpyxl.reader.excel import ExcelReader
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS


class RawStringsReader(ExcelReader):  # type: ignore[misc]
    def read_strings(self) -> None:
        """As they are stored. openpyxl undoes `_x005F_` alone, after which a text that it guarded looks escaped."""
        if part := self.package.find(SHARED_STRINGS):
            with self.archive.open(part.PartName[1:]) as file:
                for _, node in iterparse(file):
                    if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                        self.shared_strings.append(Text.from_tree(node).content)
                        node.clear()
