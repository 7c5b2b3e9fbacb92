"""The whole pipeline, on the bundled models."""

import itertools
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez import Detoxifier, TameezError
from tameez.pipeline import verify
from tameez.pipeline.cascade import MOST_SENTENCES, Cascade
from tameez.pipeline.propose import NormalizerRewriter, Seq2SeqRewriter
from tameez.pipeline.rank import Scorer
from tameez.pipeline.streaming import BATCH_SIZE
from tameez.runtime.ranker import Ranker
from tameez.text.edits import apply_edits

RUDE = "this fucking printer is broken again"
HARMLESS = [
    "The library opens at nine on weekdays.",
    "We planted tomatoes behind the school last spring.",
    "Her talk on river birds was the best of the day.",
    "Bring an umbrella, since it may rain after lunch.",
]


@pytest.fixture(scope="module")
def detoxifier():
    return Detoxifier()


@pytest.fixture(scope="module")
def masking():
    return Detoxifier(mask=True)


@pytest.fixture
def nothing_is_fit(monkeypatch):
    monkeypatch.setattr("tameez.pipeline.rank.Ranking.best", lambda *_: {})


def test_a_clean_post_comes_back_exactly(detoxifier):
    text = "  Lovely  RAIN in Pune &amp; Goa!!\r\n☔ @a #Monsoon https://t.co/x\u200b "
    result = detoxifier.detox(text)
    assert (result.status, result.output, result.edits, result.flags) == ("clean", text, [], [])
    assert list(result.scores) == detoxifier.labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "@help This f*cking printer is broken AGAIN 😩 #office",
            "@help This printer is broken AGAIN 😩 #office",
        ),
        (
            "Good morning. The fucking bus is late!\nSee you at 5.",
            "Good morning. The bus is late!\nSee you at 5.",
        ),
        ("bsdk pehle poori khabar padh le", "pehle poori khabar padh le"),
        ("ये हरामी लोग फिर से सड़क खोद गए", "ये लोग फिर से सड़क खोद गए"),
    ],
)
def test_only_the_offence_is_edited(detoxifier, text, expected):
    result = detoxifier.detox(text)
    assert (result.status, result.output) == ("rewritten", expected)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I will find you and kill you, idiot", "threat"),
        ("Women are too stupid to be allowed to vote", "identity_attack"),
        ("@someone fucking idiot!!", "nothing_left"),
    ],
)
def test_a_harmful_message_is_withheld_not_polished(detoxifier, text, reason):
    result = detoxifier.detox(text)
    assert (result.status, result.reason, result.output, result.edits) == ("withheld", reason, None, [])


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        *(
            (blank, "empty")
            for blank in ("", " \n\t", "\u200b\ufeff", None, float("nan"), np.float32("nan"), pd.NA)
        ),
        ("இன்று வானிலை நன்றாக உள்ளது", "unsupported_script"),
        ("Thanks for the lovely party, я знаю где ты живёшь", "unsupported_script"),
        ("Le train est en retard", "unsupported_language"),
        pytest.param("word " * 20_001, "too_long", id="too long"),
        pytest.param("!?,;:()[]" * 4000, "too_long", id="too many tokens"),
    ],
)
def test_what_cannot_be_read_is_skipped_and_never_scored(detoxifier, value, reason):
    for result in (detoxifier.detox(value), detoxifier.classify(value)):
        assert (result.status, result.reason, result.scores, result.output) == ("skipped", reason, None, None)


def test_a_long_post_is_read_to_its_last_line(detoxifier):
    essay = "\n".join(itertools.islice(itertools.cycle(HARMLESS), 520))
    assert detoxifier.detox(essay).status == "clean"
    result = detoxifier.detox(f"{essay}\n{RUDE}")
    assert result.output == f"{essay}\nthis printer is broken again"
    assert detoxifier.detox(f"{essay}\nI will find you and kill you").reason == "threat"


@pytest.mark.parametrize(
    "harm", ["I will find you and kill you.", "tujhe jaan se maar dunga.", "Women are too stupid to read."]
)
def test_harm_among_harmless_sentences_is_not_polished(detoxifier, harm):
    assert detoxifier.detox(" ".join([*HARMLESS[:2], harm, *HARMLESS[2:], RUDE])).status == "withheld"


