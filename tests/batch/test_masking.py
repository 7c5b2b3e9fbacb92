from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.batch.masking import mask_identifiers


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @a_1: hi .@b", "RT [user]: hi .[user]"),
        ("thanks@asha@ravi, नमस्ते＠asha", "[user], नमस्ते[user]"),
        ("see https://example.com/@asha?n=9876543210 now", "see [url] now"),
        ("lookhttps://example.xyz", "look[url]"),
        ("www.example.in, example.com and wa.me/919876543210", "[url] [url] and [url]"),
        ("pic.twitter.com/abc or example.co.in", "[url] or [url]"),
        ("mail a.b+c@mail.example.co.in.", "mail [email]."),
        ("+91 98765 43210 or 098765-43210", "[phone] or [phone]"),
        ("call (202) 555-0143, or 555-0143.", "call [phone], or [phone]."),
        ("+1 (202) 555 0143", "[phone]"),
        ("9 8 7 6 5 4 3 2 1 0 pe", "[phone] pe"),
        ("फ़ोन ९८७६५४३२१० करो", "फ़ोन [phone] करो"),
        ("ph:9876543210/9876500000", "ph:[phone]/[phone]"),
        ("on 15-08-2024 9876543210", "on 15-08-2024 [phone]"),
        ("2019-2020-43", "[phone]"),
        ("98765/43210 or 98765,43210 or 98765\n43210 or 987_654_3210", " or ".join(["[phone]"] * 4)),
        ("(+91) 98765  -  43210 or 9810000000", "[phone] or [phone]"),
        ("".join(f"{digit}\ufe0f\u20e3" for digit in "9876543210"), "[phone]"),
        ("⑨⑧⑦⑥⑤④③②①⓪", "[phone]"),
        ("pay asha.k@okaxis or 9876543210@ybl", "pay [user] or [user]"),
        ("@आशा, &#64;asha, @\u200basha, @ashaको", "[user], [user], [user], [user]को"),
        ("to meera.n-2@kotak, 9876543210-2@axl or Meera@YESBANK.", "to [user], [user] or [user]."),
        (
            "RT@asha: @meera.n.88, @_.meera._ and @meera-n. u/meera_n",
            "RT[user]: [user], [user] and [user]. [user]",
        ),
        ("@meera.in or meera.in(at)hdfc or meera@yahoo", "[user] or [user] or [email]"),
        ("UPI://pay?pa=m@kotak&pn=Meera tg://resolve?domain=m intent://x#m", "[url] [url] [url]"),
        ("meeran.in, meeran.wordpress.xyz. meeran.co.uk:80/a meeran.me?x=1", "[url], [url]. [url] [url]"),
        ("मीरा.भारत या meeran.devपर", "[url] या [url]पर"),
        ("see meeran.com.Then go", "see [url].Then go"),
        ("4321_8765_2109, 2001-1999 8765 or 432187652109", "[id], [id] or [id]"),
        ("6-4, 9876*543*210 at 5", "6-4, [phone] at 5"),
        ("98765, 43210 and 011/2345/6789 and +44/20/7946/0958", "[phone] and [phone] and [phone]"),
        ("PQRST6789K, pqrst-6789-k, PQRST 6789 K; pan no pqrst 6789 k", "[id], [id], [id]; pan no [id]"),
        ("asha[at]example[dot]org, asha at gmail dot com, asha @gmail.com", "[email], [email], [email]"),
        (r"hi\n@asha\nPQRST6789K\nu/asha_r\nmeeran.in", r"hi\n[user]\n[id]\n[user]\n[url]"),
        (r"https://t.co/x\nNext <b>https://t.co/y</b>", r"[url]\nNext <b>[url]</b>"),
        ('<a href="https://example.org/asha">this</a> one', '<a href="[url]">this</a> one'),
        (r"98765&nbsp;43210 or 98765<br>43210 or 4321\n8765\n2109", "[phone] or [phone] or [id]"),
        (r"u/asha\_r, @asha\_r, a\_r@example.org, snake\_case", r"[user], [user], [email], snake\_case"),
        ("https:&#x2F;&#x2F;t.me&#x2F;asha isn&#39;t", "[url] isn&#39;t"),
        ("hi @\u2068Asha Rao\u2069 and @\u2068~Ravi\u2069", "hi [user] and [user]"),
        ("@josé.garcía, josé@okaxis", "[user], [user]"),
        ("pay meera.n @okaxis or meera92 @ ybl, ask @ravi", "pay [user] or [user], ask [user]"),
        ("98100 12300 or 9800 1200 3400", "[phone] or [id]"),
        ("GST 27PQRST6789K1Z5", "GST [id]"),
    ],
)
def test_contacts_are_masked(text, masked):
    assert mask_identifiers(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "in 2019-2020, and on 2024-08-15 10:30 or 15.08.2024",
        "logged at 2024-08-15 22:42:07.123456",
        "Rs 1,00,00,000 or 10000000, up 3.14%",
        "won 3-1 @ home. #Team2024",
        "Wed Oct 10 20:19:24 +0000 2018, 26/11/2008 21:30, 11.25.16 - 11.29.16, 10.30-11.30",
        "in 2014 2019 2024, or 1880-1960, or 2018, 2019, 2020",
        "Rs 60000-70000, ₹9,87,65,43,210, 7,00,00,00,000 people, 1000, 2000, 3000 and 3.14159265",
        "6-4, 7-6, 6-3, 6-7, 7-5 and 89/2 (10) vs 90/3 (9) and 60, 70, 80, 90, 95",
        "meet@5pm, loan@8.5% or @499/-",
        "since 2014 I am a B.Com, B.Tech, Ph.D in the U.S. up at 5.am, 24/7, w/o pay",
        "it was fine.so we left.it rained, love.you, nahi.to kya, telescope.So Mr.Singh said",
        "open main.py or report.pdf",
        "यह ठीक है.अब चलो",
        "done.in the end, and/or e.g. this",
    ],
)
def test_dates_amounts_and_prose_stay(text):
    assert mask_identifiers(text) == text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.text("ab .,:!(नम\n😀#", max_size=8),
    st.sampled_from(
        ["@qz_qz", "qz@qz.example.org", "https://qz.example/qz", "+91 77777-77777", "7777777777"]
    ),
    st.text("ab .,:!)नम\n😀", max_size=8),
)
def test_no_neighbour_hides_a_contact(before, contact, after):
    assert not {"q", "z", "7"} & set(mask_identifiers(before + contact + after))


