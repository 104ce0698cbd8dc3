"""Fit generation/data/person.npy, which tells a person's patches in DINOv2's view of a photo from all others.

The labels are a model's: DETR finds the people, and SAM 2 outlines them. Only every third concept's photos are read, so
that the meshes of the others can be scored as unseen.
"""

from pathlib import Path

import numpy as np
import torch
import typer
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from transformers import DetrForObjectDetection

from ...base.networks.packing import pack_linear_layers
from ...generation.finding import models
from ...retrieval.encoder import pixels_of

OUT = Path(__file__).parents[2] / "generation" / "data" / "person.npy"
DETECTOR = "facebook/detr-resnet-50"
SURE, DOUBTFUL = 0.9, 0.5


@torch.inference_mode()
def person_share(detector: DetrForObjectDetection, photo: Image.Image, grid: tuple[int, ...]) -> np.ndarray | None:
    """Return how much of each patch (n_rows, n_columns) is a person, or None if the detector is in doubt."""
    output = detector(pixels_of(np.asarray(photo)[None], "cpu"))
    chances, (middles, sizes) = output.logits[0].softmax(1)[:, 1].numpy(), output.pred_boxes[0].split(2, 1)
    if chances.max() < SURE:
        return np.zeros(grid) if chances.max() < DOUBTFUL else None
    boxes = torch.cat([middles - sizes / 2, middles + sizes / 2], 1).numpy()[chances >= SURE]
    logits, trust = models.outlines(photo, boxes, np.zeros((1, 2)))
    best = 3 * np.arange(len(boxes)) + trust.reshape(-1, 3)[: len(boxes)].argmax(axis=1)
    mask = Image.fromarray((logits[best] > 0).any(axis=0).astype(np.float32))
    return np.asarray(mask.resize((grid[1], grid[0]), Image.Resampling.BOX))


def main(photos: Path) -> None:
    detector, rows = DetrForObjectDetection.from_pretrained(DETECTOR), []
    pack_linear_layers(detector)
    for concept, folder in enumerate(sorted(photos.iterdir())[::3]):
        for path in sorted(folder.iterdir()):
            photo = Image.open(path).convert("RGB")
            patches = models.see(photo).patches
            if (share := person_share(detector, photo, patches.shape[:2])) is not None:
                clear = (share > 0.7) | ((share == 0) & (np.arange(share.size).reshape(share.shape) % 3 == 0))
                rows.append((patches[clear], share[clear] > 0, np.full(clear.sum(), concept)))
    tokens, labels, concepts = map(np.concatenate, zip(*rows, strict=True))
    probe = LogisticRegression(C=1, max_iter=300)
    held_out = cross_val_predict(probe, tokens, labels, groups=concepts, cv=GroupKFold(4), method="decision_function")
    print(f"{labels.sum()} of {len(labels)} patches are people. Held-out AUC: {roc_auc_score(labels, held_out):.3f}")
    probe.fit(tokens, labels)
    np.save(OUT, np.r_[probe.coef_[0], probe.intercept_].astype(np.float32))


if __name__ == "__main__":
    typer.run(main)
