"""What the operator is told of a calibration."""

from ...decoder.model import HeldOut


def summary(score: HeldOut) -> str:
    advice = {"ready": "Ready", "record-more": "Record more, with --more", "no-signal": "No signal"}[score.advice]
    return (
        f"Held-out accuracy is {score.accuracy:.0%} (95% interval {score.low:.0%} to {score.high:.0%}; chance "
        f"{score.chance:.0%}; {score.trials} trials; p = {score.p:.2g}). {advice}. {score.reason}"
    )
