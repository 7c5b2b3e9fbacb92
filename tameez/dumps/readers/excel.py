"""The sheets of an Excel workbook as posts."""

import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from xml.etree.ElementTree import ParseError

from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context
from tameez.dumps.readers.delimited import Row
from tameez.dumps.readers.headers import filled, guessed_header, named_header
from tameez.dumps.readers.picking import take_sample
from tameez.dumps.readers.tables import table_posts
from tameez.dumps.readers.workbook import Workbook
from tameez.errors import TameezError

_DAMAGE = (ParseError, LookupError, ValueError, OverflowError, EOFError, zlib.error, zipfile.BadZipFile)


def excel_posts(package: zipfile.ZipFile, context: Context) -> Iterator[Post]:
    # An empty name gives a temporary database that spills to disk.
    with closing(sqlite3.connect("", check_same_thread=False)) as store:
        try:
            yield from _workbook_posts(Workbook(package, store), context)
        except _DAMAGE as error:
            raise TameezError(f"The workbook is damaged ({error}). Open it and save it again.") from error


def _workbook_posts(workbook: Workbook, context: Context) -> Iterator[Post]:
    """Read every sheet that names a text column, or else the one with the most cells."""
    samples: dict[str, list[Row]] = {
        name: [row for row in take_sample(workbook.rows(name)) if filled(row.cells)]
        for name in workbook.sheets
    }
    samples = {name: sample for name, sample in samples.items() if sample}
    headers = {
        name: named_header([row.cells for row in sample], context.text_column)
        for name, sample in samples.items()
    }
    chosen = [name for name, header in headers.items() if header is not None]
    if samples and not chosen:
        chosen = [max(samples, key=lambda name: sum(len(filled(row.cells)) for row in samples[name]))]
    if left_out := [name for name in samples if name not in chosen] + workbook.hidden_sheets:
        context.warn(
            f"left out sheet(s) that are hidden or have no text column: {', '.join(map(repr, left_out))}."
        )
    done = 0
    context.tally.fraction = lambda: (done + workbook.fraction) / len(chosen)
    for name in chosen:
        cells = [row.cells for row in samples[name]]
        header = guessed_header(cells) if headers[name] is None else headers[name]
        header_line = None if header is None else samples[name][header].line
        width = max(map(len, cells[header or 0 :]))
        sheet = replace(context, name=f"{context.name}[{name}]") if len(chosen) > 1 else context
        yield from table_posts(workbook.rows(name), header_line, width, sheet)
        done += 1
