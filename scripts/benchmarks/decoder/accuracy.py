"""Accuracy and confidence through the command line, on six virtual participants. Simulated."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from .virtual import parser_for, person_of


def dreamwalking(*arguments: object) -> list[str]:
    command = [sys.executable, "-m", "dreamwalking", *map(str, arguments), "--participant", "bench", "--json"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout.splitlines()


def virtual(shared: Path, catalogue: Path, folder: Path, recipe: str, microvolts: int) -> None:
    score = runpy.run_path(str(shared / "tools/score_replay.py"))["score"]
    config = folder / "recipe.toml"
    config.write_text(f'[decoder]\nrecipe = "{recipe}"\n', encoding="utf-8")
    anchors, others = [], []
    for seed in range(6):
        files = folder / f"{seed}-{microvolts}"
        if not files.exists():
            options = ["--person", person_of(seed), "--seed", str(seed), "--microvolts", str(microvolts)]
            subprocess.run([sys.executable, shared / "tools/virtual_participant.py", files, *options], check=True)
        dreamwalking(
            "calibrate", "--from", *sorted(files.glob("calibration-*")), "--catalogue", catalogue, "--config", config
        )
        anchors += dreamwalking("replay", *sorted(files.glob("anchors-*")), "--candidates", "anchors")
        others += dreamwalking("replay", *sorted(files.glob("open-*")))
    for name, lines in (("anchors", anchors), ("open", others)):
        figures = score(lines) | claim_figures(lines)
        print(recipe, f"{microvolts} µV", name, {key: round(value, 3) for key, value in figures.items()}, flush=True)


def claim_figures(lines: list[str]) -> dict[str, float]:
    claims = [claim for line in lines if (claim := json.loads(line)["claim"])]
    return {
        "coherent": sum(claim["coherence"] >= 0.25 for claim in claims) / len(lines),
        "right_less_chance": sum(claim["right"] - claim["chance"] for claim in claims) / len(lines),
        "right_less_probability": sum(claim["right"] - claim["probability"] for claim in claims) / (len(claims) or 1),
    }


def main() -> None:
    parts = {"default": ("default", 5), "no-signal": ("default", 0), "plain": ("plain", 5)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DREAMWALKING_HOME"] = str(Path(folder, "home"))
        for name in arguments.only:
            virtual(arguments.shared, arguments.catalogue, Path(folder), *parts[name])


if __name__ == "__main__":
    main()
