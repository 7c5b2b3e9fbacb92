import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.dumps.readers import limits
from tameez.errors import TameezError

TEXTS = st.lists(st.sampled_from([*"ab ,;\"'\\\n\r|é😀क\u2028", '""', "NA"]), max_size=12).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    texts=st.lists(TEXTS, min_size=1, max_size=5),
    names=st.permutations(["id", "text", "label"]),
    delimiter=st.sampled_from(",;\t"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_whatever_a_csv_writer_wrote_comes_back(read, texts, names, delimiter, line_end, quoting, encoding):
    rows = [{"id": str(number), "text": text, "label": "x"} for number, text in enumerate(texts)]
    lines = []
    for row in [dict(zip(names, names, strict=True)), *rows]:
        csv.DictWriter(line := io.StringIO(), names, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    posts = read("".join(lines).encode(encoding)).posts
    assert [(post.id, post.text) for post in posts] == [(row["id"], row["text"]) for row in rows]
    assert [post.fields for post in posts] == rows
    assert (list(posts[0].fields), posts[0].text_field, posts[0].id_field) == (names, "text", "id")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.sampled_from('a ,"\\'), max_size=10), st.sampled_from(["fine", '"fine, too"']))
def test_a_bad_row_costs_only_itself(read, cell, after):
    result = read(f"id,text,n\n1,before,0\n2,{cell},0\n3,{after},0\n4,last,0\n")
    assert len(result.posts) == 4
    assert [result.texts[0], *result.texts[2:]] == ["before", after.strip('"'), "last"]


def test_an_unclosed_quote_is_reported_with_its_line(read):
    result = read('id,text\n1,"two\nlines"\n2,"never closed\n3,fine\n4,"also, fine"\n', "x.csv")
    assert result.texts == ["two\nlines", None, "fine", "also, fine"]
    assert result.broken == ["x.csv:4"]


def test_quotes_that_pair_by_chance_are_pointed_out(read):
    assert "x.csv:2: a quoted cell runs over" in read('id,text\n1,"open\n2,b\n3,he is 6"\n', "x.csv").warned


def test_tabs_with_no_quoting(read):
    texts = ['"open', "plain", 'closed"', '"Hi" he said']
    rows = "".join(f"{number}\t{text}\tNOT\n" for number, text in enumerate(texts))
    assert read(f"id\ttweet\tlabel\n{rows}").texts == texts


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (r'"say \"hi\", ok"', 'say "hi", ok'),
        ('"say "hi" now, ok"', 'say "hi" now, ok'),
        ('"Hi" he said', '"Hi" he said'),
        ('"Hi" and "bye"', '"Hi" and "bye"'),
        (r'"C:\"', "C:\\"),
    ],
)
def test_quotes_that_break_the_rules(read, cell, text):
    assert read(f"id,text,n\n1,{cell},0\n2,next,0\n").texts == [text, "next"]


def test_rows_of_the_wrong_width(read):
    assert read("id,text\n1,one, two\n2,three\n").texts == ["one, two", "three"]
    result = read("id,text,likes\n1,fine,3\n2,one,two,4\n3,short\nrest of it,5\n4,fine,6\n", "x.csv")
    assert result.texts == ["fine", None, "short", None, "fine"]
    assert result.broken == ["x.csv:3", "x.csv:5"]
    assert "x.csv:4: a row lacks" in result.warned


@pytest.mark.parametrize(("row_end", "inside"), [("\n", "\r"), ("\n", "\r\r "), ("\r\n", "\n")])
@pytest.mark.parametrize("form", ["{id},{text}", "{text},{id}", '{id},{text},"a, b"'])
def test_a_line_break_that_the_writer_left_unquoted(read, row_end, inside, form):
    rows = [("id", "text"), ("1", f"one{inside}two"), ("2", "three")]
    assert read("".join(form.format(id=id_, text=text) + row_end for id_, text in rows)).pairs == rows[1:]


def test_mixed_line_ends_still_end_rows(read):
    assert read("id,text\n1,a\r2,b\r\n3,c\r\r\n4,d\n").texts == list("abcd")


def test_a_row_of_endless_cells_is_skipped(read):
    result = read(f"id,text\n1{',' * 20_000}x\n2,next\n")
    assert [(post.text, post.problem) for post in result.posts] == [(None, limits.TOO_WIDE), ("next", None)]


def test_every_column_is_kept(read):
    assert read(",text,n,n\n0,hi,1,2\n").posts[0].fields == {
        "unnamed_1": "0",
        "text": "hi",
        "n": "1",
        "n.1": "2",
    }


