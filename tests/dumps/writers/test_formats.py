import csv
import json
import zipfile
from datetime import UTC, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.dumps.writers import delimited, excel, parquet
from tameez.dumps.writers.formats import write_table
from tameez.dumps.writers.jsonl import json_line
from tameez.dumps.writers.table import Column, InputColumns, Table, names_beside
from tameez.errors import TameezError

FORMULAS = ["=1+1", "@asha hi", "+91 hello", "-_-", "\t=1", "\n=1", " =1", "＝1", "-5"]
POST = [Column("text", is_post=True)]


def write(path, columns, rows, raw=False):
    warnings = []
    write_table(path, Table(columns, rows), raw_csv=raw, warn=warnings.append)
    return warnings


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def first_column(path):
    return [row[0] for row in openpyxl.load_workbook(path).active.iter_rows(min_row=2)]


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("OUT.TSV", "\t")])
def test_csv_cells_are_no_formulas_but_numbers_stay_numbers(tmp_path, name, delimiter):
    write(tmp_path / name, [*POST, Column("=other")], [[text, text] for text in FORMULAS])
    header, *rows = read_csv(tmp_path / name, delimiter)
    assert (tmp_path / name).read_bytes().startswith(b"\xef\xbb\xbf")
    assert header == ["text", "'=other"]
    assert rows == [*([f"'{text}"] * 2 for text in FORMULAS[:-1]), ["'-5", "-5"]]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from('=@",\r\n')), max_size=5))
def test_raw_csv_changes_nothing(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "raw.csv"
    write(path, POST, [[text] for text in texts], raw=True)
    assert path.read_bytes().startswith(b"text\r\n")
    assert read_csv(path)[1:] == [[text] for text in texts]


def test_csv_warns_of_what_excel_cannot_show(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_ROWS", 3)
    rows, cells = write(tmp_path / "out.csv", POST, [["a"], ["b"], ["😀" * 17_000]])
    assert "only 3 of its rows" in rows
    assert "1 cell(s)" in cells
    assert write(tmp_path / "out.csv", POST, [["a"], ["b"]]) == []


def test_excel_cells_are_text(tmp_path):
    texts = [*FORMULAS, "{=1}", "#N/A", "007", "https://example.com", "<r><t>a</t></r>", "नमस्ते 😀\nजी"]
    write(tmp_path / "out.xlsx", POST, [[text] for text in texts])
    cells = first_column(tmp_path / "out.xlsx")
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(t, "s", None) for t in texts]


def test_excel_keeps_types_but_never_rounds_an_id(tmp_path):
    moment = datetime(2024, 5, 6, 7, 8)
    values = [3, 0.5, True, moment, 10**18 + 1, moment.replace(tzinfo=UTC), {"a": [1]}, float("inf")]
    write(tmp_path / "out.xlsx", POST, [[value] for value in values])
    as_text = ["1000000000000000001", "2024-05-06T07:08:00+00:00", '{"a": [1]}', "inf"]
    assert [cell.value for cell in first_column(tmp_path / "out.xlsx")] == values[:4] + as_text


def test_excel_escapes_control_characters(tmp_path):
    write(tmp_path / "out.xlsx", POST, [["a\x1b\x00\ufffe\ud83d"]])
    with zipfile.ZipFile(tmp_path / "out.xlsx") as workbook:
        assert "a_x001B__x0000__xFFFE_\ufffd" in workbook.read("xl/worksheets/sheet1.xml").decode()


def test_excel_cuts_a_long_cell_and_says_so(tmp_path):
    [warning] = write(tmp_path / "out.xlsx", POST, [["a" * 32_767], ["a" + "😀" * 16_384]])
    whole, cut = (cell.value for cell in first_column(tmp_path / "out.xlsx"))
    assert whole == "a" * 32_767
    assert cut.endswith("😀 [cut to fit Excel]")
    assert excel.excel_length(cut) <= 32_767
    assert "1 cell(s)" in warning
    assert "row 3" in warning


def test_excel_goes_on_in_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    [warning] = write(tmp_path / "out.xlsx", POST, [[text] for text in "abcd"])
    sheets = [[text for (text,) in sheet.values] for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")]
    assert sheets == [["text", "a", "b"], ["text", "c", "d"]]
    assert "2 sheets" in warning


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([1, None, 2**62], [1, None, 2**62]),
        ([1, 0.5], [1.0, 0.5]),
        ([2**62 + 1, 0.5], [str(2**62 + 1), "0.5"]),
        ([2**64], [str(2**64)]),
        ([1, "a", True], ["1", "a", "true"]),
        ([[], ["a\ud83d"]], [[], ["a\ufffd"]]),
        ([["a"], [{"b": None}]], ['["a"]', '[{"b": null}]']),
        ([None], [None]),
    ],
)
def test_parquet_gives_a_column_a_type_that_loses_nothing(tmp_path, monkeypatch, values, stored):
    monkeypatch.setattr(parquet, "_GROUP_BYTES", 1)
    seen = InputColumns()
    for value in values:
        seen.add({"x": value}, None)
    write(tmp_path / "out.parquet", seen.columns(), [[value] for value in values])
    assert pq.read_table(tmp_path / "out.parquet")["x"].to_pylist() == stored
    assert pq.ParquetFile(tmp_path / "out.parquet").num_row_groups == len(values)


def test_too_wide_a_table_is_refused():
    with pytest.raises(TameezError, match="too many for a table"):
        InputColumns().add(dict.fromkeys(map(str, range(16_001))), None)


def test_our_names_never_hide_theirs():
    assert names_beside(["a", "input_a", "b"], ["a"]) == ["input_input_a", "input_a", "b"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\x1b\x85\x9b\u2028\u202e\ud83d\\")))
def test_a_json_line_is_one_harmless_line_that_reads_back(text):
    line = json_line({"text": text}).decode()
    assert json.loads(line) == {"text": text}
    assert len(line.splitlines()) == 1
    assert not set(line) & set("\x1b\x9b\u202e")


def test_json_lines_hold_only_json():
    record = {"a": [float("nan")], "b": datetime(2024, 5, 6), "c": "जी"}
    assert json_line(record).decode() == '{"a": [null], "b": "2024-05-06T00:00:00", "c": "जी"}\n'
