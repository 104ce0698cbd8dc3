"""Decode what free reports say from the EEG before them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...controls.scores import Finding, Score, corrected_p, rotations, wilson
from ...controls.trials import Window
from ...evaluation.loading import EvaluationData
from ...retrieval.language import wordnet
from ...retrieval.language.everyday import spelling
from ...retrieval.language.nouns import nouns_in, seen_as
from ...retrieval.words import name_of
from ..answer import Answer, OnProgress, provenance, trials_of
from . import scoring
from .detectors import CuedTrials, from_other_reports
from .placing import TASK, PlacedReport, place
from .scoring import Pairwise, Roc
from .synsets import base_synsets, category_for
from .table import FreeReport, ReportTable

FEWEST_REPORTS = 20
MOST_REPORTS = 2000


class Content(Finding):
    """What was made of one report."""

    line: int
    recording: str
    time_s: float
    text: str
    nouns: dict[str, str]
    """Each wnid with the word that named it."""
    synsets: tuple[str, ...]
    used: bool


class SynsetResult(Finding):
    wnid: str
    name: str
    category: str
    words: tuple[str, ...]
    reports: int
    auc: Score
    corrected_p: float
    """Allows for all the synsets."""
    roc: Roc


class Decoded(Answer):
    trained_on: str
    """`reports`, `see` or `imagine`."""
    window_s: Window
    used: int
    synsets: tuple[SynsetResult, ...]
    mean_auc: Score
    pairwise: Pairwise
    identification: dict[int, Score]
    """By the number of candidates."""
    reports: tuple[Content, ...]


def decode_reports(
    data: EvaluationData,
    table: ReportTable,
    recordings: Sequence[Path],
    training: Sequence[Path],
    task: str | None,
    window_s: Window,
    fewest: int,
    on_progress: OnProgress = lambda *_: None,
) -> Decoded:
    """`data` starts empty. Without `training`, each report is decoded by a fit to other reports."""
    if len(table.reports) > MOST_REPORTS:
        raise InputError(f"{table.path} has {len(table.reports)} reports. Give at most {MOST_REPORTS} at a time.")
    by_row = {row: _nouns(table, row, data.settings.speech.language) for row in table.reports}
    on_progress("Decoding", 0, 3)
    placed = place(data, table, recordings, training, window_s)
    nouns = [{wnid: word for row in each.rows for wnid, word in by_row[row].items()} for each in placed]
    trained_on, cued = "reports", None
    if training:
        trained_on = task or next((each for each in data.tasks() if each != TASK), "see")
        cure = "For short epochs to train on, set `decoder.window_s` with --config."
        cued = CuedTrials(trials_of(data, trained_on, TASK, cure))
    trials = data.trials(TASK, trained_on)
    rows = [row for row, number in enumerate(trials.concepts if trials else ()) if nouns[int(number)]]
    if trials is None or len(rows) < FEWEST_REPORTS:
        rejected = "".join(f" {count} were rejected: {why}" for why, count in data.rejected.most_common(1))
        raise InputError(f"{len(rows)} reports have a noun and usable EEG. Give {FEWEST_REPORTS} or more.{rejected}")
    used = [int(trials.concepts[row]) for row in rows]
    trials = replace(trials, whole=trials.whole[rows], recordings=trials.recordings[rows])
    bases = base_synsets([nouns[number] for number in used], fewest, cued.can_teach if cued else lambda _: True)
    if not bases:
        taught = ", and has trials to learn from" * bool(cued)
        raise InputError(
            f"No kind of thing is in {fewest} of the {len(used)} reports, and absent from as many{taught}. "
            "Record more, or lower --min-reports."
        )

    on_progress("Decoding", 1, 3)
    wnids, runs = list(bases), scoring.runs_of(trials.recordings)
    present = np.array([[row in bases[wnid] for wnid in wnids] for row in range(len(used))])[rotations(runs)]
    found = cued.scores(trials, runs, wnids) if cued else from_other_reports(trials, runs, present)
    scores = np.broadcast_to(found, present.shape)
    on_progress("Decoding", 2, 3)
    areas, categories = scoring.areas(scores, present), [category_for(wnid) for wnid in wnids]
    synsets = (
        SynsetResult(
            wnid=wnid,
            name=name_of(wnid),
            category=categories[column],
            words=tuple(sorted({w for n in used for noun, w in nouns[n].items() if wnid in wordnet.ancestors(noun)})),
            reports=(held := len(bases[wnid])),
            auc=Score.of(areas[:, column], wilson(areas[0, column], min(held, len(used) - held)), 0.5),
            corrected_p=p,
            roc=scoring.roc(scores[..., column], present[..., column]),
        )
        for column, (wnid, p) in enumerate(zip(wnids, corrected_p(areas), strict=True))
    )
    empty = sum(not each for each in nouns)
    return Decoded(
        **provenance(data, [f"{empty} reports name nothing that can be seen, and are left out."] * bool(empty)),
        trained_on=trained_on,
        window_s=window_s,
        used=len(used),
        synsets=tuple(synsets),
        mean_auc=Score.of(areas.mean(axis=1), wilson(areas[0].mean(), present[0].any(axis=1).sum() / 2), 0.5),
        pairwise=scoring.pairwise(scores, present, wnids, categories, max(fewest // 2, 2)),
        identification=scoring.identification(scores, present),
        reports=tuple(_content(each, nouns[number], wnids, number in used) for number, each in enumerate(placed)),
    )


def _nouns(table: ReportTable, row: FreeReport, language: str) -> dict[str, str]:
    if not row.nouns:
        return nouns_in(row.text, language)
    found = {}
    for word in filter(None, map(spelling, re.split(r"[,;|/]", row.nouns))):
        meaning = seen_as(word, language)
        if not (wnid := meaning.concept if meaning else next(iter(wordnet.senses(word)), None)):
            raise table.fault(row.line, f"WordNet has no noun {word!r}. List nouns or wnids, with commas between them.")
        found[wnid] = word
    return found


def _content(report: PlacedReport, nouns: dict[str, str], wnids: list[str], used: bool) -> Content:
    return Content(
        line=report.rows[0].line,
        recording=report.recording,
        time_s=report.time_s,
        text=" ".join(row.text for row in report.rows),
        nouns=nouns,
        synsets=tuple(wnid for wnid in wnids if any(wnid in wordnet.ancestors(noun) for noun in nouns)),
        used=used,
    )
