"""Pictures as RGBA cut-outs, which is what every back end starts from."""

import io

import numpy as np
from PIL import Image

from ..base.errors import InputError

LONGEST_SIDE = 518  # what Hunyuan3D's encoder reads; the built-in back end needs less


def shrunk(picture: Image.Image, side: int = LONGEST_SIDE) -> Image.Image:
    """Return a copy of the picture as RGB or RGBA, no larger than `side`."""
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    zoom = min(1, side / max(picture.size))
    size = max(1, round(picture.width * zoom)), max(1, round(picture.height * zoom))
    return (picture if picture.mode == mode else picture.convert(mode)).resize(
        size, Image.Resampling.BILINEAR, reducing_gap=1.5
    )


def is_cut_out(picture: Image.Image) -> bool:
    """Say whether an RGB or RGBA picture has a clear background. Photos saved as PNG are often RGBA, yet opaque."""
    return picture.mode == "RGBA" and bool((np.asarray(picture.getchannel("A")) < 128).mean() > 0.005)


def as_png(cutout: Image.Image) -> bytes:
    """Return the cut-out as a file. It is white where it is clear, for programs that drop the alpha channel."""
    alpha = cutout.getchannel("A")
    flat = Image.new("RGB", cutout.size, "white")
    flat.paste(cutout, mask=alpha.point(lambda value: 255 * bool(value)))
    flat.putalpha(alpha)
    file = io.BytesIO()
    flat.save(file, "PNG", compress_level=3)
    return file.getvalue()


def cut_out(picture: Image.Image) -> Image.Image:
    """Return the object in an RGBA picture, no larger than `LONGEST_SIDE`, with a narrow clear margin."""
    picture = shrunk(picture)
    alpha = np.asarray(picture.getchannel("A"), np.float32)
    if not alpha.any():
        raise InputError("The picture is wholly transparent, so it has no shape. Replace it in the catalogue.")
    alpha = np.rint(alpha * (255 / alpha.max())).astype(np.uint8)
    picture.putalpha(Image.fromarray(alpha))
    rows, columns = np.nonzero(alpha > 64)
    return picture.crop((int(columns.min()) - 2, int(rows.min()) - 2, int(columns.max()) + 3, int(rows.max()) + 3))
