"""Cut a concept out of one of its photos, and say how good the result is.

The patches choose prompts, SAM 2 draws an outline for each, and the cut-out most like the concept's photos wins.
"""

from collections import OrderedDict
from dataclasses import replace

import numpy as np
from PIL import Image

from ..cutout import cut_out, is_cut_out
from . import models, patches
from .outlines import Flaws, cut_outs

LEAST_LIKENESS, LEAST_MERIT, MOST_PERSON = 0.13, -0.12, 0.2
KEPT_PHOTOS = 32

_seen: OrderedDict[str, models.Seen] = OrderedDict()


def by_promise(photos: dict[str, Image.Image], shun_people: bool) -> list[str]:
    """Return the photos' keys by what the patches alone say: typical, whole and with nobody in them come first."""
    return sorted(photos, key=lambda key: -_promise(key, photos, shun_people))


def examined(key: str, photos: dict[str, Image.Image], shun_people: bool) -> tuple[Image.Image, float] | None:
    """Return the best cut-out of `photos[key]` and its merit, or None if none looks like the concept."""
    passed = [
        (cutout, likeness - flaws.cost)
        for cutout, likeness, flaws in candidates(key, photos, shun_people)
        if likeness >= max(LEAST_LIKENESS, LEAST_MERIT + flaws.cost) and flaws.person <= MOST_PERSON
    ]
    return max(passed, key=lambda each: each[1], default=None)


def candidates(key: str, photos: dict[str, Image.Image], shun_people: bool) -> list[tuple[Image.Image, float, Flaws]]:
    """Return each cut-out with its mean cosine to the concept's photos, and its flaws."""
    photo, (own, others) = photos[key], _see(key, photos)
    if is_cut_out(photo):
        found = [(cut_out(photo), Flaws(0, 0, 0, 0, 0))]
    else:
        score = patches.evidence(own, others, shun_people)
        found = cut_outs(photo.convert("RGB"), patches.region(own, score), score, shun_people * patches.people(own))
    concept, judged = np.mean([each.whole for each in (own, *others)], axis=0), []
    for cutout, flaws in found:
        # A hat or a held flute passes for part of a person in its photo, but not alone.
        alone = models.see_alone(cutout)
        person = shun_people * float(np.average(patches.people(alone), weights=alone.attention + 1e-6))
        judged.append((cutout, float(concept @ alone.whole), replace(flaws, person=person)))
    return judged


def _promise(key: str, photos: dict[str, Image.Image], shun_people: bool) -> float:
    own, others = _see(key, photos)
    inside = patches.region(own, patches.evidence(own, others, shun_people))
    typical = np.mean([own.whole @ each.whole for each in (own, *others)])
    frame = 1 - inside[1:-1, 1:-1].sum() / inside.sum()
    crowd = min(1, 8 * np.mean(patches.people(own) > 0.5)) * shun_people
    return float(typical - 0.8 * frame - 0.2 * crowd - 0.2 * max(0, 1 - inside.mean() / 0.2))


def _see(key: str, photos: dict[str, Image.Image]) -> tuple[models.Seen, list[models.Seen]]:
    """Return one photo and the others as DINOv2 sees them. A key names a photo's bytes, so each is looked at once."""
    for each, photo in photos.items():
        _seen[each] = _seen.pop(each, None) or models.see(photo.convert("RGB"))
    while len(_seen) > KEPT_PHOTOS:
        _seen.popitem(last=False)
    return _seen[key], [_seen[each] for each in photos if each != key]
