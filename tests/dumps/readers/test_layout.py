import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.errors import TameezError

LINES = [
    ["hello, world", "well, that was odd", "no, thank you", "yes, please"],
    ["arre yaar,kya hua", "chalo theek hai,kal milte", "haan bhai,sahi baat"],
    ["like, comment, share", "eat, sleep, repeat"],
    ["text, call, whatever", "just let me know", "ok"],
    ["nice day", "like,comment,share", "see you, then"],
    ["1,000 people came", "2,500 more are coming", "10,000 by night"],
    ["1, wake up", "2, make tea", "3, go back to bed"],
    ["bro,you are late", "yaar,come on now", "sir,please reply soon"],
    ["wait; what now", "fine; be that way", "hm; no"],
    ["news | rain in town", "sport | match is off", "food | new cafe opens"],
    ["[deleted]", "[USER] good morning"],
    ["{sigh} monday again", "more of it"],
    ['["quoted"] said nobody', "more of it"],
    ['{"mood": "bad"}', "that is my day", "in one line"],
    ["NA", "null", "NaN", "0"],
    ["one post, with a comma"],
    ["what is the id, sir", "no idea, friend"],
    ["PAR1 is a golf thing", "BZh is a noise"],
]


@pytest.mark.parametrize("name", ["posts", "posts.txt"])
@pytest.mark.parametrize(
    "lines", [*LINES, ['"wow" he said', '"never closed', "next", 'ends here"', '"all quoted"']]
)
def test_plain_lines_are_never_taken_for_a_table_or_json(read, lines, name):
    assert read("\n".join(lines), name).texts == lines


@pytest.mark.parametrize("lines", [LINES[0], LINES[1], LINES[5], LINES[8]])
def test_plain_lines_stay_whole_even_when_named_csv(read, lines):
    assert read("\n".join(lines), "posts.csv").texts == lines


WORDS = st.sampled_from(
    ["so", "late", "yaar", "क्या", "@a_b", "#tag", "😀", '"no"', '"oh', "1,000", "it's", "7"]
)
CLAUSES = st.lists(WORDS, min_size=1, max_size=4).map(lambda words: " ".join([*words, "ok"]))
SENTENCES = st.tuples(st.sampled_from([", ", ",", "; ", " | "]), st.lists(CLAUSES, min_size=1, max_size=3))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(SENTENCES.map(lambda pair: "well " + pair[0].join(pair[1])), min_size=1, max_size=6))
def test_any_sentences_come_back_as_written(read, lines):
    assert read("\n".join(lines)).texts == lines


def test_blank_lines_between_posts_keep_their_place(read):
    result = read("one\n\n  \nfour\u2028still four\x0c\n\n\n")
    assert result.texts == ["one", "", "  ", "four\u2028still four\x0c"]
    assert result.posts[3].source == "posts:4"


TABLES = {
    "title": "Posts of May\n\nid,text\n11,good morning all\n12,see you soon\n",
    "padded title": "Tweets,\n,\nid,text\n11,good morning all\n12,see you soon\n",
    "details": "Source,X\nType,text\n\nid,text\n11,good morning all\n12,see you soon\n",
    "sep line": "sep=;\nid;text\n11;good morning all\n12;see you soon\n",
    "spaces": 'id, text\n11, "good morning all"\n12, see you soon\n',
    "case and order": "Tweet ,ID \ngood morning all,11\nsee you soon,12\n",
    "pipes": "id|text\n11|good morning all\n12|see you soon\n",
    "trailing delimiter": "id;text;\n11;good morning all;\n;;\n\n12;see you soon;\n;;\n",
    "joined files": "\ufeffid,text\n11,good morning all\n\ufeffid,text\n12,see you soon\n",
    "unknown names": "id,utterance\n11,good morning all\n12,see you soon\n",
    "no header": "11\tgood morning all\n12\tsee you soon\n",
}


@pytest.mark.parametrize("name", ["posts", "posts.CSV", "posts.txt"])
@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_is_read_however_it_was_saved(read, table, name):
    assert read(table, name).pairs == [("11", "good morning all"), ("12", "see you soon")]


def test_a_table_shaped_like_sentiment140(read):
    rows = [
        '"0","1467000001","Mon Apr 06 22:19:45 PDT 2009","NO_QUERY","ann_a","café is shut, again"',
        '"4","1467000002","Mon Apr 06 22:19:49 PDT 2009","NO_QUERY","bo_b","comment"',
    ]
    result = read("\n".join(rows).encode("latin-1"))
    assert result.pairs == [("1467000001", "café is shut, again"), ("1467000002", "comment")]
    assert "column_6" in result.warned


@pytest.mark.parametrize(
    ("header", "row"),
    [(",said", "{0},post number {0}"), ("What was said,Is it rude?,Who saw it", "post number {0},no,ann")],
)
def test_a_header_of_unknown_names_is_no_post(read, header, row):
    result = read("\n".join([header, *map(row.format, range(30))]), "x.csv")
    assert result.texts == [f"post number {number}" for number in range(30)]


def test_lines_that_may_be_a_table_say_how_to_read_them_as_one(read):
    lines = "ann,good morning all\nbo,see you soon\n"
    assert "give --text-column" in read(lines).warned
    assert read(lines, text_column="2").texts == ["good morning all", "see you soon"]


def test_a_label_called_comment_is_no_header(read):
    result = read("what a fine day,reply\nsee you soon,comment\nnot today thanks,reply\n", "x.csv")
    assert result.texts == ["what a fine day", "see you soon", "not today thanks"]


@pytest.mark.parametrize("top", ["", "text\n", "My export\n\nTweet\n"])
def test_one_column(read, top):
    result = read(f'{top}"one, two"\nthree, four\n"five\nsix"\n""\n"a ""b"""\n', "x.csv")
    assert result.texts == ["one, two", "three, four", "five\nsix", "", 'a "b"']


@pytest.mark.parametrize(("top", "name"), [("", "ids.txt"), ("tweet_id\n", "ids.csv")])
def test_a_list_of_ids_is_refused(read, top, name):
    with pytest.raises(TameezError, match="ids of posts, but not their text"):
        read(top + "".join(f"17000000000000001{number:02}\n" for number in range(5)), name)


def test_a_column_asked_of_plain_lines_is_refused(read):
    with pytest.raises(TameezError, match="no column 'tweet'"):
        read("hello there\ngood day\n", text_column="tweet")
