"""An image file as a viewer would show it: upright, opaque and in RGB."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from tameez.errors import TameezError

MAX_PIXELS = 50_000_000
MAX_BYTES = 100_000_000
# A frame is decoded from all those before it, so a long animation is followed only this far.
_MAX_ANIMATED_PIXELS = 500_000_000
# Pillow knows more, some of which start other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"


class UnreadableImageError(TameezError):
    """The message is the cause alone, as in "it is not an image"."""


def image_bytes(path: Path | str) -> bytes:
    try:
        if not Path(path).is_file():
            raise UnreadableImageError("there is no such file")
        if Path(path).stat().st_size > MAX_BYTES:
            raise UnreadableImageError(f"it has more than {MAX_BYTES:,} bytes")
        return Path(path).read_bytes()
    except OSError as error:
        raise UnreadableImageError(error.strerror or str(error)) from error


def image_problem(path: Path | str) -> str | None:
    """Why the file cannot be shown, if it cannot."""
    try:
        with _opened(image_bytes(path)) as image:
            image.draft(None, (1, 1))  # a JPEG is checked far sooner at an eighth of its size
            image.load()
    except UnreadableImageError as error:
        return str(error)
    return None


def picture(content: bytes) -> Image.Image:
    """The image, or an animation's first frame."""
    with _opened(content) as image:
        return _as_shown(image)


def frames(content: bytes) -> list[Image.Image]:
    """The image, or those of an animation's first, middle and last frames that differ."""
    with _opened(content) as image:
        shown = [_as_shown(image)]
        if image.format in ("GIF", "PNG", "WEBP", "AVIF"):
            with suppress(Exception):  # viewers play an animation up to its damage, which can raise anything
                count = getattr(image, "n_frames", 1)
                last = min(count, _MAX_ANIMATED_PIXELS // (image.width * image.height)) - 1
                for number in sorted({last // 2, last} - {0}):
                    image.seek(number)
                    _check_size(image)
                    if (frame := _as_shown(image)) not in shown:
                        shown.append(frame)
        return shown


def scaled(image: Image.Image, min_pixels: int, max_pixels: int, longest_side: int) -> Image.Image:
    """By area and not by side, so that a tall screenshot keeps its letters."""
    pixels = image.width * image.height
    factor = (min(max(pixels, min_pixels), max_pixels) / pixels) ** 0.5
    factor = min(factor, longest_side / max(image.size))
    size = (max(1, round(image.width * factor)), max(1, round(image.height * factor)))
    return image.resize(size, Image.Resampling.BICUBIC)


@contextmanager
def _opened(content: bytes) -> Iterator[Image.Image]:
    Image.init()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd EXIF data, and of sizes that are refused below
            with Image.open(io.BytesIO(content), formats=[f for f in _FORMATS if f in Image.OPEN]) as image:
                _check_size(image)
                yield image
    except UnreadableImageError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError("it is not a JPEG, PNG, WebP, GIF, BMP, TIFF or AVIF image") from error
    except Exception as error:  # decoders raise nearly anything at damage
        raise UnreadableImageError(f"it is damaged ({error})") from error


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise UnreadableImageError(_TOO_LARGE)


def _as_shown(image: Image.Image) -> Image.Image:
    image.load()
    with suppress(Exception):  # a viewer ignores EXIF data that it cannot parse
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    # Light letters on a clear ground would vanish on white, and dark ones on black.
    image = image.convert("RGBA")
    grey, opacity = np.asarray(image.convert("L")), np.asarray(image.getchannel("A"))
    is_light = opacity.any() and grey[opacity > 0].mean() > 127
    ground = Image.new("RGBA", image.size, "black" if is_light else "white")
    return Image.alpha_composite(ground, image).convert("RGB")
