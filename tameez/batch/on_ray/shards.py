"""Cutting a dump into shards, and making each shard's file. Both run in Ray's processes."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from tameez.batch.edit_guard import EditGuard
from tameez.batch.layout import FullLayout
from tameez.batch.model import PickledModel, inputs_of, rows_of
from tameez.batch.options import Options
from tameez.batch.reading import Reading
from tameez.batch.row import decode_post, encode_post
from tameez.batch.summary import MAX_LISTED, Summary
from tameez.dumps.post import Post
from tameez.dumps.reading import Dump
from tameez.dumps.writers.formats import write_table
from tameez.dumps.writers.jsonl import write_jsonl

# Shards grow with the posts before them: a small dump still reaches every actor, and a large one makes
# few files. They depend on the input alone, so a rerun on another cluster cuts the same ones.
_MIN_POSTS = 250
_MAX_POSTS = 20_000
_GROWTH = 1 / 16
_MAX_BYTES = 32_000_000


@dataclass(frozen=True)
class Shard:
    """Posts with their positions, and the share of the input that had been read after them."""

    number: int
    posts: list[tuple[int, bytes]]
    share: float | None


@dataclass(frozen=True)
class ShardFile:
    number: int
    content: bytes
    summary: Summary
    share: float | None


@dataclass
class EndOfInput:
    """What is known only once the whole input has been read."""

    shards: int = 0
    notices: int = 0
    sampled_from: int | None = None
    warnings: list[str] = field(default_factory=list)


def shard_name(number: int, format_name: str) -> str:
    return f"part-{number:06}.{format_name}"


def cut(inputs: Sequence[Path], options: Options, finished: dict[int, str]) -> Iterator[Shard | EndOfInput]:
    """The shards that are left, and then the end.

    `finished` has a digest of each finished shard's posts, since another release may cut elsewhere.
    """
    end = EndOfInput()

    def warn(message: str) -> None:
        if len(end.warnings) < MAX_LISTED:
            end.warnings.append(message)

    dump = Dump(inputs, text_column=options.text_column, id_column=options.id_column, warn=warn)
    reading = Reading(dump, options)
    done = 0
    for posts in _pieces(reading, EditGuard(dump.files, warn)):
        done += len(posts)
        if end.shards not in finished or finished[end.shards] != _digest(posts):
            yield Shard(end.shards, posts, reading.share(done))
        end.shards += 1
    end.notices, end.sampled_from = dump.notices, reading.sampled_from
    yield end


def _digest(posts: list[tuple[int, bytes]]) -> str:
    return hashlib.sha256(b"".join(b"%d %b\n" % post for post in posts)).hexdigest()


def _pieces(posts: Iterable[tuple[int, Post]], guard: EditGuard) -> Iterator[list[tuple[int, bytes]]]:
    piece: list[tuple[int, bytes]] = []
    before = size = 0
    for position, post in posts:
        guard.check(post)
        piece.append((position, encode_post(post)))
        size += len(piece[-1][1])
        if len(piece) >= min(max(before * _GROWTH, _MIN_POSTS), _MAX_POSTS) or size >= _MAX_BYTES:
            yield piece
            piece, before, size = [], before + len(piece), 0
    if piece:
        yield piece


@dataclass(frozen=True)
class ShardMaker:
    """`blank` is the run's summary with nothing counted. For Parquet, `layout` knows every column."""

    model: PickledModel
    layout: FullLayout
    format_name: str
    blank: Summary

    def make(self, shard: Shard) -> ShardFile:
        posts = [(position, decode_post(data)) for position, data in shard.posts]
        rows = list(rows_of(posts, self.model.predict(inputs_of(posts))))
        summary = deepcopy(self.blank)
        for row in rows:
            summary.add(row)
        name = shard_name(shard.number, self.format_name)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            if self.format_name == "jsonl":
                write_jsonl(path, self.layout.records(rows))
            else:
                write_table(path, self.layout.table(rows), raw_csv=False, warn=summary.warnings.append)
            content = path.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        summary.output = {"name": name, "bytes": len(content), "sha256": digest, "rows": len(rows)}
        summary.output["posts"] = _digest(shard.posts)
        return ShardFile(shard.number, content, summary, shard.share)
