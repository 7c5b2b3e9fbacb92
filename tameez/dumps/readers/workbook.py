"""The rows of an Excel workbook's sheets, streamed.

openpyxl's reader holds every string of the workbook in memory, and gives either a formula or its value:
a post such as "=D" that was saved as a formula has no value, and would be lost.
"""

import posixpath
import re
import sqlite3
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from tameez.dumps.readers import limits
from tameez.dumps.readers.delimited import Row

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


class Workbook:
    """`store` is an empty database, for the strings that the sheets share."""

    def __init__(self, package: zipfile.ZipFile, store: sqlite3.Connection) -> None:
        self._package, self._store = package, store
        parts, kinds = {}, {}
        for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship"):
            part = posixpath.normpath(posixpath.join("/xl", link.attrib["Target"])).lstrip("/")
            kind = link.attrib["Type"].rpartition("/")[2]
            parts[link.attrib["Id"]], kinds[kind] = (part, kind), part
        # The visible sheets' parts, by name.
        self.sheets: dict[str, str] = {}
        self.hidden_sheets: list[str] = []
        self._epoch, self._values_are_stale = WINDOWS_EPOCH, False
        for element in self._elements("xl/workbook.xml", "sheet", "workbookPr", "calcPr"):
            if element.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            self._values_are_stale |= element.get("fullCalcOnLoad") in ("1", "true")
            if element.get("state", "visible") != "visible":
                self.hidden_sheets.append(element.attrib["name"])
            elif _local(element.tag) == "sheet":
                part, kind = parts[{_local(key): value for key, value in element.items()}["id"]]
                if kind == "worksheet":
                    self.sheets[element.attrib["name"]] = part
        self._date_styles = self._find_date_styles(kinds["styles"]) if "styles" in kinds else set()
        store.execute("create table strings (number integer primary key, text text)")
        if "sharedStrings" in kinds:
            texts = map(_text, self._elements(kinds["sharedStrings"], "si"))
            store.executemany("insert into strings values (?, ?)", enumerate(texts))
        self.fraction = 0.0

    def rows(self, sheet: str) -> Iterator[Row]:
        number = 0
        for row in self._elements(self.sheets[sheet], "row"):
            number = int(row.get("r", number + 1))
            cells: list[Any] = []
            position = 0
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")
                position = column_index_from_string(letters) if letters else position + 1
                if (value := self._value(cell)) is not None:
                    cells += [None] * (position - 1 - len(cells)) + [value]
            if sum(len(cell) for cell in cells if isinstance(cell, str)) > limits.MAX_RECORD:
                yield Row(number, [], limits.TOO_LARGE)
            elif cells:
                yield Row(number, cells)

    def _value(self, cell: Element) -> Any:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text, cell))
        parts = {_local(part.tag): part.text for part in cell}
        value, formula = parts.get("v"), parts.get("f")
        # Excel and Python's writers take a post that starts with "=" for a formula.
        if (
            formula
            and kind != "str"
            and (not value or kind == "e" or (self._values_are_stale and value == "0"))
        ):
            return f"={formula}"
        if not value:
            return None
        if kind == "s":
            found = self._store.execute("select text from strings where number = ?", (int(value),))
            return found.fetchall()[0][0]
        if kind == "b":
            return value == "1"
        if kind != "n":
            return _unescaped(value)
        number = int(value) if value.lstrip("-").isdecimal() else float(value)
        if cell.get("s") in self._date_styles and 0 <= number < 2_900_000:
            return from_excel(number, self._epoch)
        return number

    def _find_date_styles(self, part: str) -> set[str]:
        formats = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        styles: list[str] = []
        for group in self._elements(part, "numFmts", "cellXfs"):
            if _local(group.tag) == "numFmts":
                formats |= {entry.attrib["numFmtId"]: entry.attrib["formatCode"] for entry in group}
            else:
                styles = [style.get("numFmtId", "0") for style in group]
        return {str(index) for index, style in enumerate(styles) if is_date_format(formats.get(style))}

    def _elements(self, part: str, *tags: str) -> Iterator[Element]:
        """Each element with one of the tags, which is dropped from the tree once it has been used."""
        size = self._package.getinfo(part).file_size
        with self._package.open(part) as xml:
            parents: list[Element] = []
            for event, element in iterparse(xml, events=("start", "end")):
                if event == "start":
                    parents.append(element)
                    continue
                parents.pop()
                if element.tag.endswith(tags) and _local(element.tag) in tags and parents:
                    self.fraction = xml.tell() / size
                    yield element
                    parents[-1].remove(element)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _text(string: Element) -> str:
    """A string's runs of formatted text, joined, without its phonetic hints."""
    runs = [string, *(run for run in string if _local(run.tag) == "r")]
    return _unescaped("".join(part.text or "" for run in runs for part in run if _local(part.tag) == "t"))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    # An emoji is escaped as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
