"""How nearly the spiking conversion of ResNet-18 agrees with the original, by its number of time steps.

python -m dreamwalking.scripts.benchmarks.spiking PICTURES

PICTURES is a folder, searched with its subfolders.
"""

import sys
import time
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ...base.errors import InputError
from ...base.pictures import UnusablePictureError
from ...research.targets.embed import embed_targets
from ...research.targets.spec import parse_target
from ...retrieval.pictures import crop, decode

STEPS = (4, 8, 16, 32, 64)


def main(
    pictures: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    steps: Annotated[list[int] | None, typer.Option(help="A number of time steps. Repeatable.")] = None,
    every: Annotated[int, typer.Option(min=1, help="Take one file in this many, in order of name.")] = 1,
) -> None:
    crops = []
    for path in sorted(path for path in pictures.rglob("*") if path.is_file())[::every]:
        try:
            crops.append(crop(decode(path.read_bytes())))
        except UnusablePictureError as error:
            print(f"Left out {path}: {error}.", file=sys.stderr)
    start_s = time.perf_counter()
    try:
        targets = [parse_target(f"spiking:{count}") for count in steps or STEPS]
        results = embed_targets(targets, np.array(crops), lambda *_: None)
    except InputError as error:
        sys.exit(str(error))
    print(f"{len(crops)} pictures in {time.perf_counter() - start_s:.0f} s; one run serves every T.\n")
    print("| T | Cosine | Feature correlation | Same ImageNet class |\n|---|---|---|---|")
    for row in (result.agreement for result in results if result.agreement):
        print(f"| {row.steps} | {row.cosine:.3f} | {row.correlation:.3f} | {row.top1:.1%} |")


if __name__ == "__main__":
    typer.run(main)
