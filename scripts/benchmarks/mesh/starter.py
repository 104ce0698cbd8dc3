"""Check that every picture of the starter catalogue gives a closed body, and draw a few for the manual."""

import time
from pathlib import Path

import numpy as np
import trimesh
import typer
from PIL import Image

from ....generation.built_in.forms import form_of
from ....generation.built_in.inflate import inflate
from ....generation.cutout import cut_out
from ....generation.particles import scatter
from ....generation.render import dense, draw
from ....retrieval.catalogue import STARTER, Catalogue
from .render import tiled

SHOWN = ("dog", "scissors", "chair", "guitar", "penguin", "star")
TILE = 128


def main(sheet: Path | None = None) -> None:
    starter = Catalogue.open(STARTER)
    seconds, sizes, closed, tiles = [], [], 0, []
    for photo in range(starter.photo_count):
        picture = starter.picture(photo)
        start = time.perf_counter()
        mesh = inflate(cut_out(picture), form_of(starter.concept_of(photo)))
        particles = scatter(mesh, 30_000)
        seconds.append(time.perf_counter() - start)
        sizes.append(len(mesh.to_glb()))
        closed += trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).is_volume
        if sheet and starter.name(starter.concept_of(photo)) in SHOWN:
            points = dense(mesh, 2 * TILE)
            views: list[Image.Image] = [draw(points, 2 * TILE, yaw) for yaw in (30, 80, 150)]
            tiles += [picture, *views, draw(particles, 2 * TILE, lit=False)]
    median, high = np.percentile(seconds, [50, 95]) * 1000
    print(f"{closed} of {starter.photo_count} closed; largest GLB {max(sizes):,} bytes")
    print(f"median {median:.0f} ms, 95th percentile {high:.0f} ms")
    if sheet:
        tiled(tiles, 10, TILE).save(sheet, optimize=True)


if __name__ == "__main__":
    typer.run(main)
