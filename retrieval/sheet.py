"""A contact sheet: pictures in a grid, each with a caption."""

import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from ..base.errors import InputError

CELL, MARGIN, CAPTION = 192, 6, 16
LONGEST_CAPTION = 34


def write_sheet(path: Path, cells: Sequence[tuple[Image.Image, str]]) -> None:
    columns = math.ceil(math.sqrt(len(cells)))
    page = Image.new("RGB", (columns * CELL, math.ceil(len(cells) / columns) * (CELL + CAPTION)), "gainsboro")
    for place, (picture, caption) in enumerate(cells):
        left, top = place % columns * CELL, place // columns * (CELL + CAPTION)
        small = ImageOps.contain(picture, (CELL - 2 * MARGIN, CELL - 2 * MARGIN)).convert("RGBA")
        page.paste(small, (left + (CELL - small.width) // 2, top + (CELL - small.height) // 2), small)
        ImageDraw.Draw(page).text((left + CELL // 2, top + CELL), caption[:LONGEST_CAPTION], "black", anchor="ma")
    try:
        page.save(path)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path} ({error}). Name a .png or .jpg file in a folder that exists.") from None
