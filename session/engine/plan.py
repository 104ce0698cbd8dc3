"""What a session sets out to do. It is fixed before the first sample, and stored in the manifest."""

import random
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import Literal

from ...configs.session_settings import CalibrationSettings
from ...configs.settings import Settings
from .record import Record

TrialKind = Literal["practice", "calibration", "see", "cued", "free"]
Kind = TrialKind | Literal["instruction", "rest-open", "rest-closed", "preview", "break", "fitting"]
REAL_TRIALS_FIRST = 4
"""A sham shows an earlier trial's cloud, so there must be some."""


class Anchor(Record):
    concept: str
    name: str
    pictures: tuple[str, ...] = ()


class Choice(Record):
    """The candidates as the scene shows them."""

    count: int
    chance: float
    names: tuple[str, ...]
    favoured: tuple[str, ...] = ()


class Prior(Record):
    """What the participant is told to imagine."""

    candidates: tuple[str, ...] = ()
    favoured: tuple[str, ...] = ()
    """Those of the candidates to keep to, mostly."""
    choice: Choice | None = None


class Task(Record):
    """One item on the agenda."""

    kind: Kind
    text: str | None = None
    """For an instruction, which one."""
    anchor: Anchor | None = None
    """For a viewing trial, it has only the picture to show."""
    block: int | None = None
    duration_s: float | None = None
    """Of a rest, a preview or a cue."""
    gap_s: float | None = None
    sham: bool = False

    @property
    def counts(self) -> bool:
        return self.kind in ("calibration", "see", "cued", "free")


class Plan(Prior):
    mode: Literal["calibration", "live"]
    agenda: tuple[Task, ...]
    """If it holds trials, the session ends with it. Otherwise free trials follow for as long as they are wanted."""
    demo_options: tuple[Anchor, ...] = ()
    extends: int | None = None
    """The number of the participant's calibration that this one adds to."""
    departures: tuple[str, ...] = ()
    """How the settings differ from those of the study file, as it was."""

    @property
    def trials(self) -> int:
        return sum(task.counts for task in self.agenda)

    @property
    def blind(self) -> bool:
        return any(task.sham for task in self.agenda)


def realignment_agenda(settings: CalibrationSettings) -> tuple[Task, ...]:
    """Return a minute of rest, from which a returning participant's model is aligned to the new day."""
    return (*_rest("rest-open", settings.rest_open_s), Task(kind="fitting"), Task(kind="instruction", text="eyes"))


def calibration_agenda(anchors: Sequence[Anchor], settings: CalibrationSettings, seed: int | str) -> tuple[Task, ...]:
    """Return rest, previews, practice, and then shuffled blocks that each hold every anchor."""
    # With a generator of their own, viewing blocks leave the imagery trials as they would be without them.
    rng, viewing_rng = random.Random(seed), random.Random(f"{seed} see")

    agenda = [*_rest("rest-open", settings.rest_open_s), *_rest("rest-closed", settings.rest_closed_s)]
    agenda.append(Task(kind="instruction", text="before-preview"))
    agenda += [Task(kind="preview", anchor=anchor, duration_s=settings.preview_s) for anchor in anchors]
    agenda += [Task(kind="instruction", text="trials"), Task(kind="instruction", text="eyes")]
    agenda += [Task(kind="instruction", text="practice")] * bool(settings.practice_trials)
    agenda += [_cued("practice", rng.choice(anchors), None, settings, rng) for _ in range(settings.practice_trials)]
    agenda.append(Task(kind="instruction", text="begin"))
    was_viewing = False
    for place, block in enumerate(_block_order(settings.blocks, settings.viewing_blocks)):
        if place and place % settings.blocks_between_breaks == 0:
            agenda.append(Task(kind="break"))
        if (viewing := block >= settings.blocks) != was_viewing:
            agenda.append(Task(kind="instruction", text="now-see" if viewing else "now-imagine"))
        was_viewing = viewing
        if viewing:
            agenda += [_seen(each, block, settings, viewing_rng) for each in viewing_rng.sample(anchors, len(anchors))]
        else:
            agenda += [_cued("calibration", each, block, settings, rng) for each in rng.sample(anchors, len(anchors))]
    return (*agenda, Task(kind="fitting"))


def study_agenda(targets: Sequence[Anchor], settings: Settings, seed: int | str) -> tuple[Task, ...]:
    """Return cued and free trials, shuffled together. Cued ones go through the targets in shuffled rounds."""
    study, rng = settings.study, random.Random(seed)
    cued = round(study.trials * study.cued_share)
    is_cued = rng.sample([True] * cued + [False] * (study.trials - cued), study.trials)
    cues = (target for _ in count() for target in rng.sample(targets, len(targets)))
    shams: set[int] = set()
    for condition in (True, False):
        eligible = [number for number in range(REAL_TRIALS_FIRST, study.trials) if is_cued[number] == condition]
        shams.update(rng.sample(eligible, min(round(is_cued.count(condition) * study.sham_share), len(eligible))))
    agenda = [Task(kind="instruction", text="study")]
    for number in range(study.trials):
        block, place = divmod(number, study.trials_between_breaks)
        if block and not place:
            agenda.append(Task(kind="break"))
        task = _cued("cued", next(cues), block, settings.calibration, rng) if is_cued[number] else Task(kind="free")
        agenda.append(task.model_copy(update={"block": block, "sham": number in shams}))
    return tuple(agenda)


def _cued(kind: Kind, anchor: Anchor, block: int | None, settings: CalibrationSettings, rng: random.Random) -> Task:
    return Task(kind=kind, anchor=anchor, block=block, duration_s=settings.cue_s, gap_s=rng.uniform(*settings.gap_s))


def _seen(anchor: Anchor, block: int, settings: CalibrationSettings, rng: random.Random) -> Task:
    picture = anchor.pictures[(block - settings.blocks) % len(anchor.pictures)]
    shown = anchor.model_copy(update={"pictures": (picture,)})
    return Task(kind="see", anchor=shown, block=block, gap_s=rng.uniform(*settings.gap_s))


def _block_order(imagery: int, viewing: int) -> list[int]:
    """Spread both kinds of block over the whole session. Viewing blocks are numbered after the imagery ones.

    Where two fall due together they take turns to go first, or one kind would be later on average.
    """
    due = [(Fraction(2 * number + 1, imagery), 0, number) for number in range(imagery)]
    due += [(Fraction(2 * number + 1, viewing), (-1) ** number, imagery + number) for number in range(viewing)]
    return [block for _, _, block in sorted(due)]


def _rest(kind: Literal["rest-open", "rest-closed"], duration_s: float) -> tuple[Task, Task]:
    return Task(kind="instruction", text=f"before-{kind}"), Task(kind=kind, duration_s=duration_s)
