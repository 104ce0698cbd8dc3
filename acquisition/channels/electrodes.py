"""The names of the 10-05 system, and where each lies on the scalp."""

import math
import re
from collections.abc import Sequence

# From nasion to inion in steps of 5%. A row's second name is the one used over the temples.
_ROWS = "N NFp Fp AFp AF AFF F FFC/FFT FC/FT FCC/FTT C/T CCP/TTP CP/TP CPP/TPP P PPO PO POO O OI I"
_ROW = {name.lower(): (name, index) for index, row in enumerate(_ROWS.split()) for name in row.split("/")}
_EARS = {"A1": (-1.0, 0.0), "A2": (1.0, 0.0), "M1": (-0.92, -0.38), "M2": (0.92, -0.38)}
_OLD_NAMES = {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
_POSITION = re.compile(r"([a-z]+?)(z|(10|[1-9])(h?))")
_DECORATED = re.compile(
    r"(?:(?:eeg|pol)[ _:-]*)?(?P<core>[a-z0-9]+)\.*(?: *[-_: ] *(?:ref|avg?|car|le|re|cle|ler|[am][12]|a1a2|m1m2))?"
)


def normalise(name: str) -> str:
    """Return the 10-05 spelling of a label such as `FP1`, `Fc5.`, `EEG Oz-Ref` or `T5`. Others are only stripped."""
    name = name.replace("\0", "").strip()
    if decorated := _DECORATED.fullmatch(name.lower()):
        core = decorated["core"]
        if core.upper() in _EARS or core.upper() in _OLD_NAMES:
            return _OLD_NAMES.get(core.upper(), core.upper())
        if (position := _POSITION.fullmatch(core)) and position[1] in _ROW:
            return _ROW[position[1]][0] + position[2]
    return name


def scalp_xy(name: str) -> tuple[float, float] | None:
    """Return an electrode's place for a drawing: in the unit disc, nose up, left ear at (-1, 0). None if unknown."""
    name = normalise(name)
    position = _POSITION.fullmatch(name.lower())
    if position is None or position[1] not in _ROW:
        return _EARS.get(name)
    row, number = _ROW[position[1]][1], int(position[3] or 0)
    side = -1 if number % 2 else 1
    column = math.ceil(number / 2) - (0.5 if position[4] else 0)
    midline = 1 - row / 10
    if row <= 2 or row >= 18:  # these rows run around the head, not across it
        turn = math.radians(18 * column)
        return side * abs(midline) * math.sin(turn), midline * math.cos(turn)
    turn = math.radians(9 * row)
    radius, across = max(column, 4) / 5, min(column, 4) / 4
    return side * across * radius * math.sin(turn), midline + across * (radius * math.cos(turn) - midline)


def eye_channels(names: Sequence[str]) -> tuple[str, ...]:
    """Return those of `names` that lie on the forehead or the temples, where blinks and glances are largest."""
    places = {name: scalp_xy(name) for name in names}
    return tuple(name for name, xy in places.items() if xy and xy[1] > 0.45 and math.hypot(*xy) > 0.75)
