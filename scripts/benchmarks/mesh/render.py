"""Contact sheets for the mesh benchmarks."""

from PIL import Image


def tiled(tiles: list[Image.Image], columns: int, size: int) -> Image.Image:
    """Return the tiles in rows, on a dark ground."""
    page = Image.new("RGB", (columns * size, -(-len(tiles) // columns) * size), (24, 27, 38))
    for place, tile in enumerate(tiles):
        tile = tile.convert("RGBA")
        tile.thumbnail((size, size), Image.Resampling.LANCZOS)
        row, column = divmod(place, columns)
        page.paste(tile, (column * size + (size - tile.width) // 2, row * size + (size - tile.height) // 2), tile)
    return page
