from datetime import UTC

from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.batch.row import decode_post, decode_result, encode_post, encode_result
from tameez.dumps.post import Post
from tameez.pipeline.result import Result
from tameez.text.spans import Span

TEXTS = st.text(st.characters() | st.sampled_from("\t\n\ud83d"), max_size=10)
JSON = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS
TYPED = st.datetimes(timezones=st.sampled_from([None, UTC])) | st.dates() | st.times() | st.binary()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, st.dictionaries(TEXTS, JSON | TYPED | st.lists(JSON, max_size=3), max_size=4))
def test_a_post_survives_the_spool(text, fields):
    post = Post(text, "posts:1", "7", fields, text_field="text")
    stored = encode_post(post)
    assert decode_post(stored) == post
    assert not set(b"\t\n") & set(stored)


def test_spans_survive_the_spool():
    result = Result(id="0", text="you fool", script="latin", status="masked", spans=[Span(4, 8, "offensive")])
    assert decode_result(encode_result(result)) == result