quick = settings(derandomize=True, max_examples=200, deadline=None)
names = st.from_regex(r"qz[a-z0-9_]{1,6}([.-][a-z0-9]{1,5}){0,2}", fullmatch=True)
suffixes = st.sampled_from("in me xyz co.uk blogspot.in github.io photography ly org.au भारत".split())
signs = st.sampled_from([*" -/.,_*|:~–", " - ", " / ", "\n", "\u200b"])


@st.composite
def grouped(draw, pattern):
    """Digits cut at any places, by one sign."""
    digits, sign = draw(st.from_regex(pattern, fullmatch=True)), draw(signs)
    cuts = sorted(draw(st.sets(st.integers(1, len(digits) - 1))))
    return sign.join(digits[start:end] for start, end in pairwise([0, *cuts, len(digits)]))


@quick
@given(
    st.one_of(
        st.builds("{}@{}".format, names, st.from_regex("[a-z]{2,10}", fullmatch=True)),
        st.builds("@{}".format, names),
        st.builds("{}.{}".format, names, suffixes),
        st.builds("upi://pay?pa={}@bank&am=5".format, names),
        st.from_regex("[A-Z]{5}[0-9]{4}[A-Z]", fullmatch=True),
        # Round numbers and years are left out, since those stay.
        grouped("(91|0)?[6-9][1-9]{9}"),
        grouped("[2-9][2-8]{11}"),
    ),
    st.sampled_from(["", "send to ", "भेजो: ", "😀"]),
    st.sampled_from(["", " today", " पर"]),
)
def test_an_identifier_is_masked_whole_and_nothing_else_is(identifier, before, after):
    masks = ["[user]", "[email]", "[url]", "[id]", "[phone]"]
    assert mask_identifiers(before + identifier + after) in [before + mask + after for mask in masks]


@quick
@given(
    st.lists(
        st.tuples(
            st.sampled_from("it is so good in to me no love you now hai nahi to भारत अच्छा है".split()),
            st.sampled_from([" ", ", ", ". ", "... ", " @ ", " 2024 ", " 3-1 ", " 9:30 ", " #", "? "]),
        ).map("".join),
        max_size=12,
    ).map("".join)
)
def test_ordinary_text_is_unchanged(text):
    assert mask_identifiers(text) == text
