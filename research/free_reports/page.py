"""What `reports` shows."""

import math

from matplotlib.figure import Figure

from ...controls.checks import SIGNAL_P
from ...evaluation.report.figures import BLUE, GREY, Rows, share_axis
from ...retrieval.words import name_of
from ..answer import STATES
from ..page import SCORE_HEADINGS, Page, Table, score_cells
from .decode import Decoded

ACROSS = 6
LEVEL = 0.05


def reports_page(result: Decoded) -> Page:
    pairwise = result.pairwise
    scores = {
        "Mean AUC": result.mean_auc,
        f"Pairwise, all {len(pairwise.pairs)} pairs": pairwise.all,
        "Pairwise, within categories": pairwise.within,
        "Pairwise, across categories": pairwise.across,
        **{f"Identification among {size}": score for size, score in result.identification.items()},
    }
    overall = [(title, *(score_cells(score) if score else ("no pairs", *"----"))) for title, score in scores.items()]
    synsets = [
        (
            s.name,
            s.category,
            ", ".join(s.words),
            str(s.reports),
            *score_cells(s.auc)[:2],
            f"{s.auc.null_mean:.1%}",
            f"{s.corrected_p:.2g}",
        )
        for s in result.synsets
    ]
    contents = [
        (
            str(each.line),
            f"{each.time_s:g}",
            each.text,
            _senses(each.nouns),
            ", ".join(map(name_of, each.synsets)),
            "yes" if each.used else "no",
        )
        for each in result.reports
    ]
    tables = [
        Table("Overall", "Shuffles rotate runs of consecutive reports.", [("", *SCORE_HEADINGS), *overall]),
        Table(
            "Base synsets",
            "The area under each detector's ROC curve, where chance is 50%. p is corrected for all the synsets.",
            [("Synset", "Category", "Words", "Reports", "AUC", "95% interval", "Shuffled", "p"), *synsets],
        ),
    ]
    appendix = Table(
        "What was made of each report",
        "Nouns are found by rule. To correct a report, list its nouns in a column `nouns`.",
        [("Line", "Seconds", "Report", "Nouns", "Base synsets", "Used"), *contents],
    )
    size = 9, 0.3 + 1.6 * math.ceil(len(result.synsets) / ACROSS)
    figures = {"roc": ("Hits against false alarms. Grey is for shuffled labels.", (size, lambda f: _rocs(f, result)))}
    if result.identification:
        caption = "How often the true content is picked among random ones, with 95% intervals."
        figures["identification"] = caption, ((9, 2.6), lambda f: _identification(f, result))
    teacher = "other reports" if result.trained_on == "reports" else f"{STATES[result.trained_on]} trials"
    data = "{} reports, from {:g} to {:g} s, decoded by a fit to {}".format(result.used, *result.window_s, teacher)
    return Page("Can the reports be decoded?", data, _findings(result), tables, figures, [appendix])


def _findings(result: Decoded) -> list[str]:
    mean, found = result.mean_auc, [synset.name for synset in result.synsets if synset.corrected_p <= LEVEL]
    beyond = "" if mean.p <= SIGNAL_P and mean.accuracy > mean.chance else "not "
    return [
        f"The mean AUC of {len(result.synsets)} base synsets is {mean}, which is {beyond}beyond what shuffled labels "
        f"give at p <= {SIGNAL_P}.",
        f"Detected at a corrected p <= {LEVEL}: {', '.join(found) or 'none'}.",
    ]


def _senses(nouns: dict[str, str]) -> str:
    return "\n".join(f"{word} ({wnid})" for wnid, word in nouns.items())


def _rocs(figure: Figure, result: Decoded) -> Rows:
    rows: Rows = [("synset", "false_rate", "true_rate", "shuffled")]
    for place, synset in enumerate(result.synsets, start=1):
        axes, roc = figure.add_subplot(math.ceil(len(result.synsets) / ACROSS), ACROSS, place), synset.roc
        axes.plot((0, *roc.false_rates), (0, *roc.shuffled), color=GREY)
        axes.plot((0, *roc.false_rates), (0, *roc.true_rates), color=BLUE, clip_on=False)
        axes.set(title=f"{synset.name[:16]} {synset.auc.accuracy:.2f}", aspect=1)
        axes.set(xticks=(0, 1), yticks=(0, 1), xlim=(0, 1), ylim=(0, 1))
        rows += ((synset.name, *rates) for rates in zip(roc.false_rates, roc.true_rates, roc.shuffled, strict=True))
    return rows


def _identification(figure: Figure, result: Decoded) -> Rows:
    rows = [(size, each.accuracy, each.low, each.high, each.null_mean) for size, each in result.identification.items()]
    axes, (sizes, accuracy, low, high, shuffled) = figure.subplots(), zip(*rows, strict=True)
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(sizes, accuracy, "o-", color=BLUE, label="true labels")
    axes.plot(sizes, shuffled, "--", color=GREY, label="shuffled")
    axes.set(xscale="log", xlabel="Candidates")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    share_axis(axes, "Identified")
    axes.legend()
    return [("candidates", "accuracy", "low", "high", "shuffled"), *rows]
