"""The engine's state, as the scene is to show it."""

from ...protocol.state import Candidates, Demo, Guess, Option, Progress, State, Verdict
from .engine import ON_DISPLAY, Engine


def view(engine: Engine, simulated: bool) -> State:
    plan, phase, trial = engine.plan, engine.phase, engine.trial
    anchor = engine.agenda[0].anchor if phase in ("preview", "cue") else None
    choice = (engine.ledger.told or plan).choice
    refusal = engine.demo.refusal and engine.text(engine.demo.refusal)
    guess = trial.guess if trial and phase in ON_DISPLAY else None
    return State(
        step=engine.step,
        mode=plan.mode,
        phase=phase,
        simulated=simulated,
        language=engine.settings.speech.language,
        prompt=engine.text(_prompt_key(engine)),
        notice=(engine.notice or refusal) if engine.receiving or phase == "finished" else engine.text("waiting"),
        action=engine.action,
        blackout_s=engine.settings.session.blackout_s,
        duration_s=engine.duration_s,
        trial=trial.number if trial else None,
        can_speak=(phase == "cloud" or hears_choice(engine)) and engine.settings.speech.enabled,
        can_type=phase in ("cloud", "listening"),
        can_drop=engine.can_drop,
        undoable=trial.number if trial and phase in ("verdict", "listening") else None,
        can_miss=phase == "ready" and engine.after_cue,
        cue=anchor.name if anchor and not engine.viewing else None,
        pictures=anchor.pictures if anchor and phase == "preview" else (),
        progress=_progress(engine),
        candidates=choice and Candidates.model_validate(choice, from_attributes=True),
        guess=guess and Guess.model_validate(guess, from_attributes=True),
        verdict=_verdict(engine) if phase == "verdict" else None,
        demo=_demo(engine) if plan.demo_options else None,
    )


def hears_choice(engine: Engine) -> bool:
    """Whether speech says what the demo's participant is to imagine."""
    return bool(engine.plan.demo_options) and engine.phase in ("ready", "verdict")


def _demo(engine: Engine) -> Demo:
    """A concept that the visitor named joins the options for as long as it is chosen."""
    chosen, names = engine.demo, {option.concept: option.name for option in engine.plan.demo_options}
    anchors_only = names.keys() == {*(engine.ledger.told or engine.plan).candidates[: len(names) + 1]}
    if chosen.concept and chosen.name:
        names[chosen.concept] = chosen.name
    options = tuple(Option(concept=concept, name=name) for concept, name in names.items())
    return Demo(options=options, chosen=chosen.concept, autoplay=chosen.autoplay, anchors_only=anchors_only)


def _prompt_key(engine: Engine) -> str:
    match engine.phase:
        case "instruction":
            return engine.agenda[0].text or ""
        case "ready" if engine.agenda and engine.agenda[0].anchor:
            return "ready-practice" if engine.agenda[0].kind == "practice" else "ready-cued"
        case "cloud" if engine.agenda:
            return "cloud-once"
        case "verdict" if engine.agenda and engine.outcome == "dissolve":
            return "dissolve-once"
        case "verdict" if engine.trial and engine.trial.word and engine.trial.word.verdict == "right kind":
            return f"kind-{engine.outcome}"
        case "verdict":
            return engine.outcome or ""
        case "finished" if engine.plan.mode == "calibration":
            return "calibrated"
    return engine.phase


def _progress(engine: Engine) -> Progress | None:
    total, left = engine.plan.trials - engine.dropped, sum(task.counts for task in engine.agenda)
    return Progress(done=total - left, total=total) if engine.plan.trials else None


def _verdict(engine: Engine) -> Verdict:
    trial, outcome = engine.trial, engine.outcome
    assert trial and trial.word and outcome
    guessed = trial.guess.hypotheses[0].picture if trial.guess else None
    picture = None if trial.hidden else {"solid": guessed, "given": trial.word.picture}.get(outcome)
    said = {"heard": trial.word.heard, "sense": trial.word.sense, "right_kind": trial.word.verdict == "right kind"}
    return Verdict(trial=trial.number, outcome=outcome, picture=picture, **said)
