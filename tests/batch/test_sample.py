from collections import Counter

from tameez.batch.sample import sample_posts
from tameez.dumps.post import Post

POSTS = [Post(f"post\n{n}", f"posts:{n}") for n in range(10)]


def positions(size, seed):
    return [position for position, _ in sample_posts(POSTS, size, seed)]


def test_the_seed_fixes_the_sample_and_order_is_kept():
    assert positions(4, 1) == positions(4, 1) == sorted(set(positions(4, 1))) != positions(4, 2)


def test_a_sample_larger_than_the_input_is_all_of_it():
    assert list(sample_posts(POSTS, 50, 0)) == list(enumerate(POSTS))


def test_every_post_is_about_as_likely():
    counts = Counter(position for seed in range(500) for position in positions(3, seed))
    assert all(110 < counts[position] < 190 for position in range(10))


def test_sampled_posts_keep_their_place_as_their_id(run, write_dump, tmp_path, read_jsonl):
    summary = run(write_dump({"text": f"post {n}"} for n in range(30)), tmp_path / "out.jsonl", sample=5)
    assert (summary.counts["read"], summary.sampled_from) == (5, 30)
    assert [row["text"] == f"post {row['id']}" for row in read_jsonl(tmp_path / "out.jsonl")] == [True] * 5
