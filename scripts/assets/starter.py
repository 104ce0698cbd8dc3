"""Rebuild the starter catalogue from retrieval/data/everyday.tsv, our drawings and Debian's fonts-noto-color-emoji."""

import json
import shutil
import tempfile
from pathlib import Path

import typer
from PIL import Image, ImageDraw, ImageFont

from ...retrieval import store
from ...retrieval.build.build import build
from ...retrieval.build.subjects import Selection
from ...retrieval.catalogue import STARTER, Catalogue
from ...retrieval.language import everyday
from ...retrieval.sheet import write_sheet
from .drawings import drawing

FONT = Path("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")
# The font holds bitmaps of this one size, each 136 by 128 pixels.
FONT_SIZE = 109
MARGIN = 4
# These show two things side by side, and the concept is the one on the left.
PAIRS = {"\N{FORK AND KNIFE}"}


def main(font: Path = FONT, sheet: Path | None = None) -> None:
    """Draw and embed the pictures. `--sheet` also writes them all, with their names, on one page."""
    noto = ImageFont.truetype(font, FONT_SIZE)
    with tempfile.TemporaryDirectory() as scratch:
        pictures, out = Path(scratch, "pictures"), Path(scratch, "starter")
        for entry in everyday.entries().values():
            if entry.emoji:
                (pictures / entry.wnid).mkdir(parents=True)
                drawn = entry.emoji == "drawn"
                picture = _centred(drawing(entry.words["en"][0], 128) if drawn else _glyph(entry.emoji, noto))
                picture.save(pictures / entry.wnid / ("drawn.webp" if drawn else "noto.webp"), lossless=True, method=6)
        report = build(pictures, out, selection=Selection(allow_sensitive=True))  # for the eye, the ear and the like
        if report.skipped.counts or report.notes:
            raise SystemExit(f"The table and the font disagree: {report}")
        pictures.rename(out / "pictures")
        manifest = json.loads((out / store.MANIFEST).read_bytes()) | {"root": "pictures"}
        (out / store.MANIFEST).write_bytes(json.dumps(manifest, indent=1).encode())
        shutil.rmtree(STARTER, ignore_errors=True)
        shutil.copytree(out, STARTER)
    if sheet:
        starter = Catalogue.open(STARTER)
        write_sheet(sheet, [(starter.picture(row), starter.name(concept)) for row, concept in enumerate(starter.ids)])


def _glyph(emoji: str, font: ImageFont.FreeTypeFont) -> Image.Image:
    """Drawing a glyph multiplies its colours by its alpha, which is undone."""
    glyph = Image.new("RGBA", (68 if emoji in PAIRS else 136, 128))
    ImageDraw.Draw(glyph).text((0, 0), emoji, font=font, embedded_color=True)
    return Image.frombytes("RGBa", glyph.size, glyph.tobytes()).convert("RGBA")


def _centred(picture: Image.Image) -> Image.Image:
    left, top, right, bottom = picture.getbbox() or (0, 0, 0, 0)
    side = max(right - left, bottom - top) + 2 * MARGIN
    left, top = (left + right - side) // 2, (top + bottom - side) // 2
    return picture.crop((left, top, left + side, top + side))


if __name__ == "__main__":
    typer.run(main)