def test_twarc_csv_gets_its_line_breaks_back(read):
    row = "1,,one\\ntwo &amp;amp; three\n"
    assert read(f"id,referenced_tweets.retweeted.id,text\n{row}").texts == ["one\ntwo &amp; three"]
    assert read(f"id,other,text\n{row}").texts == ["one\\ntwo &amp;amp; three"]


def test_a_flattened_table_gives_the_fullest_text(read):
    table = "id,text,retweeted_status.full_text\n1,RT @a: cut…,cut no longer\n2,my own,\n"
    assert read(table).texts == ["cut no longer", "my own"]


@pytest.mark.parametrize(
    "form", ["{}\nnext", 'id,text\n1,"{}"\n2,next', '{{"text": "{}"}}\n{{"text": "next"}}']
)
def test_a_long_post_arrives_whole_and_a_huge_record_is_skipped(read, form, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 300_000)
    assert read(form.format("x" * 200_000)).texts == ["x" * 200_000, "next"]
    result = read(form.format("x" * 600_000))
    assert result.texts == [None, "next"]
    assert result.posts[0].problem == limits.TOO_LARGE


@pytest.mark.parametrize("name", ["x.csv", "piped"])
def test_a_huge_cell_with_line_breaks_is_one_record(read, name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 200_000)
    cell = "a few words\n" * 15_000
    assert read(f'text,n\nfirst,0\n"{cell}",1\nlast,2\n', name).texts == ["first", cell, "last"]
    with pytest.raises(TameezError, match="opens on line 3 is over the limit"):
        read(f'text,n\nfirst,0\n"{cell * 2}",1\n', name)


@pytest.mark.parametrize(
    "table",
    [
        "id,text,\n1,good morning all,\n2,hello, you fool\n3,see you soon,\n",
        "id,text,,\n1,good morning all,,\n2,hello, you fool,\n3,see you soon,,\n",
        "id,text,n\n1,good morning all,0\n2,hello, you fool,1\n3,see you soon,0\n",
        "id,text,n,\n1,good morning all,0,\n2,hello, you fool,1\n3,see you soon,0,\n",
        "id,text,label\n1,good morning all,NOT\n2,hello, you fool\n3,see you soon,NOT\n",
    ],
)
def test_a_post_that_spills_is_read_whole(read, table):
    result = read(table, "x.csv")
    assert result.texts == ["good morning all", "hello, you fool", "see you soon"]
    assert "x.csv:3: a post spills" in result.warned


def test_words_that_may_have_spilt_are_named(read):
    result = read("id,text,n\n1,good morning all,0\n2,hello,you fool\n3,see you soon,0\n", "x.csv")
    assert "x.csv:3: words stand outside" in result.warned


def test_a_cell_that_starts_with_a_space_is_no_spill(read):
    result = read("text,place,lang\ngood morning,Pune,en\nnice day, New Delhi,en\nsee you,Agra,hi\n", "x.csv")
    assert (result.texts, result.warnings) == (["good morning", "nice day", "see you"], [])


def test_a_column_with_no_name_is_no_spill(read):
    result = read("id,text,\n1,good morning all,NOT\n2,you fool,OFF\n", "x.csv")
    assert (result.texts, result.warnings) == (["good morning all", "you fool"], [])


@pytest.mark.parametrize("asked", [None, "text", "3"])
@pytest.mark.parametrize("second", ["id,text,user\n3,you fool,c", "likes,Text,ID,user\n7,you fool,3,c"])
def test_a_second_header_is_followed(read, second, asked):
    result = read(f"id,user,text\n1,a,good morning\n2,b,nice day\n{second}\n", "x.csv", text_column=asked)
    assert result.pairs == [("1", "good morning"), ("2", "nice day"), ("3", "you fool")]
    assert (result.posts[2].fields["user"], result.notices) == ("c", 1)


def test_a_second_table_without_the_column_is_named(read):
    with pytest.raises(TameezError, match="Line 3 starts another table"):
        read("id,text\n1,good morning\nid,tweet\n2,you fool\n", "x.csv", text_column="text")


@pytest.mark.parametrize(("inner", "outer"), [";,", ",;"])
def test_rows_that_excel_saved_as_one_cell(read, inner, outer):
    texts = ["tea, then toast; then work", "plain words", 'he said "no"']
    lines = [inner.join(["user", "text", "id"])]
    lines += [inner.join(["asha", '"' + text.replace('"', '""') + '"', "7"]) for text in texts]
    saved = io.StringIO()
    csv.writer(saved, delimiter=outer).writerows([*line.split(outer), ""][:2] for line in lines)
    assert read(saved.getvalue(), "x.csv").texts == texts
