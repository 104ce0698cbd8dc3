"""Decode a picture in bounded memory. A file of a few kilobytes can claim a hundred million pixels."""

import io
import math
import threading
import warnings
from contextlib import nullcontext
from itertools import product

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, JpegImagePlugin, TiffImagePlugin

# Pillow hands some other formats, such as EPS, to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
KEPT_PIXELS = 2048**2
MOST_BYTES = 200_000_000
"""What any file may take to decode."""
GROWTH = 20
"""A file may also take this many times its own size, since a real photo's file grows with it."""
PIXEL_BYTES = {"JPEG": 8, "MPO": 8, "TIFF": 12, "WEBP": 16, "AVIF": 20, "HEIF": 12}
"""What decoding holds at most, where that is more than the picture's own four."""
ROW_BYTES, COLUMN_BYTES = 8, 24
"""For row pointers and line buffers, which count where a picture is one pixel across."""
TOO_LARGE = "too large"

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
_one_large_at_a_time = threading.Lock()
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `read_picture` applies its own limit


class UnusablePictureError(Exception):
    """The message is a few words that say why, the same for every file with that fault."""


def read_picture(data: bytes, kept_pixels: int = KEPT_PIXELS, most_bytes: float = MOST_BYTES) -> Image.Image:
    """Return a file's picture as RGB or RGBA, reduced to about `kept_pixels` if larger, with its EXIF orientation."""
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        needed = _bytes_needed(picture, data, kept_pixels)
        if needed > most_bytes + GROWTH * len(data):
            raise Image.DecompressionBombError
        with _one_large_at_a_time if needed > 8 * KEPT_PIXELS else nullcontext():
            picture.load()
            small = _reduced(picture, math.ceil(math.sqrt(picture.width * picture.height / kept_pixels)))
            small.getexif()[ExifTags.Base.Orientation] = picture.getexif().get(ExifTags.Base.Orientation, 1)
            picture.close()
        return small
    except Image.DecompressionBombError as error:
        raise UnusablePictureError(TOO_LARGE) from error
    except Exception as error:  # Pillow's decoders raise many types on damaged files
        raise UnusablePictureError("damaged, or not a picture") from error


def in_colour(picture: Image.Image) -> Image.Image:
    """Return a copy as RGBA if it has any transparency, and otherwise as RGB."""
    if picture.mode.startswith("I"):  # Pillow clips 16-bit grey to white rather than scaling it
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return picture.convert("RGBA" if picture.has_transparency_data else "RGB")


def _bytes_needed(picture: Image.Image, data: bytes, kept_pixels: int) -> int:
    """A large JPEG is also set to decode at a fraction of its size."""
    pixels = picture.width * picture.height
    if isinstance(picture, JpegImagePlugin.JpegImageFile):
        scale = math.ceil(math.sqrt(pixels / kept_pixels))
        picture.draft(None, (max(picture.width // scale, 1), max(picture.height // scale, 1)))
        # Unless its first scan holds the whole picture, the decoder keeps every coefficient, whatever the scale.
        JpegImagePlugin.JpegImageFile(header := io.BytesIO(data))  # reads up to the end of the first scan's header
        one_scan = data.startswith(b"\xff\xda", header.tell() - 8 - 2 * picture.layers)
        if one_scan and not picture.info.get("progressive"):
            return 4 * picture.width * picture.height
    if isinstance(picture, TiffImagePlugin.TiffImageFile):  # a tile may be larger than its picture
        tags = picture.tag_v2
        pixels = max(pixels, int(tags.get(TiffImagePlugin.TILEWIDTH, 0)) * int(tags.get(TiffImagePlugin.TILELENGTH, 0)))
    return pixels * PIXEL_BYTES.get(picture.format or "", 4) + ROW_BYTES * picture.height + COLUMN_BYTES * picture.width


def _reduced(picture: Image.Image, factor: int) -> Image.Image:
    """Work in tiles, so that no second copy is made at full size."""
    mode, step = in_colour(picture.crop((0, 0, 1, 1))).mode, factor * max(1024 // factor, 1)
    small = Image.new(mode, (math.ceil(picture.width / factor), math.ceil(picture.height / factor)))
    for left, top in product(range(0, picture.width, step), range(0, picture.height, step)):
        tile = picture.crop((left, top, min(left + step, picture.width), min(top + step, picture.height)))
        small.paste(in_colour(tile).reduce(factor), (left // factor, top // factor))
    return small
