"""Which columns of a stream or file are EEG, what they are called, and how they become microvolts."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from ..description import StreamDescription
from ..file_settings import ChannelSettings
from .electrodes import normalise, scalp_xy
from .units import factors_to_microvolts, size_fault, unit_scale

MONTAGE_CURE = (
    "If the amplifier sends no names, or its own, set `montage` under [channels] in the settings: "
    "a preset such as gtec64, or a file with one name a line."
)
EEG, EYE, TRIGGER = "EEG", "an eye channel", "a trigger channel"
NOT_SCALP = "not a scalp position; if it is EEG, list it in `include` under [channels]"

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
# Stored sessions are sorted by the list above, so it must not change. This one is for `channels.rules = 2`.
_MORE_KINDS = {
    "a counter or clock": r"marker[ _]?(index|type)|sync",
    TRIGGER: r".*trig.*|din?[ _]?\d+",
    "a motion sensor": r"q[0-3]|mot\..*",
    "the amplifier's own state": r"(.*[ _.])?[ce]q([ _.].*)?",
}
_EEG_TYPES = {"", "eeg", "signal", "data", "unknown", "n/a", "ref"}
_NUMBERED = re.compile(r"(eeg|ch|chan|channel|col|column|electrode)?[ _:.#-]*\d*", re.IGNORECASE)
_CAP_NAME = re.compile(rf"{_NUMBERED.pattern}|[a-z]?\d+[a-z]{{0,2}}|BioSemi-.*", re.IGNORECASE)
_ELECTRODE = re.compile(r"(E|S|CB)\d+", re.IGNORECASE)
"""What EGI, Wearable Sensing and Neuroscan call the scalp electrodes that have no 10-05 name."""
_UNICORN = ("EEG",) * 8 + ("accelerometer",) * 3 + ("gyroscope",) * 3 + ("battery", "counter", "validation")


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
    unit_is_set: bool = False
    checks_size: bool = False

    def size_fault(self, samples_uv: NDArray, rate_hz: float) -> str | None:
        """Return a sentence about units if the samples (n_channels, n_times) have a size that EEG cannot have."""
        return size_fault(samples_uv, rate_hz) if self.checks_size else None

    def microvolts(self, raw: NDArray) -> NDArray[np.float32]:
        """Turn (n_columns, n_times) as sent into (n_channels, n_times). The result depends on nothing but `raw`."""
        return next(self.in_blocks(raw, max(raw.shape[1], 1)))

    def in_blocks(self, raw: NDArray, size: int) -> Iterator[NDArray[np.float32]]:
        """Yield just what `microvolts` gives for `raw` (n_columns, n_times), `size` samples at a time."""
        moving = _moving(raw) if self.reference and raw.size else np.zeros(len(raw), bool)
        # A dead electrode must neither spoil the reference nor come to look alive through it.
        alive, usable = moving[list(self.columns)], moving[list(self.reference)]
        for span in (slice(start, start + size) for start in range(0, max(raw.shape[1], 1), size)):
            samples = self.scaled(raw, self.columns, span)
            if usable.any():
                reference = self.scaled(raw, self.reference, span)[usable]
                samples[alive] -= reference.mean(axis=0, dtype=np.float64).astype(np.float32)
            yield samples

    def scaled(self, raw: NDArray, columns: Sequence[int], span: slice = slice(None)) -> NDArray[np.float32]:
        """Return those rows of `raw` (n_columns, n_times) in microvolts, with the reference that they came with."""
        chosen = raw[list(columns), span]
        scales = [self.scales[column] for column in columns]
        factors = np.array(scales) if self.unit_is_set else factors_to_microvolts(raw, scales, list(columns))
        reusable = chosen.dtype == np.float32 and chosen.flags.c_contiguous
        out = chosen if reusable else np.empty(chosen.shape, np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.multiply(chosen, factors[:, None], out=out, casting="unsafe")


def kind_of(label: str, declared_type: str = "", rules: int = 2) -> str:
    """Return EEG, or in a few words what else a column holds."""
    declared = declared_type.strip().lower()
    for text in (normalise(label).lower(), declared):
        for kind, pattern in (*(_MORE_KINDS.items() if rules > 1 else ()), *_KINDS.items()):
            if re.fullmatch(pattern, text):
                return kind
    return EEG if declared in _EEG_TYPES else f"declared as {declared_type.strip()}"


def unicorn_types(stream_type: str, rate_hz: float, labels: Sequence[str]) -> tuple[str, ...] | None:
    """Return the types of the columns if this is a Unicorn's combined stream, which describes none of them."""
    return _UNICORN if (stream_type, rate_hz, *labels) == ("Data", 250, *[""] * len(_UNICORN)) else None


def layout_for(stream: StreamDescription, settings: ChannelSettings) -> ChannelLayout:
    stream_type = ElementTree.fromstring(stream.sent_xml or "<info/>").findtext("type", "")
    types = unicorn_types(stream_type, stream.rate_hz, stream.labels) if settings.rules > 1 else None
    return layout_of(stream.labels, types or stream.types, stream.units, settings)