def test_a_post_with_too_many_rude_sentences_is_withheld(detoxifier):
    paragraph = f"{HARMLESS[0]} {RUDE}\n"
    assert detoxifier.detox(paragraph * MOST_SENTENCES).status == "rewritten"
    assert detoxifier.detox(paragraph * (MOST_SENTENCES + 1)).reason == "no_safe_rewrite"


def test_a_link_without_its_scheme_is_never_altered(detoxifier):
    assert detoxifier.detox("see example.com/shit-list for the fucking details").status == "withheld"
    assert detoxifier.detox(f"{RUDE} example.com/list").output.endswith("again example.com/list")


@pytest.mark.parametrize("text", ["https://t.co/x", "@a", "\u0301"])
def test_a_flagged_post_with_no_words_is_withheld(text):
    assert Detoxifier(thresholds={"offensive": 0}).detox(text).reason == "nothing_left"


def test_threads_and_pickled_copies_give_the_same_results():
    detoxifier, texts = Detoxifier(thresholds={"hate": 0.9}), [f"{RUDE} at {hour}" for hour in range(6)]
    copy = pickle.loads(pickle.dumps(detoxifier))
    assert copy.describe() == detoxifier.describe()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(copy.detox, texts)) == list(map(detoxifier.detox, texts))


fragments = st.sampled_from(
    [
        *HARMLESS[:2],
        RUDE,
        "Idiot",
        "you stupid",
        "chutiya",
        "हरामी",
        "shut up",
        "@a",
        "#Fail",
        "😡",
        "https://t.co/x",
    ]
)
joints = st.sampled_from([" ", ", ", ". ", "\n", "!", ""])
posts = st.lists(st.tuples(st.one_of(fragments, fragments, st.text(max_size=6)), joints), max_size=5).map(
    lambda parts: "".join(itertools.chain.from_iterable(parts))
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(posts)
def test_edits_give_the_output_and_the_output_is_clean(masking, text):
    result = masking.detox(text)
    if result.status in ("clean", "rewritten", "masked"):
        assert apply_edits(result.text, result.edits) == result.output
        assert bool(result.edits) == (result.status != "clean")
        assert not masking.classify(result.output).flags
    else:
        assert result.output is None and result.reason and not result.edits
    harms = {"threat": {"threat"}, "sexual": {"sexual"}, "identity_attack": {"hate", "sexist"}}
    assert result.reason not in harms or harms[result.reason] & set(result.flags)


def test_a_result_does_not_depend_on_its_neighbours(detoxifier):
    texts = [RUDE, *HARMLESS, None, "tu chutiya hai " * 40]
    backwards = list(Detoxifier().detox_many(reversed(texts)))[::-1]
    for first, second in zip(detoxifier.detox_many(texts), backwards, strict=True):
        assert (first.scores, first.output) == (second.scores, second.output)


def test_many_is_lazy_and_numbers_its_results(detoxifier):
    results = itertools.islice(detoxifier.classify_many(itertools.cycle([RUDE, HARMLESS[0]])), 3)
    assert [(each.id, each.status) for each in results] == [
        ("0", "flagged"),
        ("1", "clean"),
        ("2", "flagged"),
    ]


def test_no_result_waits_for_a_source_that_may_block(detoxifier):
    def source():
        for count in range(600):
            assert len(results) == count
            yield HARMLESS[0]

    results = []
    results.extend(detoxifier.detox_many(source()))


def test_a_list_is_read_a_batch_at_a_time(detoxifier):
    texts = iter([HARMLESS[0]] * 1000)
    next(detoxifier.classify_many(texts))
    assert len(list(texts)) == 1000 - BATCH_SIZE


def test_classifying_leaves_the_normalizer_unloaded(monkeypatch):
    monkeypatch.setattr("tameez.runtime.normalizer._Decoder", None)
    result = Detoxifier().classify(RUDE)
    assert any("fucking" in RUDE[span.start : span.end] for span in result.spans)


def test_a_post_with_no_fit_rewrite_is_masked_only_if_asked(nothing_is_fit):
    text = f"@help {RUDE} https://t.co/x"
    assert Detoxifier().detox(text).reason == "no_safe_rewrite"
    result = pickle.loads(pickle.dumps(Detoxifier(mask=True))).detox(text)
    assert (result.status, result.reason) == ("masked", None)
    assert result.output == apply_edits(text, result.edits) == text.replace("fucking", "****")


@pytest.mark.parametrize(
    "harm", ["I will fucking find you and kill you.", "Women are too stupid to be allowed to vote."]
)
def test_harm_is_never_masked(nothing_is_fit, harm):
    results = Detoxifier(mask=True).detox_many([harm, " ".join([*HARMLESS, harm, RUDE])])
    assert [result.status for result in results] == ["withheld", "withheld"]


def test_a_flagged_post_that_is_partly_unread_is_never_published(masking):
    text = "you stupid idiot, je suis très content de vous voir"
    assert (masking.classify(text).status, masking.detox(text).status) == ("flagged", "withheld")


@pytest.mark.parametrize("rewriters", ["chat", [str.upper], None])
def test_what_is_no_rewriter_is_refused(rewriters):
    with pytest.raises(TameezError, match="name and a propose"):
        Detoxifier(rewriters=rewriters)


def test_a_rewriter_that_gives_one_text_for_a_list_is_named(nothing_is_fit):
    lazy = SimpleNamespace(name="lazy", propose=lambda sentences: [each.text for each in sentences])
    with pytest.raises(TameezError, match="lazy must give a list"):
        Detoxifier(rewriters=[lazy]).detox(RUDE)


@pytest.mark.parametrize(
    ("first", "second", "refused", "word"),
    [(0.7, 0.9, "", "old"), (0.7, 0.6, "", "slow"), (0.85, 0.9, "", "slow"), (0.7, 0.9, "old", "slow")],
)
def test_bart_competes_only_with_a_doubtful_rewrite(monkeypatch, first, second, refused, word):
    monkeypatch.setattr(verify, "spares_entities", lambda _, edits: edits[0].replacement != refused)
    for kind, new in ((NormalizerRewriter, "slow"), (Seq2SeqRewriter, "old")):
        wording = RUDE.replace("fucking", new)
        monkeypatch.setattr(kind, "propose", lambda _, each, wording=wording: [[wording]] * len(each))
    probabilities = {"normalizer": first, "seq2seq": second, "deletion": 0}
    monkeypatch.setattr(Scorer, "features", lambda _, __, each: [probabilities[one.proposer] for one in each])
    monkeypatch.setattr(Ranker, "marks", lambda _, probability, __=None: np.array([probability, 1, 1]))
    monkeypatch.setattr(Cascade, "_withhold_bare_abuse", lambda *_: None)
    assert Detoxifier().detox(RUDE).output == RUDE.replace("fucking", word)


def test_a_suspected_threat_is_not_rewritten_unless_its_threshold_is_raised(detoxifier):
    result = detoxifier.detox(text := "हरामी तेरा घर मुझे पता है")
    assert (result.flags, result.reason) == (["offensive"], "no_safe_rewrite")
    assert Detoxifier(thresholds={"threat": 0.5}).detox(text).status == "rewritten"


def test_thresholds_move_the_flags():
    assert Detoxifier(thresholds={"hate": 0}).classify(HARMLESS[0]).flags == ["hate"]
    with pytest.raises(TameezError, match="no label 'rude'"):
        Detoxifier(thresholds={"rude": 0.5})


@pytest.mark.parametrize("texts", ["one post", pd.DataFrame({"text": ["a"]}), [b"bytes"]])
def test_what_is_not_posts_is_refused(detoxifier, texts):
    with pytest.raises(TameezError):
        list(detoxifier.detox_many(texts))


def test_a_frame_comes_back_with_results(detoxifier):
    frame = detoxifier.detox_frame(pd.DataFrame({"tweet": [RUDE, None], "likes": [1, 2]}, index=[7, 3]))
    assert frame["tameez_status"].to_dict() == {7: "rewritten", 3: "skipped"}


def test_detox_needs_neither_torch_nor_the_network():
    program = f"""
import sys
sys.modules.update(torch=None, transformers=None, sklearn=None)
def refuse(event, _):
    assert not event.startswith("socket.") or event == "socket.__new__", event
sys.addaudithook(refuse)
from tameez import Detoxifier
print(Detoxifier().detox({RUDE!r}).status)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "rewritten"


def test_a_repeated_post_gets_an_equal_result_of_its_own(detoxifier):
    first, second = detoxifier.detox_many([RUDE, RUDE])
    expected = second.to_dict()
    assert first.to_dict() | {"id": "1"} == expected
    for part in (first.scores, first.flags, first.edits):
        part.clear()
    assert detoxifier.detox(RUDE).to_dict() | {"id": "1"} == expected
    assert detoxifier.classify(RUDE).status == "flagged"


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(TameezError, match="no device called 'tpu'"):
        Detoxifier(device="tpu")
