"""The memes in some images, folders and tables of paths."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

from tameez.corpora.own.table import OwnTable, text_in
from tameez.dumps.columns import plain_name, unnamed_column
from tameez.dumps.post import Post
from tameez.dumps.readers.images import images_in, is_image
from tameez.dumps.reading import Dump
from tameez.errors import TameezError
from tameez.multimodal.images import image_problem

_IMAGE_NAME = re.compile(r"(image|img|meme|picture|photo|file)?(file)?(path|name)?")
_TEXT_NAMES = ("text", "ocr", "ocrtext", "textocr", "textcorrected", "memetext", "sentence")
_ROWS_SAMPLED = 100
_LONE = unnamed_column(1)


@dataclass(frozen=True, slots=True)
class Meme(Post):
    """`text` is the image's words, where they were given and need not be read."""

    image: Path = Path()
    caption: str | None = None

    @property
    def subject(self) -> Self:
        return self


@dataclass(frozen=True)
class Columns:
    """The columns of a table that the user named."""

    image: str | None = None
    text: str | None = None
    caption: str | None = None


class MemeDump(Dump):
    """Lists its memes at once, and opens each image as it is asked for. `notes` are for the user to see."""

    def __init__(self, paths: Sequence[Path | str], columns: Columns, caption: str | None = None) -> None:
        self.notes: list[str] = []
        self.files, self.notices, self.fraction_read = [], 0, 0.0
        self._columns = columns
        memes: dict[object, Meme] = {}
        for given in paths:
            for meme in self._memes_at(given):
                # An image that is named twice is classified once, but each row of a table gets a result.
                key = meme.image.resolve() if meme.source == meme.id else len(memes)
                memes.setdefault(key, replace(meme, caption=meme.caption or caption))
        if not self.files and columns != Columns():
            raise TameezError("The options for columns apply only to a table of paths. Leave them out.")
        self.memes = list(memes.values())
        self.files += dict.fromkeys(meme.image for meme in self.memes if _can_open(meme.image))

    def __iter__(self) -> Iterator[Post]:
        for meme in self.memes:
            problem = meme.problem or image_problem(meme.image)
            yield replace(meme, problem=problem) if problem else meme

    def _memes_at(self, given: Path | str) -> list[Meme]:
        path = Path(given)
        if not str(given) or not path.exists():
            raise TameezError(f"{str(given)!r} does not exist. Name an image, a folder or a table of paths.")
        images = images_in(path, self.notes.append) if path.is_dir() else [path] * is_image(path)
        if path.is_dir() and not images:
            raise TameezError(f"{path} holds no images. Check the path.")
        # A name in another encoding could not be written to the results.
        names = [os.fsencode(image.as_posix()).decode("utf-8", "replace") for image in images]
        return [
            Meme(None, name, name, image=image) for name, image in zip(names, images, strict=True)
        ] or self._listed_in(path)

    def _listed_in(self, path: Path) -> list[Meme]:
        self.files.append(path)
        posts = self._records(path, "1")
        if header := self._lone_header(posts):
            posts = [replace(post, fields={header: post.fields.get(_LONE)}) for post in posts[1:]]
        elif header := self._missed_header(posts, path.parent):
            posts = self._records(path, header)
        names = list(dict.fromkeys(name for post in posts for name in post.fields))
        table = OwnTable(path, posts, names, 0, [])
        image = self._image_column(table)
        text, caption = self._text_columns(table, image)
        # A JSON record may lack the first key, and be whole.
        if len(names) > 1 and any(post.problem for post in posts):
            posts = self._records(path, image)

        def meme(post: Post) -> Meme:
            cell, words, said = (text_in(post.fields.get(name or "")) for name in (image, text, caption))
            problem = post.problem or (None if cell else f"it has no path in the column {image!r}")
            return Meme(
                *(words or None, post.source, cell or None, post.fields, problem, text, image),
                image=_located(cell, path.parent),
                caption=said or None,
            )

        return list(map(meme, posts))

    def _records(self, path: Path, column: str) -> list[Post]:
        """The reader wants a column of text, but only the fields are used."""
        try:
            posts = list(Dump(path, text_column=column, warn=self.notes.append))
        except TameezError:
            posts = list(Dump(path, warn=self.notes.append))
        return [
            post if post.fields or post.problem else replace(post, fields={_LONE: post.text})
            for post in posts
        ]

    def _lone_header(self, posts: list[Post]) -> str | None:
        """The reader cannot tell the header of a lone column from a path, and gives it as a row."""
        first = text_in(posts[0].fields.get(_LONE)) if len(posts) > 1 and len(posts[0].fields) == 1 else ""
        return first if self._names_images(first) else None

    def _missed_header(self, posts: list[Post], folder: Path) -> str | None:
        """Above words alone, the reader may take a header for a row. This finds its name for the paths."""
        rows = [list(map(text_in, post.fields.values())) for post in posts[:_ROWS_SAMPLED]]
        if len(rows) < 2 or _LONE not in posts[0].fields:
            return None
        is_one_line = len(rows[0]) == 1
        names = [name.strip('" ') for name in re.split("[,;\t]", rows[0][0])] if is_one_line else rows[0]
        if len(names) < 2 or any(is_image(_located(name, folder)) for name in names):
            return None
        above = [(name, cell) for row in rows[1:] for name, cell in zip(names, row, strict=False)]
        if any(name and name == cell for name, cell in above):
            return None
        above_images = (name for name, cell in above if not is_one_line and is_image(_located(cell, folder)))
        return next(chain(filter(self._names_images, names), above_images), None)

    def _names_images(self, cell: str) -> bool:
        return bool(cell) and (
            cell.casefold() == (self._columns.image or "").casefold() or _is_image_name(cell)
        )

    def _image_column(self, table: OwnTable) -> str:
        if self._columns.image is not None:
            return table.column(self._columns.image, "--image-column")
        images = {
            name: sum(
                is_image(_located(text_in(cell), table.path.parent))
                for cell in table.cells(name)[:_ROWS_SAMPLED]
            )
            for name in table.columns
        }
        likely = [name for name, count in images.items() if count]
        likely = [name for name in likely if _is_image_name(name)] or likely
        if not likely:
            raise TameezError(
                f"{table.path} is not an image, and no column of it holds paths of images. "
                "Check the file, or give --image-column."
            )
        if len(likely) > 1:
            raise TameezError(f"{table.path}: give --image-column one of: {', '.join(map(repr, likely))}.")
        return likely[0]

    def _text_columns(self, table: OwnTable, image: str) -> tuple[str | None, str | None]:
        text, caption = (
            None if wanted is None else table.column(wanted, option)
            for wanted, option in (
                (self._columns.text, "--text-column"),
                (self._columns.caption, "--caption-column"),
            )
        )
        others = [name for name in table.columns if name not in (image, text, caption)]
        caption = caption or next((name for name in others if plain_name(name) == "caption"), None)
        if not text and (text := next((name for name in others if plain_name(name) in _TEXT_NAMES), None)):
            self.notes.append(
                f"{table.path}: the column {text!r} is taken for the words in each image, which is then not "
                f"read. If it holds the post's own words, give --caption-column {text}."
            )
        return text, caption


def _is_image_name(name: str) -> bool:
    return bool(name and _IMAGE_NAME.fullmatch(plain_name(name)))


def _located(cell: str, beside: Path) -> Path:
    """A relative path starts at the table's folder, at `images` in that, or else at the current folder."""
    spellings = [cell, cell.replace("\\", "/")]  # the table may have been made on Windows
    places = [root / name for root in (beside, beside / "images", Path()) for name in spellings]
    return next(filter(os.path.isfile, places), places[0])


def _can_open(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113 (Path's raises at a long name)
