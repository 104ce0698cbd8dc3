import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from dreamwalking.retrieval.pictures import UnusablePictureError, crop, decode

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
