from tameez.cli.progress import ProgressReport
from tameez.cli.terminal import printable
from tameez.cli.view import show_result
from tameez.pipeline.result import Result
from tameez.text.edits import Edit
from tameez.text.spans import Span


def view(all_scores=False, **fields):
    result = Result(id="0", script="latin", scores={"offensive": 0.9, "hate": 0.1}, **fields)
    return show_result(result, with_source=True, all_scores=all_scores)


def test_each_edit_is_coloured_and_reads_without_colour():
    edits = [Edit(4, 9, ""), Edit(16, 20, "bad")]
    shown = view(
        text="the damn bus is crap", status="rewritten", flags=["offensive"], edits=edits, source="a:1"
    )
    assert shown.plain == "rewritten  offensive 0.90  a:1\n  - the damn bus is crap\n  + the bus is bad"
    coloured = [(shown.plain[span.start : span.end], span.style) for span in shown.spans]
    assert coloured[-3:] == [("damn ", "red strike"), ("crap", "red strike"), ("bad", "bold green")]


def test_a_masked_post_shows_both_wordings():
    shown = view(
        text="you fool", status="masked", edits=[Edit(4, 8, "****")], spans=[Span(4, 8, "offensive")]
    )
    assert shown.plain == "masked\n  - you fool\n  + you ****"


def test_spans_are_underlined_even_where_they_overlap():
    spans = [Span(4, 14, "offensive"), Span(10, 14, "hate")]
    shown = view(text="you silly fool!", status="flagged", spans=spans)
    assert shown.plain == "flagged\n    you silly fool!"
    assert [shown.plain[s.start : s.end] for s in shown.spans if s.style == "red underline"] == ["silly fool"]


def test_classify_shows_every_score_and_marks_the_flags():
    shown = view(all_scores=True, text="x", status="flagged", flags=["offensive"])
    assert shown.plain == "flagged  offensive 0.90*  hate 0.10\n    x"


def test_a_post_cannot_drive_the_terminal_or_fake_a_heading():
    shown = view(text="\x1b[2J[red]a\r\nclean\x9b\u202e", status="withheld", reason="threat", source="\x07")
    assert shown.plain == "withheld: it is a threat  \\x07\n    \\x1b[2J[red]a\n    clean\\x9b\\u202e"


def test_joiners_that_hindi_and_emoji_need_stay():
    assert printable("क्\u200dष 👩\u200d💻") == "क्\u200dष 👩\u200d💻"


def test_a_log_gets_a_progress_line_now_and_then(capsys):
    with ProgressReport(clock=iter([0, 1, 11, 12, 22]).__next__) as report:
        for posts, share in [(1, 0.0), (1500, 0.25), (1501, 0.25), (3000, None)]:
            report("Detoxifying", posts, share)
    assert capsys.readouterr() == ("", "Detoxifying: 1,500 posts, 25%\nDetoxifying: 3,000 posts\n")
