"""Pictures of the everyday things that have no emoji. Each is a list of shapes on a square of 100, back to front."""

from collections.abc import Callable

from PIL import Image, ImageColor, ImageDraw

SIDE = 1000
WOOD, DARK_WOOD, WHITE, STEEL, GLASS = "#c98a4b", "#8f5a2e", "#e4e9ec", "#9aa7ae", "#37474f"
RED, BLUE, PALE_BLUE = "#e2503c", "#3d8bd4", "#b9d9f2"
Shape = Callable[[ImageDraw.ImageDraw], None]


def _scaled(*numbers: float) -> list[float]:
    return [number * SIDE / 100 for number in numbers]


def _lit(colour: str, gain: float) -> tuple[int, ...]:
    return tuple(min(round(gain * part), 255) for part in ImageColor.getrgb(colour))


def plate(left: float, top: float, right: float, bottom: float, colour: str, radius: float = 1) -> Shape:
    return lambda pen: pen.rounded_rectangle(_scaled(left, top, right, bottom), *_scaled(radius), fill=colour)


def disc(left: float, top: float, right: float, bottom: float, colour: str, rim: float = 0) -> Shape:
    """With a `rim`, it is a ring of that width."""
    fill, width = None if rim else colour, round(rim * SIDE / 100)
    return lambda pen: pen.ellipse(_scaled(left, top, right, bottom), fill, colour, width)


def polygon(colour: str, *corners: float) -> Shape:
    return lambda pen: pen.polygon(_scaled(*corners), fill=colour)


def block(left: float, top: float, right: float, bottom: float, colour: str, depth: float) -> Shape:
    """A box with this front, seen from above and to the right."""

    def draw(pen: ImageDraw.ImageDraw) -> None:
        x, y = depth, 0.6 * depth
        pen.polygon(_scaled(left, top, left + x, top - y, right + x, top - y, right, top), fill=_lit(colour, 1.1))
        pen.polygon(_scaled(right, top, right + x, top - y, right + x, bottom - y, right, bottom), _lit(colour, 0.78))
        pen.rectangle(_scaled(left, top, right, bottom), fill=colour)

    return draw


def legs(colour: str, width: float, length: float, *tops: tuple[float, float]) -> list[Shape]:
    return [block(x, y, x + width, y + length, colour, width / 2) for x, y in tops]


