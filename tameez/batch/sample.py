"""A seeded sample of a stream whose length is not known."""

import pickle
import random
import tempfile
from collections.abc import Iterable, Iterator

from tameez.dumps.post import Post


def sample_posts(posts: Iterable[Post], size: int, seed: int) -> Iterator[tuple[int, Post]]:
    """Yield `size` posts, each equally likely, in input order and with their positions.

    This is reservoir sampling, with the candidates on disk so that a large sample needs little memory.
    """
    rng = random.Random(seed)
    chosen: list[tuple[int, int]] = []
    with tempfile.TemporaryFile() as candidates:
        for position, post in enumerate(posts):
            # `random` is the one method whose sequence Python promises to keep between versions.
            slot = position if position < size else int(rng.random() * (position + 1))
            if slot < size:
                chosen[slot : slot + 1] = [(position, candidates.tell())]
                pickle.dump(post, candidates)  # whole, as a meme is more than a post. The file has no name.
        for position, offset in sorted(chosen):
            candidates.seek(offset)
            yield position, pickle.load(candidates)
