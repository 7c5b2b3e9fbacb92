import io
from datetime import datetime

import openpyxl
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_with_a_title_a_margin_and_gaps(read):
    when = datetime(2024, 5, 1, 10, 30)
    rows = [["Posts of May"], [], [None, "ID", "Text", "when", "seen"], [None, 7, "नमस्ते", when, True], []]
    result = read(workbook(posts=[*rows, [None, "8", None], [None, 9, 42]]), "x.xlsx")
    assert result.pairs == [("7", "नमस्ते"), ("8", None), ("9", "42")]
    assert result.posts[0].fields == {"ID": 7, "Text": "नमस्ते", "when": when, "seen": True}
    assert [post.source for post in result.posts] == ["x.xlsx:4", "x.xlsx:6", "x.xlsx:7"]


def test_formulas_escapes_and_formatting_give_the_text_as_typed(read):
    bold = CellRichText("so ", TextBlock(InlineFont(b=True), "bold"))
    rows = [["text"], ["=D so happy"], ["one_x000D_\ntwo"], [bold]]
    assert read(workbook(posts=rows)).texts == ["=D so happy", "one\r\ntwo", "so bold"]


def test_every_sheet_of_posts_is_read(read):
    sheets = {"about": [["Collected in May"]], "may": [["text"], ["one"]], "june": [["tweet"], ["two"]]}
    result = read(workbook(**sheets, hidden=[["text"], ["three"]]), "x.xlsx")
    assert [(post.source, post.text) for post in result.posts] == [
        ("x.xlsx[may]:2", "one"),
        ("x.xlsx[june]:2", "two"),
    ]
    assert "'about'" in result.warned and "'hidden'" in result.warned


def test_no_header(read):
    result = read(workbook(posts=[[11, "good morning all"], [12, "see you soon"]]))
    assert result.pairs == [("11", "good morning all"), ("12", "see you soon")]


def test_ids_stored_as_numbers_are_warned_of(read):
    assert "rounded" in read(workbook(posts=[["id", "text"], [1790123456789012345, "hi"]])).warned


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.text('a =@<&"\n\tक😀', min_size=1, max_size=8), min_size=1, max_size=5))
def test_any_text_comes_back(read, texts):
    assert read(workbook(posts=[["id", "text"], *enumerate(texts)])).texts == texts


def test_a_formula_gives_its_value_unless_it_has_none(read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "plain", "=D so happy"])
        sheet.write_formula(4, 0, '=A2&" tea"', value="plain tea")
        sheet.write_formula(5, 0, "=so late", value="#NAME?")
    assert read(file.getvalue()).texts == ["plain", "=D so happy", "plain tea", "=so late"]


def test_a_post_that_spills_into_the_next_cell_is_read_whole(read):
    rows = [
        ["id", "text"],
        [1, "good morning all"],
        [2, "hello", " you fool"],
        [3, "see you", None, "a note"],
    ]
    assert read(workbook(posts=rows)).texts == ["good morning all", "hello, you fool", "see you"]
