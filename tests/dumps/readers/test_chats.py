import json

import pytest

from tameez.dumps.readers import limits

STAMPS = {
    "android": "01/02/2024, 10:10 - ",
    "android, month first": "12/31/24, 9:05\u202fPM - ",
    "android, dots": "31.12.24, 09:05 - ",
    "android, spanish": "31/12/24 9:05 p. m. - ",
    "android, no-break spaces": "01/02/2024,\xa010:10\xa0-\xa0",
    "ios": "[31/12/24, 9:05:07\u202fpm] ",
    "ios, attachment": "\u200e[2024-12-31, 21:05:07] ",
    "ios, finnish": "[31.12.2024 klo 21.05.07] ",
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("stamp", STAMPS.values(), ids=STAMPS)
def test_whatsapp(read, stamp, end):
    lines = [
        f"{stamp}Asha added you",
        f"{stamp}Asha Rao: plan: tea - at 6",
        "",
        "or later",
        f"{stamp}+91 98: ok",
    ]
    result = read(end.join(lines) + end, "chat.txt")
    assert [(post.source, post.fields["sender"], post.text) for post in result.posts] == [
        ("chat.txt:2", "Asha Rao", "plan: tea - at 6\n\nor later"),
        ("chat.txt:5", "+91 98", "ok"),
    ]
    date, time = (result.posts[0].fields[name] for name in ("date", "time"))
    assert stamp.replace("\xa0", " ").strip("\u200e[]- ").replace(",", "") == f"{date} {time}"
    assert (result.notices, result.warnings) == (1, [])


def test_lines_with_times_and_no_senders_are_posts(read):
    lines = ["2024-01-02 10:10 - what a day", "2024-01-02 10:11 - you fool"]
    assert read("\n".join(lines), "x.txt").texts == lines


def chat(number, length=1):
    formatted = [{"type": "mention", "text": "@ravi"}, " see ", {"type": "bold", "text": "this"}, ""]
    messages = [{"id": 1, "type": "service", "actor": "Asha", "text": ""}]
    messages += [{"id": 2 + n, "type": "message", "from": "Asha", "text": formatted} for n in range(length)]
    return {"name": "Tea club", "type": "private_group", "id": number, "messages": messages}


@pytest.mark.parametrize("length", [1, 1500])
def test_telegram_of_one_chat_or_of_all(read, length, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 1000)  # The longer ones are streamed.
    account = {
        "contacts": {"list": [{"first_name": "Ravi"}]},
        "chats": {"about": "All chats.", "list": [chat(7, length), chat(8)]},
        "left_chats": {"list": [chat(9)]},
    }
    for export, chats in [(chat(7, length), [7] * length), (account, [*[7] * length, 8, 9])]:
        posts = read(json.dumps(export), "result.json").posts
        assert [post.fields["conversation_id"] for post in posts] == chats
        assert {(post.text, post.fields["from"]) for post in posts} == {("@ravi see this", "Asha")}
        assert posts[0].id == "2"


def test_turns_keep_the_id_of_their_conversation(read):
    blocks = [{"type": "text", "text": "look"}, {"type": "image_url"}, {"type": "text", "text": "here"}]
    turns = [{"role": "user", "content": blocks}, {"role": "assistant", "content": "a cup of tea"}]
    lines = [{"id": "a", "messages": turns}, {"conversation_id": "b", "messages": turns[1:]}]
    result = read("\n".join(map(json.dumps, lines)))
    assert result.pairs == [("a", "look\nhere"), ("a", "a cup of tea"), ("b", "a cup of tea")]
    assert result.posts[2].fields == {**turns[1], "conversation_id": "b"}


def test_a_picture_in_a_chat_from_meta_is_an_empty_post(read):
    messages = [{"sender_name": "Asha", "photos": []}, {"sender_name": "Ravi", "content": "nice one"}]
    result = read(json.dumps({"participants": [{"name": "Asha"}], "messages": messages}))
    assert (result.texts, result.broken) == ([None, "nice one"], [])


@pytest.mark.parametrize("stamp", ["[10:10 am, 01/02/2024] ", "[01/02, 10:10] "])
def test_messages_copied_from_whatsapp(read, stamp):
    copied = f"{stamp}Asha Rao: tea\nat six\n{stamp}Ravi: ok"
    posts = read(copied, "chat.txt").posts
    assert [(post.fields["sender"], post.text) for post in posts] == [
        ("Asha Rao", "tea\nat six"),
        ("Ravi", "ok"),
    ]
    assert read(f"{STAMPS['android']}Meera: look\n{copied}", "chat.txt").texts == [f"look\n{copied}"]


@pytest.mark.parametrize("stamp", [STAMPS["android"], f"{STAMPS['ios']}Tea club: \u200e"])
def test_a_group_s_notices_are_no_posts_however_many(read, stamp):
    notices = ["Messages and calls are end-to-end encrypted.", *["Asha added Ravi"] * 9]
    lines = [*(stamp + notice for notice in notices), f"{STAMPS['ios']}Asha: I added sugar"]
    result = read("\n".join(lines), "chat.txt")
    assert (result.texts, result.notices) == (["I added sugar"], 10)
