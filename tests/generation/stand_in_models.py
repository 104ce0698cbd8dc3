"""The two models' Python interfaces and traps, as in their source, with no weights. It is copied into a fake clone.

`weights` is a folder, in which each load and call is noted. A file named for a fault brings that fault on.
"""

import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import trimesh


def work(folder, picture, **arguments):
    print("Progress, on standard output", flush=True)
    with (folder / "calls").open("a") as calls:
        print(json.dumps({"pid": os.getpid(), "mode": picture.mode, "width": picture.width, **arguments}), file=calls)
    while (folder / "hold").exists():
        try:
            time.sleep(0.01)
        except Exception:
            continue
    if (folder / "crash").exists():
        raise RuntimeError("CUDA out of memory")


class Hunyuan3DDiTFlowMatchingPipeline:
    @classmethod
    def from_pretrained(cls, model_path):
        cls.folder = Path(model_path)
        return cls()

    def __call__(self, image=None, num_inference_steps=50, generator=None, octree_resolution=384, **swallowed):
        seed = generator and generator.initial_seed()
        work(self.folder, image, steps=num_inference_steps, resolution=octree_resolution, seed=seed)
        return [None if (self.folder / "empty").exists() else trimesh.creation.icosphere(5)]


class Tensor(np.ndarray):
    def cpu(self):
        return self

    float = cpu

    def numpy(self):
        return np.asarray(self)


class MeshWithVoxel:
    """A box with Z up, red on the side that faces -Y. Only its full surface has colour."""

    def __init__(self):
        self.layout, self.full = {"base_color": slice(0, 3)}, True
        self.take(trimesh.creation.box((1, 2, 4)).subdivide())

    def take(self, mesh):
        self.vertices, self.faces = np.array(mesh.vertices).view(Tensor), np.array(mesh.faces).view(Tensor)

    def query_vertex_attrs(self):
        return (self.full * (self.vertices[:, 1:2] < 0) * np.array([1.02, 0, 0, 1, 1, 1])).view(Tensor)

    def simplify(self, target=1000000):
        self.full = False
        self.take(trimesh.creation.box((1, 2, 4)))


def gated(model_name):
    raise OSError(f"{model_name} is a gated repository")


rembg = SimpleNamespace(BiRefNet=gated)


class Trellis2ImageTo3DPipeline:
    @classmethod
    def from_pretrained(cls, path):
        cls.folder, cls.low_vram, cls.rembg_model = Path(path), True, rembg.BiRefNet(model_name="briaai/RMBG-2.0")
        return cls()

    def cuda(self):
        self.resident = not self.low_vram

    def run(
        self,
        image,
        seed=42,
        sparse_structure_sampler_params=None,
        shape_slat_sampler_params=None,
        tex_slat_sampler_params=None,
        pipeline_type="1024_cascade",
    ):
        stages = (sparse_structure_sampler_params, shape_slat_sampler_params, tex_slat_sampler_params)
        steps = [stage["steps"] for stage in stages]
        work(self.folder, image, steps=steps, resolution=pipeline_type, seed=seed, resident=self.resident)
        return [MeshWithVoxel()]
