"""Which columns of a stream or file are EEG, what they are called, and how they become microvolts."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..file_settings import ChannelSettings
from .electrodes import eye_channels, normalise, scalp_xy
from .units import factors_to_microvolts, unit_scale

__all__ = ["ChannelLayout", "eye_channels", "kind_of", "layout_of", "normalise", "pick", "scalp_xy"]

MONTAGE_CURE = (
    "If the amplifier sends no names, or its own, set `montage` under [channels] in the settings: "
    "a preset such as gtec64, or a file with one name a line."
)
EEG, EYE, TRIGGER = "EEG", "an eye channel", "a trigger channel"

# Tried on a channel's label, then on its declared type: many sources declare every column as EEG.
_KINDS = {
    EYE: r".*eog.*|[hv]eo[a-z]?|[lr]oc",
    TRIGGER: r"(trg|trig|sti(m|\b|\d)|status|marker|event|digital|dio\b|di\d*$|ttl).*|.*trigger.*",
    "a counter or clock": r".*(count|time ?_?stamp).*|.*time|(time|sample|packet|package|seq|index|cnt).*",
    "a motion sensor": r"(acc|gyr|mag(n|_|[xyz]$)|quat|imu).*|[xyz](_dir)?",
    "a heart or muscle channel": r".*(ecg|ekg|emg).*",
    "the amplifier's own state": r".*(batt|valid|link ?_?q|quality|imped|signal ?_?strength|interpolated).*|cq_.*",
    "an auxiliary input": r"(exg|ex\d|aux|misc|bip|erg\d|pol |dc\d|gsr|eda|resp|temp(?!oral)|ppg|plet"
    r"|pulse ?ox|s[ap]o2|photo|photic|audio).*|.*[ _]aux.*",
}
_EEG_TYPES = {"", "eeg", "signal", "data", "unknown", "n/a", "ref"}
_NUMBERED = re.compile(r"(eeg|ch|chan|channel|col|column|electrode)?[ _:.#-]*\d*", re.IGNORECASE)


@dataclass(frozen=True)
class ChannelLayout:
    """The EEG channels of a source. Channels without a label are called Ch1, Ch2, ... after their column."""

    names: tuple[str, ...]
    columns: tuple[int, ...]
    left_out: Mapping[str, str]
    """Each other column's label, and why it is not used."""
    named: bool
    """False where the channels are only numbered."""
    scales: tuple[float | None, ...]
    """For every column of the source, the microvolts in its declared unit, or None."""
    eyes: Mapping[str, int] = field(default_factory=dict)
    """The label and column of each EOG channel."""
    reference: tuple[int, ...] = ()
    """The columns whose mean is subtracted."""

    def microvolts(self, raw: NDArray) -> NDArray[np.float32]:
        """Turn (n_columns, n_times) as sent into (n_channels, n_times). The result depends on nothing but `raw`."""
        samples = self.scaled(raw, self.columns)
        if self.reference and samples.size:
            # A dead electrode must neither spoil the reference nor come to look alive through it.
            reference = self.scaled(raw, self.reference)
            if (usable := _moving(reference)).any():
                samples[_moving(samples)] -= reference[usable].mean(axis=0, dtype=np.float64).astype(np.float32)
        return samples

    def scaled(self, raw: NDArray, columns: Sequence[int]) -> NDArray[np.float32]:
        """Return those rows of `raw` (n_columns, n_times) in microvolts, with the reference that they came with."""
        chosen = raw[list(columns)]
        factors = factors_to_microvolts(chosen, [self.scales[column] for column in columns])
        reusable = chosen.dtype == np.float32 and chosen.flags.c_contiguous
        out = chosen if reusable else np.empty(chosen.shape, np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.multiply(chosen, factors[:, None], out=out, casting="unsafe")


def kind_of(label: str, declared_type: str = "") -> str:
    """Return EEG, or in a few words what else a column holds."""
    declared = declared_type.strip().lower()
    for text in (normalise(label).lower(), declared):
        for kind, pattern in _KINDS.items():
            if re.fullmatch(pattern, text):
                return kind
    return EEG if declared in _EEG_TYPES else f"declared as {declared_type.strip()}"


def layout_of(
    labels: Sequence[str],
    types: Sequence[str],
    units: Sequence[str],
    settings: ChannelSettings,
    unusable: Mapping[int, str] | None = None,
) -> ChannelLayout:
    """Sort a source's columns. `unusable` gives a reason for each column that the source itself rules out."""
    labels = [label.strip() or f"Ch{column + 1}" for column, label in enumerate(labels)]
    kinds = [kind_of(label, declared) for label, declared in zip(labels, types, strict=True)]
    excluded = {normalise(name).lower() for name in settings.exclude}
    sent, labels = labels, _with_montage(labels, kinds, excluded, settings.montage)
    if EEG not in kinds:  # some writers declare every channel as "misc" or "ExG"
        kinds = [EEG if scalp_xy(label) else kind for label, kind in zip(labels, kinds, strict=True)]
    names = _unique([normalise(label) for label in labels])
    for column, label in enumerate(labels):
        if kinds[column] == EEG:
            kinds[column] = "not wired, says the montage" if label == "-" else kind_of(label)
        if {normalise(sent[column]).lower(), names[column].lower()} & excluded:
            kinds[column] = "excluded in the settings"
        elif kinds[column] in (EEG, EYE) and unusable and column in unusable:
            kinds[column] = unusable[column]
        if label == "-":
            names[column] = sent[column]
    reference = _reference(names, kinds, settings.reference)
    if settings.reference != ("average",):
        kinds = ["the reference" if column in reference else kind for column, kind in enumerate(kinds)]
    columns = tuple(column for column, kind in enumerate(kinds) if kind == EEG)
    left_out = {name: kind for name, kind in zip(names, kinds, strict=True) if kind != EEG}
    if not columns:
        found = _some([f"{name} is {why}" for name, why in left_out.items()])
        raise InputError(f"There is no EEG channel: {found or 'there are no channels'}. Choose a source with EEG.")
    return ChannelLayout(
        names=tuple(names[column] for column in columns),
        columns=columns,
        left_out=left_out,
        named=not all(_NUMBERED.fullmatch(names[column]) for column in columns),
        scales=tuple(unit_scale(unit) or unit_scale(settings.unit) for unit in units),
        eyes={names[column]: column for column, kind in enumerate(kinds) if kind == EYE},
        reference=reference,
    )


def pick(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Return where each wanted channel is among `names`, however either is spelt."""
    places = {normalise(name).lower(): index for index, name in enumerate(names)}
    if missing := [name for name in wanted if normalise(name).lower() not in places]:
        raise InputError(
            f"{len(missing)} of the {len(wanted)} channels needed are missing: {_some(missing)}. "
            f"The EEG has {_some(names)}. {MONTAGE_CURE}"
        )
    return [places[normalise(name).lower()] for name in wanted]


def _with_montage(labels: list[str], kinds: list[str], excluded: set[str], montage: Sequence[str]) -> list[str]:
    """Name the columns in order. A source that names its scalp positions itself is never relabelled."""
    eeg = [column for column, kind in enumerate(kinds) if kind == EEG]
    if not montage or 2 * sum(scalp_xy(labels[column]) is not None for column in eeg) > len(eeg):
        return labels
    kept = [column for column in eeg if normalise(labels[column]).lower() not in excluded]
    for columns in (range(len(labels)), eeg, kept):
        if len(columns) == len(montage):
            renamed = dict(zip(columns, montage, strict=True))
            return [renamed.get(column, label) for column, label in enumerate(labels)]
    raise InputError(
        f"The montage names {len(montage)} channels, but the source has {len(kept)} that may be EEG "
        f"({labels[kept[0]]} to {labels[kept[-1]]}). Give the montage one name for each, with - for an input that "
        "is not EEG, or list such inputs in `exclude` under [channels]."
        if kept
        else "The montage has nothing to name: the source has no EEG channel."
    )


def _reference(names: list[str], kinds: list[str], wanted: tuple[str, ...]) -> tuple[int, ...]:
    if wanted == ("average",):
        return tuple(column for column, kind in enumerate(kinds) if kind == EEG)
    present = {name.lower() for name in names}
    if all(scalp_xy(name) and normalise(name).lower() not in present for name in wanted):
        return ()  # the amplifier's own reference has no column
    try:
        return tuple(pick(names, wanted))
    except InputError as error:
        raise InputError(f"`reference` under [channels] cannot be applied. {error}") from None


def _unique(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name.lower()] += 1
        unique.append(name if seen[name.lower()] == 1 else f"{name}#{seen[name.lower()]}")
    return unique


def _moving(samples: NDArray) -> NDArray[np.bool_]:
    return np.fmax.reduce(samples, axis=1) > np.fmin.reduce(samples, axis=1)


def _some(items: Sequence[str], limit: int = 12) -> str:
    return ", ".join(items[:limit]) + (f" and {len(items) - limit} more" if len(items) > limit else "")
