"""A paragraph for a paper's methods. Each sentence stands only if what it describes was run."""

from collections.abc import Iterable, Sequence
from importlib.metadata import version

from ..base.plurals import counted
from ..controls.checks import SIGNAL_P, TITLES
from ..controls.scores import PERMUTATIONS
from .results import Evaluation


def methods_of(people: Sequence[Evaluation], encoder: str, group: str = "") -> str:
    """Describe one person's evaluation, or several with the sentences on their `group` test."""
    tested = [person for person in people if person.closed_set and person.design and person.eeg]
    task = "viewing" if people[0].task == "see" else "imagery"
    nature = "Simulated EEG" if any(person.simulated for person in people) else "EEG"
    count = counted(len(people), "person", "people")
    lines = [f"{nature} of {count} was analysed with DreamWalking {version('dreamwalking')}."]
    protocol = people[0].protocol
    if protocol and task == "imagery" and all(person.protocol == protocol for person in people):
        lines.append(
            f"In a trial, a word was shown for {protocol.cue_s:g} s, and then a blank for {_range(protocol.gap_s)} s. "
            f"On a press the display went dark, and the person imagined the object with their eyes {protocol.eyes}."
        )
    lines.append(
        f"{'Each' if group else 'The'} person had {_range(person.trials for person in people)} {task} trials of "
        f"{_range(len(person.names) for person in people)} concepts, all fixed before any feedback."
    )
    if people[0].subset:
        lines.append(f"The analysis was limited to these concepts: {', '.join(people[0].names.values())}.")
    if rejected := sum(sum(person.rejected.values()) for person in people):
        lines.append(f"A further {counted(rejected, 'trial was', 'trials were')} rejected{' in all' * bool(group)}.")
    if not tested:
        return " ".join([*lines, "They did not allow a test."])
    eegs, designs = [each.eeg for each in tested if each.eeg], [each.design for each in tested if each.design]
    start_s, stop_s = min(each.window_s[0] for each in eegs), max(each.window_s[1] for each in eegs)
    ran = [
        title.lower()
        for name, title in TITLES.items()
        if name != "remainder" and any(name in each.controls and each.controls[name].score for each in tested)
    ]
    lines += [
        f"From {start_s:g} to {stop_s:g} s of each trial, {_range(each.channels for each in eegs)} channels at "
        f"{_range(rate for each in eegs for rate in each.rates_hz)} Hz were separated into sources in "
        f"{_range(each.bands for each in eegs)} frequency bands, on the training trials alone.",
        "Their log power was classified by Bayesian-weighted naive Bayes, in "
        f"{_range(each.folds for each in designs)}-fold cross-validation that held out whole "
        f"{' or '.join(sorted({each.held_out for each in designs}))}.",
        f"Accuracy weighed every concept the same. The mean probability of the true concept was tested against "
        f"{PERMUTATIONS:,} shuffles of the labels within stretches of time and folds, each with a new fit, "
        f"at p <= {SIGNAL_P}.",
        f"As controls, the test was repeated on: {'; '.join(ran)}.",
    ]
    if any(each.controls["remainder"].score for each in tested):
        lines.append("It was also repeated without the activity of eyes and muscle, and any response to the cue.")
    if zeros := [each.zero_shot for each in people if each.zero_shot]:
        lines.append(
            f"For zero-shot decoding, a ridge map to the CLS vectors of {encoder} was fitted without each of "
            f"{_range(each.pairs for each in zeros)} pairs of concepts, and tested against {PERMUTATIONS:,} deals of "
            "the vectors to the concepts."
        )
    if decoders := list(dict.fromkeys(name for each in tested for name in each.decoders)):
        lines.append(f"These decoders were scored on the same folds: {', '.join(decoders)}.")
    return " ".join(filter(None, [*lines, group]))


def _range(values: Iterable[float]) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(f"{value:g}" for value in (ordered[0], ordered[-1])))
