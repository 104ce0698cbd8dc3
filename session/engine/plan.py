"""What a session sets out to do. It is fixed before the first sample, and stored in the manifest."""

import random
from collections.abc import Sequence
from typing import Literal

from ...configs.session_settings import CalibrationSettings
from ...protocol.state import Candidates, Option
from .record import Record

Kind = Literal["instruction", "rest-open", "rest-closed", "preview", "practice", "calibration", "break", "fitting"]


class Anchor(Record):
    concept: str
    name: str
    pictures: tuple[str, ...]


class Task(Record):
    """One item on the agenda."""

    kind: Kind
    text: str | None = None
    """For an instruction, which one."""
    anchor: Anchor | None = None
    block: int | None = None
    duration_s: float | None = None
    """Of a rest, a preview or a cue."""
    gap_s: float | None = None


class Plan(Record):
    mode: Literal["calibration", "live"]
    agenda: tuple[Task, ...]
    """When it is done, a calibration ends and a live session goes on to free trials."""
    candidates: tuple[str, ...] = ()
    choice: Candidates | None = None
    """The candidates as the scene shows them."""
    demo_options: tuple[Option, ...] = ()
    extends: int | None = None
    """The number of the participant's calibration that this one adds to."""


def realignment_agenda(settings: CalibrationSettings) -> tuple[Task, ...]:
    """Return a minute of rest, from which a returning participant's model is aligned to the new day."""
    return (*_rest("rest-open", settings.rest_open_s), Task(kind="fitting"), Task(kind="instruction", text="eyes"))


def calibration_agenda(anchors: Sequence[Anchor], settings: CalibrationSettings, seed: int) -> tuple[Task, ...]:
    """Return rest, previews, practice, and then shuffled blocks that each hold every anchor."""
    rng = random.Random(seed)

    def trial(kind: Kind, anchor: Anchor, block: int | None) -> Task:
        gap_s = rng.uniform(*settings.gap_s)
        return Task(kind=kind, anchor=anchor, block=block, duration_s=settings.cue_s, gap_s=gap_s)

    agenda = [*_rest("rest-open", settings.rest_open_s), *_rest("rest-closed", settings.rest_closed_s)]
    agenda.append(Task(kind="instruction", text="preview"))
    agenda += [Task(kind="preview", anchor=anchor, duration_s=settings.preview_s) for anchor in anchors]
    agenda += [Task(kind="instruction", text="trials"), Task(kind="instruction", text="eyes")]
    agenda += [trial("practice", rng.choice(anchors), None) for _ in range(settings.practice_trials)]
    agenda.append(Task(kind="instruction", text="begin"))
    for block in range(settings.blocks):
        if block and block % settings.blocks_between_breaks == 0:
            agenda.append(Task(kind="break"))
        agenda += [trial("calibration", anchor, block) for anchor in rng.sample(anchors, len(anchors))]
    return (*agenda, Task(kind="fitting"))


def _rest(kind: Literal["rest-open", "rest-closed"], duration_s: float) -> tuple[Task, Task]:
    return Task(kind="instruction", text=f"before-{kind}"), Task(kind=kind, duration_s=duration_s)
