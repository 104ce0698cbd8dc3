"""Picture files as people really have them, and the square that the encoder sees."""

import io

import numpy as np
from PIL import Image, ImageOps

SHORT_SIDE = 256
CROP_SIDE = 224
SMALLEST_SIDE = 32
LONGEST_RATIO = 20
# Pillow hands some other formats, such as EPS, to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")


class UnusablePictureError(Exception):
    """The message is a few words that say why, the same for every file with that fault."""


def decode(data: bytes) -> Image.Image:
    """Return the upright picture in a file's content: RGBA where it is a cut-out, else RGB."""
    try:
        picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=FORMATS))
        picture.load()
    except Image.DecompressionBombError as error:
        raise UnusablePictureError("too large") from error
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise UnusablePictureError("damaged, or not a picture") from error
    if min(picture.size) < SMALLEST_SIDE or max(picture.size) > LONGEST_RATIO * min(picture.size):
        raise UnusablePictureError("too small or too narrow")
    return _in_colour(picture)


def crop(picture: Image.Image) -> np.ndarray:
    """Return the encoder's input, uint8 (224, 224, 3). A cut-out is laid whole on white, so none of it is lost."""
    picture = _in_colour(picture)
    if picture.mode == "RGBA":
        picture = _on_white(picture)
    size = [int(SHORT_SIDE * side / min(picture.size)) for side in picture.size]
    left, top = ((side - CROP_SIDE) // 2 for side in size)
    resized = picture.resize((size[0], size[1]), Image.Resampling.BICUBIC)
    return np.asarray(resized.crop((left, top, left + CROP_SIDE, top + CROP_SIDE)))


def _in_colour(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # Pillow clips 16-bit grey to white rather than scaling it
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        if np.asarray(picture.getchannel("A")).min() < 128:
            return picture
    return picture.convert("RGB")


def _on_white(cut_out: Image.Image) -> Image.Image:
    cut_out = cut_out.crop(cut_out.getbbox())
    side = max(cut_out.size) * SHORT_SIDE // CROP_SIDE
    page = Image.new("RGB", (side, side), "white")
    page.paste(cut_out, ((side - cut_out.width) // 2, (side - cut_out.height) // 2), cut_out)
    return page
