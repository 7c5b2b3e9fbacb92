"""Tesseract, which is a program of its own with data for each language."""

import os
from collections import ChainMap
from collections.abc import Sequence

import pytesseract
from PIL import Image, ImageOps

from tameez.errors import TameezError
from tameez.multimodal.images import scaled
from tameez.multimodal.ocr.order import Piece

_FEWEST_PIXELS, _MOST_PIXELS, _LONGEST_SIDE = 600_000, 4_000_000, 16_000
_MARGIN = 10
_SECONDS = 120  # a picture of noise can keep it busy far longer

# Its threads only slow a small image down. The limit is for its processes alone, since torch breaks under it.
pytesseract.pytesseract.environ = ChainMap(os.environ, {"OMP_THREAD_LIMIT": "1"})


class Tesseract:
    kept_from, sure_from = 0.0, 0.6  # confidences: it gives many a right word a low one

    def __init__(self, languages: Sequence[str]) -> None:
        try:
            installed = set(pytesseract.get_languages()) - {"osd"}
            release = str(pytesseract.get_tesseract_version())
        except pytesseract.TesseractNotFoundError as error:
            raise TameezError(
                "The program tesseract is not on the PATH. Install it (on Debian or Ubuntu: "
                "apt install tesseract-ocr tesseract-ocr-hin), or leave out --ocr tesseract."
            ) from error
        for language in languages:
            if language not in installed:
                raise TameezError(
                    f"Tesseract has no data for {language!r}, only for: {', '.join(sorted(installed))}. "
                    "Install it (Hindi on Debian or Ubuntu: apt install tesseract-ocr-hin)."
                )
        self._languages = "+".join(languages)
        self.description = {"engine": "tesseract", "version": release, "languages": self._languages}

    def pieces(self, image: Image.Image) -> list[Piece]:
        page = scaled(image, _FEWEST_PIXELS, _MOST_PIXELS, _LONGEST_SIDE)
        page = ImageOps.expand(page, _MARGIN, page.getpixel((0, 0)))  # type: ignore[arg-type]
        page.format = "BMP"  # for the temporary file: compressing it would take longer than reading it
        try:
            found = pytesseract.image_to_data(
                page, self._languages, output_type=pytesseract.Output.DICT, timeout=_SECONDS
            )
        except RuntimeError:  # it failed on this image, or ran out of time: all of it is illegible
            return [Piece("", -1, 0, 0, *page.size)]
        lines: dict[tuple[int, int, int], list[Piece]] = {}
        for values in zip(*found.values(), strict=True):
            word = dict(zip(found, values, strict=True))
            if text := str(word["text"]).strip():
                left, top = word["left"], word["top"]
                lines.setdefault((word["block_num"], word["par_num"], word["line_num"]), []).append(
                    Piece(text, word["conf"] / 100, left, top, left + word["width"], top + word["height"])
                )
        return list(map(_joined, lines.values()))


def _joined(words: list[Piece]) -> Piece:
    texts, confidences, lefts, tops, rights, bottoms = zip(*words, strict=True)
    confidence = sum(confidences) / len(words)
    return Piece(" ".join(texts), confidence, min(lefts), min(tops), max(rights), max(bottoms))
