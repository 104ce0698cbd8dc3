"""Pictures as RGBA cut-outs, which is what every back end starts from."""

import numpy as np
from PIL import Image, ImageDraw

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


def cut_out(picture: Image.Image) -> Image.Image:
    """Return the object alone, with a clear margin. Run it in a `JobProcess`: a photo needs torch."""
    return _cropped(with_alpha(picture))


def with_alpha(picture: Image.Image) -> Image.Image:
    """Return the whole picture, clear wherever the object is not."""
    picture = shrunk(picture)
    if not is_cut_out(picture):
        from .built_in.segment import object_alpha

        picture.putalpha(object_alpha(picture.convert("RGB")) or _oval(picture.size))
    return picture


def rough_cut_out(picture: Image.Image) -> Image.Image:
    """Like `cut_out`, but at once and with no model: of a photo it keeps the oval in the middle."""
    picture = shrunk(picture, 80)
    if not is_cut_out(picture) or picture.getbbox() is None:
        picture.putalpha(_oval(picture.size))
    return _cropped(picture)


def _oval(size: tuple[int, int]) -> Image.Image:
    oval = Image.new("L", (256, 256))
    ImageDraw.Draw(oval).ellipse((26, 26, 230, 230), fill=255)
    return oval.resize(size, Image.Resampling.BILINEAR)


def _cropped(picture: Image.Image) -> Image.Image:
    alpha = np.asarray(picture.getchannel("A"), np.float32)
    if not alpha.any():
        raise InputError("The picture is wholly transparent, so it has no shape. Replace it in the catalogue.")
    alpha = np.rint(alpha * (255 / alpha.max())).astype(np.uint8)
    picture.putalpha(Image.fromarray(alpha))
    rows, columns = np.nonzero(alpha > 64)
    return picture.crop((int(columns.min()) - 2, int(rows.min()) - 2, int(columns.max()) + 3, int(rows.max()) + 3))
