import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from dreamwalking.base import pictures
from dreamwalking.base.errors import InputError
from dreamwalking.base.pictures import UnusablePictureError
from dreamwalking.retrieval.catalogue import STARTER, Catalogue
from dreamwalking.retrieval.pictures import crop, decode

RAMP = np.add.outer(np.arange(60), np.arange(90)).astype(np.uint8)
COLOUR = Image.fromarray(np.dstack([RAMP, 200 - RAMP, RAMP // 2]))


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def rotated():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(COLOUR.rotate(90, expand=True), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (saved(COLOUR.convert("CMYK"), "JPEG"), COLOUR),
        (rotated(), COLOUR),
        (saved(COLOUR.convert("RGBA"), "PNG"), COLOUR),
        (saved(COLOUR.quantize(), "GIF"), COLOUR),
        (saved(Image.fromarray(RAMP), "JPEG"), Image.fromarray(RAMP)),
        (saved(Image.fromarray(RAMP.astype(np.uint16) * 257), "PNG"), Image.fromarray(RAMP)),
        (saved(Image.fromarray(RAMP.astype(np.uint16) * 257), "TIFF"), Image.fromarray(RAMP)),
    ],
    ids=["cmyk", "exif", "opaque-alpha", "palette", "grey", "16-bit-png", "16-bit-tiff"],
)
def test_odd_files_read_as_the_picture_that_a_viewer_shows(data, expected):
    picture = decode(data)
    assert picture.mode == "RGB"
    np.testing.assert_allclose(np.asarray(picture, int), np.asarray(expected.convert("RGB"), int), atol=6)


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\0\5\26\7Mac OS X",
        saved(COLOUR, "JPEG")[:-200],
        saved(COLOUR.resize((8, 8)), "PNG"),
        saved(COLOUR, "EPS"),
    ],
    ids=["empty", "resource-fork", "cut-short", "tiny", "postscript"],
)
def test_a_file_that_is_no_usable_picture_is_refused(data):
    with pytest.raises(UnusablePictureError):
        decode(data)


def test_the_encoder_sees_the_whole_of_a_long_cut_out_on_white():
    cut_out = Image.new("RGBA", (400, 100))
    cut_out.paste("red", (0, 40, 40, 60))
    cut_out.paste("blue", (360, 40, 400, 60))
    pixels = crop(decode(saved(cut_out, "PNG")))
    assert [list(pixels[112, x]) for x in (8, 112, 215)] == [[255, 0, 0], [255, 255, 255], [0, 0, 255]]


def claiming(side, kind, **options):
    """A small file whose header gives another size. Decoding it would find it damaged."""
    data = bytearray(saved(COLOUR, kind, **options))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        return bytes(data)
    order = ">HH" if kind == "JPEG" else "<HH"
    size = COLOUR.size[::-1] if kind == "JPEG" else COLOUR.size
    return bytes(data).replace(struct.pack(order, *size), struct.pack(order, side, side))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    "data",
    [claiming(13000, "PNG"), claiming(9000, "JPEG", progressive=True), claiming(9000, "GIF")],
    ids=["png", "jpeg", "gif"],
)
def test_a_small_file_that_would_fill_the_memory_is_refused_undecoded(data):
    with pytest.raises(UnusablePictureError, match="too large"):
        decode(data)


@pytest.mark.parametrize("kind", ["JPEG", "MPO"])
def test_an_ordinary_jpeg_is_decoded_at_a_fraction_of_its_size(kind):
    more = {"save_all": True, "append_images": [COLOUR]} if kind == "MPO" else {}
    data = saved(Image.new("RGB", (2000, 1600), "red"), kind, **more)
    assert pictures.read_picture(data, kept_pixels=50_000, most_bytes=0).size == (250, 200)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_a_large_picture_is_reduced_whole_and_upright(kind):
    large, exif = COLOUR.resize((2700, 1800)), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = decode(saved(large.rotate(90, expand=True), kind, exif=exif, compress_level=1))
    np.testing.assert_array_equal(picture, large.reduce(2))


def test_a_stored_photo_stays_readable_where_a_borrowed_one_is_refused(monkeypatch):
    starter, data = Catalogue.open(STARTER), saved(Image.new("1", (7200, 7200)), "PNG")
    monkeypatch.setattr(starter, "content", lambda photo: data)
    monkeypatch.setattr(starter, "key", str)
    assert starter.picture(0).size == (1800, 1800)
    with pytest.raises(InputError, match="too large"):
        starter.picture(starter.photo_count)


def test_a_phones_heic_photo_is_read(shared):
    data = (shared / "data/misread/heic-photos/dog/IMG_0.HEIC").read_bytes()
    picture = pictures.read_picture(data)
    assert picture.mode == "RGB" and np.asarray(picture).std() > 10
    with pytest.raises(UnusablePictureError):
        pictures.read_picture(data[:900])
