"""Keep an image-to-3D model loaded. This is a script for the model's own Python, which has no DreamWalking.

    python resident_host.py BACKEND CLONE WEIGHTS STEPS RESOLUTION SEED

Each line of input is JSON: a folder that holds picture.png, or null to drop the job in hand. Each job is answered with
"done", once the folder holds mesh.glb, or with "empty" or "dropped". Any error ends the process, as does the end of
the input.
"""

# pyright: reportMissingImports=false

from __future__ import annotations

import _thread
import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any

TRELLIS_PIPELINES = {512: "512", 1024: "1024_cascade", 1536: "1536_cascade"}
TRELLIS_FACES = 36_000


def hunyuan(clone: Path, weights: str, steps: int, resolution: int, seed: int) -> Callable[[Any], Any]:
    """The shape pipeline alone. It gives None where it finds no surface, and ignores a `seed` keyword."""
    sys.path.insert(0, str(clone / "hy3dshape"))
    import torch
    from hy3dshape.pipelines import Hunyuan3DDiTFlowMatchingPipeline

    pipeline = Hunyuan3DDiTFlowMatchingPipeline.from_pretrained(weights)
    options = {"num_inference_steps": steps, "octree_resolution": resolution, "enable_pbar": False}
    return lambda picture: pipeline(image=picture, generator=torch.Generator().manual_seed(seed), **options)[0]


def trellis(clone: Path, weights: str, steps: int, resolution: int, seed: int) -> Callable[[Any], Any]:
    """Colours go on the vertices, since TRELLIS.2 bakes textures with nvdiffrast, which is not for commercial use."""
    sys.path.insert(0, str(clone))
    import trimesh
    from scipy.spatial import KDTree
    from trellis2.pipelines import Trellis2ImageTo3DPipeline, rembg

    rembg.BiRefNet = lambda **_: None  # a cut-out needs no RMBG-2.0, which is gated and not for commercial use
    pipeline = Trellis2ImageTo3DPipeline.from_pretrained(weights)
    pipeline.low_vram = False  # or each model would go back to the CPU after each use
    pipeline.cuda()
    options = {f"{stage}_sampler_params": {"steps": steps} for stage in ("sparse_structure", "shape_slat", "tex_slat")}

    def make(picture: Any) -> Any:
        mesh = pipeline.run(picture, seed=seed, pipeline_type=TRELLIS_PIPELINES[resolution], **options)[0]
        # Colour exists only at the full surface, so it is read before that is simplified.
        painted, colours = mesh.vertices.cpu().numpy(), mesh.query_vertex_attrs()[:, mesh.layout["base_color"]]
        mesh.simplify(TRELLIS_FACES)
        vertices = mesh.vertices.cpu().numpy()
        colours = (255 * colours.float().cpu().numpy()[KDTree(painted).query(vertices)[1]].clip(0, 1)).astype("u1")
        upright = trimesh.Trimesh(vertices[:, [0, 2, 1]] * (1, 1, -1), mesh.faces.cpu().numpy(), vertex_colors=colours)
        trimesh.repair.fix_winding(upright)
        return upright

    return make


class Interruption(BaseException):
    """As with Ctrl-C, the model's own `except Exception` lets it through."""


class Host:
    def __init__(self) -> None:
        self._replies = os.fdopen(os.dup(1), "w", buffering=1)
        os.dup2(2, 1)  # whatever the model prints goes to the log
        # Python aborts at exit if a thread is still reading sys.stdin, and the model's children must not read it.
        self._input = os.fdopen(os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._jobs: SimpleQueue[str] = SimpleQueue()
        self._wanted: str | None = None
        self._in_hand: str | None = None
        signal.signal(signal.SIGINT, self._drop_if_stale)
        threading.Thread(target=self._listen, daemon=True).start()

    def serve(self, make: Callable[[Any], Any]) -> None:
        from PIL import Image

        reply = "ready"
        while True:
            print("dreamwalking", reply, file=self._replies)
            folder = self._jobs.get()
            try:
                self._in_hand = folder
                self._drop_if_stale()
                mesh = make(Image.open(Path(folder, "picture.png")))
                self._in_hand = None
            except Interruption:
                reply = "dropped"
                continue
            reply = "empty" if mesh is None else "done"
            if mesh is not None:
                mesh.export(str(Path(folder, "mesh.glb")))

    def _listen(self) -> None:
        for line in self._input:
            self._wanted = folder = json.loads(line)
            _thread.interrupt_main() if folder is None else self._jobs.put(folder)
        os._exit(0)

    def _drop_if_stale(self, *_: object) -> None:
        if self._in_hand not in (None, self._wanted):
            self._in_hand = None
            raise Interruption


if __name__ == "__main__":
    del sys.path[0]  # this folder's modules must not hide the model's
    backend, clone, weights, *numbers = sys.argv[1:]
    load = {"hunyuan3d-2.1-shape": hunyuan, "trellis2": trellis}[backend]
    Host().serve(load(Path(clone), weights, *map(int, numbers)))
