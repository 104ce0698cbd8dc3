"""Picture files as people really have them, and the square that the encoder sees."""

import numpy as np
from PIL import Image, ImageOps

from ..base.pictures import MOST_BYTES, UnusablePictureError, in_colour, read_picture

SHORT_SIDE = 256
CROP_SIDE = 224
SMALLEST_SIDE = 32
LONGEST_RATIO = 20
LONGEST_CUT_OUT = 2048


def decode(data: bytes, most_bytes: float = MOST_BYTES) -> Image.Image:
    """Return the upright picture in a file's content, of four megapixels at most: RGBA if a cut-out, else RGB."""
    picture = read_picture(data, most_bytes=most_bytes)
    ImageOps.exif_transpose(picture, in_place=True)
    if min(picture.size) < SMALLEST_SIDE or max(picture.size) > LONGEST_RATIO * min(picture.size):
        raise UnusablePictureError("too small or too narrow")
    return _cut_out_or_rgb(picture)


def crop(picture: Image.Image) -> np.ndarray:
    """Return the encoder's input, uint8 (224, 224, 3). A cut-out is laid whole on white, so none of it is lost."""
    picture = _cut_out_or_rgb(picture)
    if picture.mode == "RGBA":
        picture = _on_white(picture)
    size = [int(SHORT_SIDE * side / min(picture.size)) for side in picture.size]
    left, top = ((side - CROP_SIDE) // 2 for side in size)
    resized = picture.resize((size[0], size[1]), Image.Resampling.BICUBIC)
    return np.asarray(resized.crop((left, top, left + CROP_SIDE, top + CROP_SIDE)))


def _cut_out_or_rgb(picture: Image.Image) -> Image.Image:
    picture = in_colour(picture)
    opaque = picture.mode == "RGBA" and np.asarray(picture.getchannel("A")).min() >= 128
    return picture.convert("RGB") if opaque else picture


def _on_white(cut_out: Image.Image) -> Image.Image:
    cut_out = cut_out.crop(cut_out.getbbox())
    cut_out.thumbnail((LONGEST_CUT_OUT, LONGEST_CUT_OUT))  # the page is square, however narrow the picture
    side = max(cut_out.size) * SHORT_SIDE // CROP_SIDE
    page = Image.new("RGB", (side, side), "white")
    page.paste(cut_out, ((side - cut_out.width) // 2, (side - cut_out.height) // 2), cut_out)
    return page
