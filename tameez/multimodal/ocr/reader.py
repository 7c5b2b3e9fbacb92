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
from tameez.multimodal.ocr.order import Piece, lines_in_order

if TYPE_CHECKING:
    from tameez.multimodal.ocr.rapid import Rapid
    from tameez.multimodal.ocr.tesseract import Tesseract

ENGINES = ("rapidocr", "tesseract")
_METHOD = 1  # raise it with any change to what is read, so that cached readings are not used
_SMALLEST_WRITING = 2  # line heights: engines take many a pattern for a letter or two


class Words(msgspec.Struct, frozen=True):
    text: str
    is_legible: bool = True  # false where there is writing, and the engine could not make out most of it
    seconds: float = 0.0  # of processor time, when it was first read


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
        """`content` is an image file's. Lines are parted by line breaks."""
        key = digest(content)
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # a missing or damaged entry is read again
            return msgspec.json.decode(self._cache.get(key) or b"", type=Words)
        started = _processor_time()
        lines: list[str] = []
        found: list[Piece] = []
        for frame in frames(content):
            # A lone sign is nearly always a part of the picture.
            pieces = [
                each for each in self._engine.pieces(frame) if len(each.text) != 1 or each.text.isascii()
            ]
            kept = [each for each in pieces if each.text and each.confidence >= self._engine.kept_from]
            found += pieces
            lines += [line for line in lines_in_order(kept) if line not in lines]
        words = Words("\n".join(lines), self._is_legible(found), round(_processor_time() - started, 3))
        if all(piece.confidence >= 0 for piece in found):  # an engine's failure may not recur
            self._cache.put(key, msgspec.json.encode(words))
        return words

    def _is_legible(self, pieces: list[Piece]) -> bool:
        """An engine turns a script that it does not know into nothing, or into letters that it doubts."""
        lengths = {True: 0.0, False: 0.0}
        for piece in pieces:
            is_sure = bool(piece.text) and piece.confidence >= self._engine.sure_from
            if is_sure or piece.confidence < 0 or piece.width >= _SMALLEST_WRITING * piece.height:
                lengths[is_sure] += piece.width
        return lengths[False] <= lengths[True]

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


def _processor_time() -> float:
    """With that of child processes, as Tesseract is one."""
    return sum(os.times()[:4])