def layout_of(
    labels: Sequence[str],
    types: Sequence[str],
    units: Sequence[str],
    settings: ChannelSettings,
    unusable: Mapping[int, str] | None = None,
) -> ChannelLayout:
    """Sort a source's columns. `unusable` gives a reason for each column that the source itself rules out."""
    sent = labels = [label.strip() or f"Ch{column + 1}" for column, label in enumerate(labels)]
    kinds = [kind_of(label, declared, settings.rules) for label, declared in zip(labels, types, strict=True)]
    if settings.trigger:
        kinds = [TRIGGER if _key(label) == _key(settings.trigger) else k for label, k in zip(sent, kinds, strict=True)]
    if settings.rules > 1 and {"A3", "A4", "A5"} <= {*sent}:  # BioSemi's banks, whose C3 is not the 10-05 one
        labels = [f"BioSemi-{name}" if re.fullmatch(r"[A-H]\d+", name) and scalp_xy(name) else name for name in sent]
    excluded, included = {*map(_key, settings.exclude)}, {*map(_key, settings.include)}
    own, labels = labels, _with_montage(labels, kinds, excluded, settings.montage)
    if EEG not in kinds:  # some writers declare every channel as "misc" or "ExG"
        kinds = [EEG if scalp_xy(label) else kind for label, kind in zip(labels, kinds, strict=True)]
    if settings.rules > 1 and labels is own:
        kinds = _scalp_only(labels, kinds)
    names = _unique([normalise(label) for label in labels])
    for column, label in enumerate(labels):
        if kinds[column] == EEG:
            kinds[column] = "not wired, says the montage" if label == "-" else kind_of(label, rules=settings.rules)
        if {_key(sent[column]), names[column].lower()} & excluded:
            kinds[column] = "excluded in the settings"
        elif {_key(sent[column]), names[column].lower()} & included:
            kinds[column] = EEG
        elif kinds[column] in (EEG, EYE) and unusable and column in unusable:
            kinds[column] = unusable[column]
        if label == "-":
            names[column] = sent[column]
    reference = _reference([name.removeprefix("BioSemi-") for name in names], kinds, settings.reference)
    if settings.reference != ("average",):
        kinds = ["the reference" if column in reference else kind for column, kind in enumerate(kinds)]
    columns = tuple(column for column, kind in enumerate(kinds) if kind == EEG)
    left_out = {name: kind for name, kind in zip(names, kinds, strict=True) if kind != EEG}
    if not columns:
        found = _some([f"{name} is {why}" for name, why in left_out.items()])
        raise InputError(f"There is no EEG channel: {found or 'there are no channels'}. Choose a source with EEG.")
    unit_is_set = bool(settings.unit) and settings.rules > 1
    return ChannelLayout(
        names=tuple(names[column] for column in columns),
        columns=columns,
        left_out=left_out,
        named=not all(_NUMBERED.fullmatch(names[column]) for column in columns),
        scales=tuple((None if unit_is_set else unit_scale(unit)) or unit_scale(settings.unit) for unit in units),
        eyes={names[column]: column for column, kind in enumerate(kinds) if kind == EYE},
        reference=reference,
        unit_is_set=unit_is_set,
        checks_size=settings.rules > 1,
    )


def pick(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Return where each wanted channel is among `names`, however either is spelt."""
    places = {_key(name): index for index, name in enumerate(names)}
    if missing := [name for name in wanted if _key(name) not in places]:
        raise InputError(
            f"{len(missing)} of the {len(wanted)} channels needed are missing: {_some(missing)}. "
            f"The EEG has {_some(names)}. {MONTAGE_CURE}"
        )
    return [places[_key(name)] for name in wanted]


def _scalp_only(labels: Sequence[str], kinds: list[str]) -> list[str]:
    """Where a source names scalp positions, those are the EEG, unless they are a few in a cap that is numbered."""
    eeg = [column for column, kind in enumerate(kinds) if kind == EEG]
    placed = {c for c in eeg if scalp_xy(labels[c]) or all(map(scalp_xy, labels[c].split("-")))}
    numbered = {c for c in eeg if c not in placed and _CAP_NAME.fullmatch(labels[c])}
    kept = placed | {c for c in eeg if _ELECTRODE.fullmatch(labels[c])}
    kept |= numbered if len(numbered) > len(placed) else set()
    return [NOT_SCALP if placed and kind == EEG and column not in kept else kind for column, kind in enumerate(kinds)]


def _key(name: str) -> str:
    return normalise(name).lower()


def _with_montage(labels: list[str], kinds: list[str], excluded: set[str], montage: Sequence[str]) -> list[str]:
    """Name the columns in order. A source that names its scalp positions itself is never relabelled."""
    eeg = [column for column, kind in enumerate(kinds) if kind == EEG]
    if not montage or 2 * sum(scalp_xy(labels[column]) is not None for column in eeg) > len(eeg):
        return labels
    kept = [column for column in eeg if _key(labels[column].removeprefix("BioSemi-")) not in excluded]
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
    if all(scalp_xy(name) and _key(name) not in present for name in wanted):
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
