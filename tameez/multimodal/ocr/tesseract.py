"""Tesseract, which is a program of its own with data for each language."""

import csv
import io
import os
import subprocess
from collections.abc import Sequence

from PIL import Image, ImageOps

from tameez.errors import TameezError
from tameez.multimodal.images import scaled
from tameez.multimodal.ocr.order import Piece

_MIN_PIXELS, _MAX_PIXELS, _LONGEST_SIDE = 600_000, 4_000_000, 16_000
_MARGIN = 10
_TIMEOUT = 120  # seconds: a picture of noise can keep it busy far longer


class Tesseract:
    keep_threshold, confident_threshold = 0.0, 0.75  # it gives many a right word a low confidence

    def __init__(self, languages: Sequence[str]) -> None:
        try:
            installed = set(_run("--list-langs").splitlines()[1:]) - {"osd"}
            release = _run("--version").split()[1].removeprefix("v")
        except (OSError, subprocess.SubprocessError, IndexError) as error:
            raise TameezError(
                "The program tesseract is not on the PATH, or does not run. Install it (on Debian or Ubuntu: "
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
        """Its own test of orientation needs a page of text, so a doubtful image is also read upside down."""
        upright = self._lines(image)
        if all(self._is_confident(line) or line.confidence < 0 for line in upright):
            return upright
        turned = self._lines(image.transpose(Image.Transpose.ROTATE_180))
        is_better = all(map(self._is_confident, turned)) and _length(turned) > _length(upright) / 2
        return turned if is_better else upright

    def _is_confident(self, line: Piece) -> bool:
        return line.confidence >= self.confident_threshold

    def _lines(self, image: Image.Image) -> list[Piece]:
        page = scaled(image, _MIN_PIXELS, _MAX_PIXELS, _LONGEST_SIDE)
        scale, file = image.height / page.height, io.BytesIO()
        # BMP, since compressing it would take longer than reading it.
        ImageOps.expand(page, _MARGIN, page.getpixel((0, 0))).save(file, "BMP")  # type: ignore[arg-type]
        options = ["-l", self._languages, "-c", "tessedit_create_tsv=1"]
        try:
            table = _run("stdin", "stdout", *options, image=file.getvalue())
        except subprocess.SubprocessError:  # it failed on this image, or timed out: all of it is illegible
            return [Piece("", -1, 0, 0, *image.size)]
        lines: dict[tuple[str, str, str], list[Piece]] = {}
        for word in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
            if text := (word["text"] or "").strip():
                left, top, width, height = (
                    scale * int(word[key]) for key in ("left", "top", "width", "height")
                )
                lines.setdefault((word["block_num"], word["par_num"], word["line_num"]), []).append(
                    Piece(text, float(word["conf"]) / 100, left, top, left + width, top + height)
                )
        return list(map(_joined, lines.values()))


def _run(*arguments: str, image: bytes = b"") -> str:
    # Threads only slow a small image down. The limit is for this process alone, since torch breaks under it.
    environment = {"OMP_THREAD_LIMIT": "1", **os.environ}
    command = ["tesseract", *arguments]
    done = subprocess.run(
        command, input=image, env=environment, capture_output=True, timeout=_TIMEOUT, check=True
    )
    return done.stdout.decode(errors="replace")


def _length(lines: list[Piece]) -> int:
    return sum(len(line.text) for line in lines)


def _joined(words: list[Piece]) -> Piece:
    texts, confidences, lefts, tops, rights, bottoms = zip(*words, strict=True)
    confidence = sum(confidences) / len(words)
    return Piece(" ".join(texts), confidence, min(lefts), min(tops), max(rights), max(bottoms))
