"""The words of an image, by either engine, read once for each content."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from tameez.errors import TameezError, needs_extra
from tameez.multimodal.cache import Cache, digest
from tameez.multimodal.images import frames
from tameez.multimodal.ocr.legibility import Illegibility, illegibility
from tameez.multimodal.ocr.order import Piece, lines_in_order

if TYPE_CHECKING:
    from tameez.multimodal.ocr.rapid import Rapid
    from tameez.multimodal.ocr.tesseract import Tesseract

ENGINES = ("rapidocr", "tesseract")
_METHOD = 3  # raise it with any change to what is read, so that cached readings are not used


class Words(msgspec.Struct, frozen=True):
    text: str
    without_doubts: str | None = None  # set where the engine doubts some lines of `text`
    illegibility: Illegibility | None = None  # set where it doubts much of the writing
    seconds: float = 0.0  # of processor time, when it was first read

    @property
    def confident_text(self) -> str:
        return self.text if self.without_doubts is None else self.without_doubts


class Ocr:
    """A choice of engine. `languages` are Tesseract's codes, such as "hin"."""

    def __init__(self, engine: str = "rapidocr", languages: Sequence[str] = ()) -> None:
        if engine not in ENGINES:
            raise TameezError(f"There is no OCR engine {engine!r}. Choose from: {', '.join(ENGINES)}.")
        if languages and engine != "tesseract":
            raise TameezError("Only Tesseract has languages to choose from. Add --ocr tesseract.")
        languages = [languages] if isinstance(languages, str) else languages
        self._name = engine
        self._languages = [code for each in languages for code in each.split("+")]


class Reader:
    """The engine is loaded when it is first needed."""

    def __init__(self, ocr: Ocr) -> None:
        self.ocr = ocr

    def describe(self) -> dict[str, Any]:
        return {**self._engine.description, "method": _METHOD}

    def read(self, content: bytes) -> Words:
        """`content` is an image file's. Lines are separated by line breaks."""
        key = digest(content)
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a missing or damaged entry is read again
            return msgspec.json.decode(self._cache.get(key) or b"", type=Words)
        started = _processor_time()
        engine = self._engine
        lines: list[str] = []
        confident_lines: list[str] = []
        confident: list[Piece] = []
        doubtful: list[Piece] = []
        for frame in frames(content):
            pieces = [each for each in engine.pieces(frame) if not _is_a_lone_sign(each)]
            reliable = [each for each in pieces if each.confidence >= engine.confident_threshold]
            kept = [each for each in pieces if each.text and each.confidence >= engine.keep_threshold]
            confident += reliable
            doubtful += [each for each in pieces if each.confidence < engine.confident_threshold]
            lines += [line for line in lines_in_order(kept) if line not in lines]
            confident_lines += [line for line in lines_in_order(reliable) if line not in confident_lines]
        words = Words(
            "\n".join(lines),
            None if confident_lines == lines else "\n".join(confident_lines),
            illegibility(confident, doubtful),
            round(_processor_time() - started, 3),
        )
        if all(piece.confidence >= 0 for piece in doubtful):  # an engine's failure may not recur
            self._cache.put(key, msgspec.json.encode(words))
        return words

    @cached_property
    def _cache(self) -> Cache:
        return Cache("ocr", self.describe())

    @cached_property
    def _engine(self) -> "Rapid | Tesseract":
        with needs_extra("memes"):
            if self.ocr._name == "tesseract":
                from tameez.multimodal.ocr.tesseract import Tesseract

                return Tesseract(self.ocr._languages or ["eng"])
            from tameez.multimodal.ocr.rapid import Rapid

            return Rapid()


def _is_a_lone_sign(piece: Piece) -> bool:
    """Such a sign is nearly always a part of the picture."""
    return len(piece.text) == 1 and not piece.text.isascii() and piece.width < 2 * piece.height


def _processor_time() -> float:
    """With that of child processes, as Tesseract is one."""
    return sum(os.times()[:4])
