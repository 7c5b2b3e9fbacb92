import io
import json
import zipfile

import pytest

from tameez.dumps.reading import Dump
from tameez.errors import TameezError

TIME = "Wed May 01 10:00:00 +0000 2024"
FIRST, SECOND = (f"{start} {'and so on ' * 40}the end" for start in ("Tea & toast", "Second in the thread"))


def part(kind, entries):
    return f"window.YTD.{kind}.part0 = {json.dumps(entries, indent=2)}"


def tweet(number, text):
    return {"tweet": {"id_str": str(number), "full_text": text, "created_at": TIME}}


def note(text):
    return {
        "noteTweet": {"noteTweetId": "9", "createdAt": "2024-05-01T10:00:01.000Z", "core": {"text": text}}
    }


FILES = {
    "Your archive.html": "<html>",
    "assets/licences.txt": "no post",
    "data/README.txt": "no post",
    "data/direct-messages.js": part("direct_messages", [{"text": "private"}]),
    "data/note-tweet.js": part("note_tweet", [note(SECOND), note(FIRST)]),
    "data/tweets-part1.js": part("tweets", [tweet(3, f"{SECOND[:270]}… https://t.co/x")]),
    "data/tweets.js": part("tweets", [tweet(1, "Tea"), tweet(2, f"@a {FIRST[:270].replace('&', '&amp;')}…")]),
    "data/tweets_media/1.jpg": "picture",
}
POSTS = [("1", "Tea"), ("2", FIRST), ("3", SECOND)]


@pytest.mark.parametrize("folder", ["", "twitter-2024/"])
def test_the_zip_gives_only_posts_with_long_ones_whole(read, folder):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in FILES.items():
            archive.writestr(folder + name, text)
    result = read(packed.getvalue(), "a.zip")
    assert (result.pairs, result.warnings) == (POSTS, [])
    assert result.posts[0].source == f"a.zip/{folder}data/tweets.js:2"


def test_the_unpacked_archive_reads_alike(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert [(post.id, post.text) for post in Dump([tmp_path])] == POSTS
    assert [(post.id, post.text) for post in Dump([tmp_path / "data/tweets.js"])] == POSTS[:2]
    with pytest.raises(TameezError, match="direct messages part"):
        list(Dump([tmp_path / "data/direct-messages.js"]))
