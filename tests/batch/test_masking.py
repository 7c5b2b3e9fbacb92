import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.batch.masking import mask_contacts


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("RT @a_1: hi .@b", "RT [user]: hi .[user]"),
        ("thanks@asha@ravi, नमस्ते＠asha", "thanks[user][user], नमस्ते[user]"),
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
        ("asha[at]example[dot]org, asha at gmail dot com, asha @gmail.com", "[email], [email], [email]"),
    ],
)
def test_contacts_are_masked(text, masked):
    assert mask_contacts(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "in 2019-2020, and on 2024-08-15 10:30 or 15.08.2024",
        "logged at 2024-08-15 22:42:07.123456",
        "Rs 1,00,00,000 or 10000000, up 3.14%",
        "won 3-1 @ home. #Team2024",
        "done.in the end, and/or e.g. this",
    ],
)
def test_dates_amounts_and_prose_stay(text):
    assert mask_contacts(text) == text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.text("ab .,:!(नम\n😀#", max_size=8),
    st.sampled_from(
        ["@qz_qz", "qz@qz.example.org", "https://qz.example/qz", "+91 77777-77777", "7777777777"]
    ),
    st.text("ab .,:!)नम\n😀", max_size=8),
)
def test_no_neighbour_hides_a_contact(before, contact, after):
    assert not {"q", "z", "7"} & set(mask_contacts(before + contact + after))
