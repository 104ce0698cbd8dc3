"""Score the built-in back end's shapes against renders of scanned objects, beside a flat card and an ellipsoid."""

from itertools import product
from pathlib import Path

import numpy as np
import trimesh
import typer
from PIL import Image
from scipy.spatial import KDTree

from ....generation.backends.glb import import_glb
from ....generation.built_in.forms import form_of
from ....generation.built_in.inflate import inflate
from ....generation.cutout import cut_out
from ....generation.mesh import Mesh
from ....generation.particles import scatter
from ....generation.render import dense, draw, turned
from ....retrieval.language import wordnet

SIZE = 224
SPAN = 1.4
POINTS = 8_000
VIEWS = list(product((0, 60, 120), (15, 50)))  # yaw and pitch
NEAR = 0.1  # 5% of the object's longest side


def ellipsoid(xy: np.ndarray) -> np.ndarray:
    """Return points (n, 3) on the ellipsoid with the moments of a silhouette (n_pixels, 2), as deep as it is narrow."""
    variances, axes = np.linalg.eigh(np.cov(xy.T))
    ball = trimesh.creation.icosphere(4).apply_scale(2 * np.sqrt(variances[[0, 1, 0]]))
    points = trimesh.sample.sample_surface(ball, POINTS, seed=0)[0]
    return np.c_[points[:, :2] @ axes.T + xy.mean(axis=0), points[:, 2]]


def guesses(render: Image.Image, concept: str) -> dict[str, np.ndarray]:
    """Return each method's surface points (n, 3), placed by the render alone, and centred in depth."""
    rows, columns = np.nonzero(np.asarray(render)[..., 3])
    xy = (np.c_[columns + 0.5, SIZE - rows - 0.5] * 2 / SIZE - 1) * SPAN
    body = inflate(cut_out(render), form_of(concept))
    scale = (np.ptp(xy, axis=0).max() + 2 * SPAN / SIZE) / np.ptp(body.vertices[:, :2], axis=0).max()
    centre = np.r_[(xy.min(axis=0) + xy.max(axis=0)) / 2, 0]
    return {
        "built in": scatter(body, POINTS).positions * scale + centre,
        "ellipsoid": ellipsoid(xy),
        "flat card": np.c_[xy, np.zeros(len(xy))],
    }


def score(guess: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Return the F-score of points (n, 3), and their Chamfer distance as a percentage of the longest side."""
    there, back = np.asarray(KDTree(truth).query(guess)[0]), np.asarray(KDTree(guess).query(truth)[0])
    precision, recall = np.mean(there < NEAR), np.mean(back < NEAR)
    return float(2 * precision * recall / max(precision + recall, 1e-9)), 25 * (there.mean() + back.mean())


def main(data: Path) -> None:
    table = []
    print(f"{'':<18}{'F-score':<33}Chamfer, %\n{'':<18}" + "built in   ellipsoid  flat card  " * 2)
    for path in sorted((data / "meshes").glob("*.glb")):
        scan, word = import_glb(path.read_bytes(), Image.new("RGBA", (8, 8), "grey")), path.stem.split("_")[-1]
        concept, rows = wordnet.thing(word.removesuffix("s")) or wordnet.thing(word) or word, []
        for view in VIEWS:
            seen = Mesh.fitted(turned(scan.vertices, *view), scan.faces, turned(scan.normals, *view), scan.colours)
            render, truth = draw(dense(seen, SIZE), SIZE, span=SPAN), scatter(seen, POINTS).positions
            rows.append(np.array([score(points, truth) for points in guesses(render, concept).values()]).T.ravel())
        table.append(np.mean(rows, axis=0))
        print(f"{path.stem:<18}" + "".join(f"{value:<11.2f}" for value in table[-1]), flush=True)
    print(f"{'mean':<18}" + "".join(f"{value:<11.2f}" for value in np.mean(table, axis=0)))


if __name__ == "__main__":
    typer.run(main)
