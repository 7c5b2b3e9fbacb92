import csv

import openpyxl
import pytest

from tameez.corpora.prepare.sheet import key_of
from tameez.corpora.prepare.steps import prepare_sheet
from tameez.dumps.reading import Dump
from tameez.errors import TameezError

SCORED = {"=1+1 is all you know": "1", "तुम बेकार हो 🙄": "2", '- tea; "toast", café': "0", "2026-03-01": "0"}
HEADER = ["key", "score", "text"]
ROWS = [[key_of(text), score, text] for text, score in SCORED.items()]


@pytest.fixture
def dump(table):
    return table([["text"], *([text] for text in SCORED), ["RT @desk: तुम बेकार हो 🙄"]])


def test_an_excel_sheet_holds_text_and_reads_back(dump, tmp_path, prepare, labels_by_text):
    sheet = tmp_path / "sheet.xlsx"
    assert prepare_sheet(Dump([dump]), sheet).kept == 4
    workbook = openpyxl.load_workbook(sheet)
    for _, score, text in workbook.active.iter_rows(min_row=2):
        assert text.data_type == "s"
        score.value = int(SCORED[text.value])
    workbook.save(sheet)
    assert prepare(dump, scores=[sheet]).read == 5
    assert labels_by_text() == SCORED


def test_a_csv_sheet_holds_no_formula_and_can_stand_alone(dump, tmp_path, table, prepare, labels_by_text):
    prepare_sheet(Dump([dump]), tmp_path / "sheet.csv")
    header, *rows = csv.reader((tmp_path / "sheet.csv").read_text(encoding="utf-8-sig").splitlines())
    assert not any(text.startswith(("=", "-")) for _, _, text in rows)
    prepare(table([header, *([key, SCORED[text.lstrip("'")], text] for key, _, text in rows)], "scored.csv"))
    assert labels_by_text() == SCORED


@pytest.mark.parametrize(
    ("rows", "saved_as"),
    [
        ([HEADER, *ROWS], {"encoding": "cp1252", "delimiter": ";"}),
        ([HEADER, *ROWS], {"encoding": "utf-16", "delimiter": "\t"}),
        ([HEADER, *ROWS], {"encoding": "mac-roman", "lineterminator": "\r"}),
        ([["Scored in March"], [], ["Key", " SCORE ", "Text"], *ROWS[::-1], ["", "", ""]], {}),
        ([[*row[::-1], "a note on it"] for row in [HEADER, *ROWS]], {}),
        ([HEADER, *([key.upper(), f"{score},00", "#NAME?"] for key, score, _ in ROWS)], {"delimiter": ";"}),
        ([row[:2] for row in [HEADER, *ROWS]], {}),
        (ROWS, {}),
        ([[key_of("unscored"), "", "not scored yet"], *ROWS], {}),
    ],
    ids=[
        "windows",
        "unicode-text",
        "mac",
        "title-sorted",
        "moved",
        "reformatted",
        "no-text",
        "no-header",
        "bare",
    ],
)
def test_scores_read_back_however_they_were_saved(dump, table, prepare, labels_by_text, rows, saved_as):
    prepare(dump, scores=[table(rows, "sheet.csv", **saved_as)])
    assert labels_by_text() == SCORED


def test_work_may_be_shared_unfinished_or_from_another_dump(dump, table, prepare, warned):
    first = table([HEADER, *ROWS[:2], [ROWS[2][0], "", ROWS[2][2]]], "first.csv")
    second = table([HEADER, ROWS[1], [key_of("elsewhere"), "0", "from elsewhere"]], "second.csv")
    statistics = prepare(dump, scores=[first, second])
    assert (statistics.kept, statistics.table("label")["unlabelled"]["(no label)"]) == (2, 2)
    assert "1 scored post(s) are not in the input" in warned[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([HEADER, [ROWS[0][0], "3", "some text"]], "sheet.csv:2: the score '3'"),
        ([HEADER, [ROWS[0][0], "", "some text"]], "No row .* has a score"),
        ([HEADER, ROWS[0], [ROWS[0][0], "2", "some text"]], "1 at sheet.csv:2 and 2 at sheet.csv:3"),
        ([HEADER, ["", "1", "some text"]], "no key"),
        ([HEADER, ["k2-" + "0" * 16, "1", "some text"]], "newer tameez"),
        ([HEADER, [key_of("elsewhere"), "1", "some text"]], "No scored post is in the input"),
        ([["key", "mark", "text"], *ROWS], "no column called 'score'"),
    ],
)
def test_a_faulty_sheet_is_explained(dump, table, prepare, rows, message):
    with pytest.raises(TameezError, match=message):
        prepare(dump, scores=[table(rows, "sheet.csv")])


def test_a_sheet_replaces_no_scores_unasked_and_never_the_input(dump, table):
    sheet = table([HEADER, *ROWS], "sheet.csv")
    with pytest.raises(TameezError, match="may hold scores"):
        prepare_sheet(Dump([dump]), sheet)
    with pytest.raises(TameezError, match="is an input"):
        prepare_sheet(Dump([dump]), dump, force=True)
    assert prepare_sheet(Dump([dump]), sheet, force=True).kept == 4