DRAWINGS: dict[str, list[Shape]] = {
    "table": [
        *legs(DARK_WOOD, 5, 40, (27, 28), (85, 28)),
        *legs(WOOD, 5, 42, (7, 42), (64, 42)),
        block(7, 42, 69, 49, DARK_WOOD, 22),
        block(2, 38, 72, 43, WOOD, 26),
    ],
    "desk": [
        *legs(DARK_WOOD, 5, 40, (21, 29), (6, 40)),
        block(52, 40, 78, 80, WOOD, 16),
        *(plate(54, y, 76, y + 11, DARK_WOOD) for y in (43, 55.5, 68)),
        *(plate(61, y, 69, y + 2, WHITE) for y in (47, 59.5, 72)),
        block(2, 36, 80, 41, WOOD, 18),
    ],
    "stool": [
        polygon(DARK_WOOD, 47, 25, 54, 25, 53, 82, 48, 82),
        plate(28, 64, 72, 68, DARK_WOOD),
        polygon(WOOD, 33, 25, 41, 25, 26, 94, 19, 94),
        polygon(WOOD, 59, 25, 67, 25, 81, 94, 74, 94),
        disc(22, 13, 78, 35, DARK_WOOD),
        disc(22, 7, 78, 29, WOOD),
    ],
    "bench": [
        *legs(GLASS, 4, 52, (22, 20), (86, 20)),
        *(block(16, y, 96, y + 7, WOOD, 2) for y in (21, 31, 41)),
        *legs(GLASS, 4, 20, (8, 62), (72, 62)),
        *(block(x, y, x + 80, y + 3, WOOD, 5) for x, y in ((14, 53), (8, 57), (2, 61))),
    ],
    "wardrobe": [
        *legs(DARK_WOOD, 6, 8, (22, 88), (62, 88)),
        block(20, 14, 70, 90, DARK_WOOD, 11),
        block(18, 10, 72, 15, WOOD, 12),
        *(plate(x, 18, x + 21, 72, WOOD) for x in (23, 46)),
        plate(23, 75, 67, 87, WOOD),
        *(disc(x, y, x + 3, y + 3, GLASS) for x, y in ((39, 45), (48, 45), (43.5, 79.5))),
    ],
    "fridge": [
        block(24, 12, 64, 96, STEEL, 13),
        plate(24, 12, 64, 40, WHITE, 2),
        plate(24, 41.5, 64, 93, WHITE, 2),
        plate(28, 24, 31, 36, GLASS),
        plate(28, 46, 31, 66, GLASS),
    ],
    "oven": [
        block(12, 24, 72, 90, WHITE, 18),
        *(disc(x, y, x + 17, y + 4, GLASS) for x, y in ((21, 19), (48, 19), (30, 14), (57, 14))),
        *(disc(x, 28, x + 6, 34, GLASS) for x in (19, 32, 46, 59)),
        plate(16, 39, 68, 84, STEEL, 2),
        plate(21, 43, 63, 46, WHITE),
        plate(21, 51, 63, 78, GLASS, 2),
        *(plate(24, y, 60, y + 1, RED, 0) for y in (60, 70)),
    ],
    "microwave": [
        block(3, 34, 81, 78, WHITE, 16),
        plate(8, 39, 58, 73, GLASS, 3),
        disc(19, 63, 47, 69, STEEL),
        plate(60, 41, 62, 71, STEEL),
        plate(66, 39, 78, 46, GLASS),
        *(disc(68, y, 76, y + 8, STEEL) for y in (51, 63)),
    ],
    "washing machine": [
        block(12, 18, 74, 92, WHITE, 15),
        plate(16, 22, 34, 29, STEEL),
        disc(42, 21, 51, 30, GLASS),
        plate(56, 23, 70, 28, GLASS),
        plate(12, 33, 74, 34, STEEL, 0),
        disc(20, 39, 66, 85, STEEL),
        disc(25, 44, 61, 80, GLASS),
        disc(29, 48, 57, 76, BLUE),
    ],
    "toaster": [
        plate(26, 18, 68, 50, DARK_WOOD, 9),
        plate(29, 21, 65, 50, "#f0cf8e", 7),
        plate(82, 48, 95, 54, GLASS, 2),
        plate(8, 36, 86, 84, STEEL, 13),
        plate(15, 42, 79, 48, WHITE, 3),
        plate(8, 75, 86, 85, GLASS, 2),
        disc(41, 56, 53, 68, RED),
    ],
    "mug": [
        disc(56, 30, 94, 72, RED, rim=8),
        disc(10, 72, 70, 90, RED),
        plate(10, 22, 70, 81, RED, 0),
        disc(10, 13, 70, 31, WHITE),
        disc(14, 16.5, 66, 29, DARK_WOOD),
        plate(16, 38, 20, 74, "#f08a7a", 2),
    ],
    "pillow": [
        polygon(PALE_BLUE, 3, 21, 26, 26, 74, 26, 97, 21, 92, 40, 92, 60, 97, 79, 74, 74, 26, 74, 3, 79, 8, 60, 8, 40),
        disc(6, 22, 94, 78, PALE_BLUE),
        disc(15, 29, 85, 66, "#d9ecfa"),
    ],
}


def drawing(name: str, side: int) -> Image.Image:
    picture = Image.new("RGBA", (SIDE, SIDE))
    for shape in DRAWINGS[name]:
        shape(ImageDraw.Draw(picture))
    return picture.resize((side, side), Image.Resampling.BOX)
