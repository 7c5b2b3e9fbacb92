import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tameez.multimodal.images import UnreadableImageError, frames, image_problem, picture


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        *[("JPEG", "RGB"), ("JPEG", "CMYK"), ("JPEG", "L"), ("PNG", "P"), ("PNG", "LA")],
        *[("WEBP", "RGBA"), ("GIF", "P"), ("BMP", "RGB"), ("TIFF", "CMYK")],
    ],
)
def test_every_format_shows_the_same(drawn, kind, mode):
    image = drawn("good morning")
    assert difference(picture(saved(image.convert(mode), kind)), image) < 2


def test_sixteen_bits_are_not_clipped():
    grey = Image.fromarray(np.full((4, 4), 100 * 256, np.uint16))
    assert picture(saved(grey, "PNG")).getpixel((0, 0)) == (100, 100, 100)


def test_exif_turns_a_photo_upright(drawn):
    image, exif = drawn("good morning"), Image.Exif()
    exif[0x0112] = 6
    assert difference(picture(saved(image.rotate(90, expand=True), "JPEG", exif=exif)), image) < 2


@pytest.mark.parametrize(("ink", "ground"), [("white", "black"), ("black", "white")])
def test_letters_on_a_clear_ground_stay_visible(drawn, ink, ground):
    clear = drawn("good morning", ink, (*Image.new("RGB", (1, 1), ink).getpixel((0, 0)), 0), "RGBA")
    assert difference(picture(saved(clear, "PNG")), drawn("good morning", ink, ground)) < 1


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_middle_and_last_frames(kind):
    first, *rest = (Image.new("RGB", (8, 8), (shade,) * 3) for shade in (0, 50, 100, 150, 200))
    content = saved(first, kind, save_all=True, append_images=rest, lossless=True)
    assert [frame.getpixel((0, 0))[0] for frame in frames(content)] == [0, 100, 200]


def test_an_animation_is_read_up_to_its_damage():
    first, *rest = (Image.new("RGB", (8, 8), (shade,) * 3) for shade in (0, 50, 100, 150, 200))
    content = bytearray(saved(first, "PNG", save_all=True, append_images=rest))
    content[content.rindex(b"fcTL") + 7] += 1  # the last frame's number
    assert [frame.getpixel((0, 0))[0] for frame in frames(bytes(content))] == [0, 100]


@pytest.mark.parametrize("side", [7100, 60_000])
def test_too_many_pixels_are_refused_by_the_header(tmp_path, side):
    content = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "vast.png").write_bytes(content)
    assert image_problem(tmp_path / "vast.png") == "it has more than 50,000,000 pixels"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF"])
def test_a_cut_file_is_found_out(tmp_path, drawn, kind):
    content, file = saved(drawn("good morning"), kind), tmp_path / "image"
    file.write_bytes(content)
    assert image_problem(file) is None
    file.write_bytes(content[: len(content) // 2])
    assert "damaged" in image_problem(file)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 999), st.binary(min_size=1, max_size=2)
)
def test_any_damage_gives_a_picture_or_our_error(kind, at, noise):
    content = saved(Image.radial_gradient("L").resize((16, 16)), kind)
    at %= len(content)
    try:
        assert {each.mode for each in frames(content[:at] + noise + content[at + len(noise) :])} == {"RGB"}
    except UnreadableImageError as error:
        assert str(error).startswith("it ")
