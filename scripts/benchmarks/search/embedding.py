"""How fast the build reads and embeds photos, beside a plain transformers loop."""

import time
from collections.abc import Callable
from pathlib import Path

import typer
from PIL import Image

from ....retrieval.build.shard import Shard, embed_shard
from ....retrieval.encoder_spec import EncoderSpec

PLAIN_BATCH = 32


def main(shared: Path, count: int = 64, rounds: int = 2) -> None:
    import torch
    from transformers import AutoModel, BitImageProcessorPil

    from ....base.networks.device import best_device

    spec, device = EncoderSpec(), best_device()
    processor, model = (
        BitImageProcessorPil.from_pretrained(spec.model),
        AutoModel.from_pretrained(spec.model).to(device),
    )

    def plain(paths: list[Path]) -> None:
        for start in range(0, len(paths), PLAIN_BATCH):
            photos = [Image.open(path).convert("RGB") for path in paths[start : start + PLAIN_BATCH]]
            with torch.no_grad():
                model(**processor(photos, return_tensors="pt").to(device)).pooler_output.cpu()

    def ours(paths: list[Path]) -> None:
        sizes = [path.stat().st_size for path in paths]
        embed_shard(Shard(Path(), [str(path) for path in paths], [0] * len(paths), sizes, spec, None))

    paths = sorted((shared / "data/photos").glob("*/*"))[:count]
    loops: dict[str, Callable[[list[Path]], None]] = {"plain transformers": plain, "ours": ours}
    for loop in loops.values():
        loop(paths[:1])
    for name, loop in [*loops.items()] * rounds:
        since, cpu = time.perf_counter(), time.process_time()
        loop(paths)
        rate, cpu_ms = len(paths) / (time.perf_counter() - since), 1000 * (time.process_time() - cpu) / len(paths)
        print(f"{name}: {rate:.1f} photos a second on the {device}, {cpu_ms:.0f} ms of CPU each")


if __name__ == "__main__":
    typer.run(main)
