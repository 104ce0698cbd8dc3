"""Decide what a new session will do, or find the one to take up again."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from ..acquisition.channels.layout import layout_for
from ..acquisition.description import StreamDescription
from ..base.errors import InputError
from ..configs.load import load_settings
from ..configs.settings import Settings
from ..decoder.anchors import choose_anchors
from ..decoder.model import Model
from ..retrieval.catalogue import Catalogue
from ..retrieval.words import Vocabulary
from .decide import Screen
from .engine.events import Fitted
from .engine.plan import Anchor, Plan, Prior, calibration_agenda, realignment_agenda, study_agenda
from .live.guessing.guess_builder import GuessBuilder
from .store.calibration import Calibration
from .store.days import is_today
from .store.documents import CatalogueReference
from .store.participant import Participant
from .store.session import Session, SessionManifest
from .training.fitting import space_of

PREVIEW_PICTURES = 3
CONNECTIONS = ("amplifier", "server")


def _anchors(catalogue: Catalogue, settings: Settings) -> tuple[str, ...]:
    wanted = settings.calibration.anchors
    if isinstance(wanted, int):
        wanted = min(wanted, len(catalogue.ids)) if catalogue.listed else wanted
        return choose_anchors(space_of(catalogue), wanted, catalogue.easy, settings.decoder.seed)
    vocabulary = Vocabulary(catalogue, settings.speech.language)
    anchors = tuple(vocabulary.require(word) for word in wanted)
    if len(set(anchors)) < max(len(anchors), 2):
        raise InputError(f"The anchors {', '.join(wanted)} must be two or more concepts, each named once.")
    return anchors


def calibration_plan(
    participant: Participant, catalogue: Catalogue, settings: Settings, earlier: Calibration | None = None
) -> Plan:
    """With an earlier calibration, plan more trials of its anchors."""
    _check_window(settings)
    concepts = earlier.examples().targets.ids if earlier else _anchors(catalogue, settings)
    guesses = GuessBuilder(catalogue, settings)
    anchors = [_anchor(catalogue, settings, each, guesses.pictures_of(each, PREVIEW_PICTURES)) for each in concepts]
    if settings.calibration.viewing_blocks and (bare := [anchor.name for anchor in anchors if not anchor.pictures]):
        raise InputError(
            f"Every picture of {', '.join(bare)} is blocked, so there is none to view. "
            "Choose other anchors, or set `calibration.viewing_blocks` to 0."
        )
    agenda = calibration_agenda(anchors, settings.calibration, _seed(participant, settings))
    return Plan(mode="calibration", agenda=agenda, extends=earlier.number if earlier else None)


def live_plan(
    participant: Participant,
    catalogue: Catalogue,
    settings: Settings,
    prior: Prior,
    anchors: Sequence[str],
    realign: bool,
    demo: bool = False,
) -> Plan:
    """In a study the cued targets are the candidates or, if that is the whole catalogue, the anchors."""
    _check_window(settings)
    narrowed = prior.candidates if len(prior.candidates) < len(catalogue.ids) else ()
    agenda = realignment_agenda(settings.calibration) if realign else ()
    if settings.study.name:
        targets = [_anchor(catalogue, settings, concept) for concept in narrowed or anchors]
        agenda += study_agenda(targets, settings, _seed(participant, settings))
    options = tuple(_anchor(catalogue, settings, concept) for concept in anchors) if demo else ()
    return Plan(mode="live", agenda=agenda, demo_options=options, **dict(prior))


def _anchor(catalogue: Catalogue, settings: Settings, concept: str, pictures: tuple[str, ...] = ()) -> Anchor:
    return Anchor(concept=concept, name=catalogue.name(concept, settings.speech.language), pictures=pictures)


def _seed(participant: Participant, settings: Settings) -> str:
    """No two sessions share an order. The manifest holds the result."""
    return f"{settings.study.seed} {participant.id} {len(participant.session_folders())}"


def new_session(
    participant: Participant,
    plan: Plan,
    catalogue: Catalogue,
    settings: Settings,
    stream: StreamDescription,
    channels: tuple[str, ...] = (),
    model: Model | None = None,
) -> Session:
    """Check that the stream has the model's channels, or else `channels`, before anything is written."""
    _check_audio(participant, settings)
    names = layout_for(stream, settings.channels).names
    channels = model.channels if model else channels or names
    Screen(names, stream.rate_hz, channels, (*(model.excluded if model else ()), *settings.channels.exclude))
    manifest = SessionManifest(
        version=version("dreamwalking"),
        participant=participant.id,
        simulated=stream.simulated,
        channels=channels,
        catalogue=CatalogueReference.of(catalogue),
        model=model.identity if model else None,
        settings=settings,
        plan=plan,
    )
    return Session.create(participant, manifest)


def check_same_nature(simulated_before: bool, stream: StreamDescription) -> None:
    if simulated_before != stream.simulated:
        before, now = ("simulated", "real") if simulated_before else ("real", "simulated")
        raise InputError(
            f"This participant's EEG so far is {before}, and the stream {stream.name} is {now}. "
            "Choose another stream, on the console or with `amplifier.stream`, or another participant."
        )


def _session_to_resume(participant: Participant, mode: Literal["calibration", "live"]) -> Session:
    """Return the participant's latest session, if it can go on."""
    folders = participant.session_folders()
    session = Session(folders[-1]) if folders else None
    if session is None or session.manifest.plan.mode != mode:
        raise InputError(f"The latest session of {participant.id} is not a {mode} one. Start without --resume.")
    if mode == "calibration" and any(isinstance(event, Fitted) for event in session.events()):
        raise InputError(
            f"Session {session.id} is complete. Fit it again with `--from {session.id}`, or add trials with --more."
        )
    if not is_today(session.manifest.day):
        keep = f" To keep its trials, calibrate `--from {session.id}`, and then with --more."
        raise InputError(
            f"Session {session.id} began too long ago for the cap to be as it was. Start without --resume."
            + keep * (mode == "calibration")
        )
    return session


def resumed(
    participant: Participant, mode: Literal["calibration", "live"], folder: Path | None, config: Path | None
) -> tuple[Session, Settings, Catalogue]:
    """A session goes on as it began. Only the way to the amplifier and the server's address may change."""
    session = _session_to_resume(participant, mode)
    catalogue, before = session.manifest.catalogue.open(folder), session.manifest.settings
    if catalogue.identity != session.manifest.catalogue.identity:
        raise InputError(f"{catalogue.path} is not the catalogue that {session.id} began with. Start a new session.")
    _check_audio(participant, before)
    settings = load_settings(config, before)
    if changed := [name for name, value in settings if value != getattr(before, name) and name not in CONNECTIONS]:
        raise InputError(f"{config} changes [{changed[0]}] from what {session.id} began with. Start a new session.")
    return session, settings, catalogue


def _check_audio(participant: Participant, settings: Settings) -> None:
    if settings.speech.keep_audio and not participant.profile().allows("audio"):
        raise InputError(
            f"{participant.id} did not consent to audio being kept. Start a session with `speech.keep_audio` false."
        )


def _check_window(settings: Settings) -> None:
    if settings.decoder.window_s[1] > settings.session.blackout_s:
        raise InputError(
            f"`decoder.window_s` ends at {settings.decoder.window_s[1]:g} s, when the world is back. "
            f"Shorten it, or raise `session.blackout_s` from {settings.session.blackout_s:g}."
        )
