import itertools

import pytest

from tameez.dumps.reading import Dump


class Result:
    def __init__(self, path, **options):
        self.warnings = []
        dump = Dump([path], warn=self.warnings.append, **options)
        self.posts = list(dump)
        self.notices = dump.notices
        self.texts = [post.text for post in self.posts]
        self.ids = [post.id for post in self.posts]
        self.pairs = list(zip(self.ids, self.texts, strict=True))
        self.broken = [post.source for post in self.posts if post.problem]
        self.warned = "\n".join(self.warnings)


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text or bytes under a name, and read that file."""
    root, numbers = tmp_path_factory.mktemp("dumps"), itertools.count()

    def save_and_read(content, name="posts", **options):
        path = root / str(next(numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Result(path, **options)

    return save_and_read
