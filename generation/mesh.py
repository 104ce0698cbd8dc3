"""A coloured triangle mesh, in the one frame that every client expects."""

import io
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

# With 28 bytes a vertex and 12 a face, a mesh without its texture stays within a megabyte.
MAX_VERTICES = 19_000
MAX_FACES = 38_000


@dataclass(frozen=True, eq=False)
class Mesh:
    """Centred and inside [-1, 1]; right-handed, Y up, with the pictured side facing +Z."""

    vertices: np.ndarray
    """float32 (n_vertices, 3)."""
    faces: np.ndarray
    """uint32 (n_faces, 3), anticlockwise seen from outside."""
    normals: np.ndarray
    """float32 (n_vertices, 3), of unit length."""
    colours: np.ndarray
    """uint8 sRGB (n_vertices, 3)."""
    texture: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    """A JPEG file, uint8 (n_bytes,), that shows `colours` in more detail. Empty if there is none."""
    uvs: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """float32 (n_vertices, 2): each vertex's place in the texture, from 0 to 1 across and down."""

    @classmethod
    def fitted(cls, vertices: np.ndarray, faces: np.ndarray, normals: np.ndarray, colours: np.ndarray) -> "Mesh":
        """Return the mesh with its longest side spanning [-1, 1]. `faces` is (n_faces, 3), the rest (n_vertices, 3)."""
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        return cls(
            np.ascontiguousarray(np.clip((2 * vertices - low - high) / (high - low).max(), -1, 1), np.float32),
            np.ascontiguousarray(faces, np.uint32),
            np.ascontiguousarray(unit(normals), np.float32),
            np.ascontiguousarray(np.clip(np.rint(colours), 0, 255), np.uint8),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "Mesh | None":
        """Read what `to_bytes` wrote. None if it is damaged: zip's checksums catch changed bytes."""
        try:
            with np.load(io.BytesIO(data)) as arrays:
                return cls(*(arrays[name] for name in cls.__dataclass_fields__))
        except Exception:  # zipfile and numpy raise a dozen kinds of error, by where the damage lies
            return None

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **vars(self))
        return file.getvalue()

    def textured(self, picture: Image.Image, uvs: np.ndarray) -> "Mesh":
        """Return the mesh with an RGB picture laid on it by `uvs` (n_vertices, 2)."""
        file = io.BytesIO()
        picture.save(file, "JPEG", quality=95, subsampling=0)
        return replace(self, texture=np.frombuffer(file.getvalue(), np.uint8), uvs=np.array(uvs, np.float32, order="C"))

    def to_glb(self) -> bytes:
        """Return a binary glTF file, with a matt material."""
        import trimesh
        from trimesh.exchange.gltf import export_glb
        from trimesh.visual import TextureVisuals
        from trimesh.visual.material import PBRMaterial

        matt = PBRMaterial(metallicFactor=0, roughnessFactor=0.7)  # without a material it would be metal
        visual = TextureVisuals(material=matt)
        if len(self.texture):
            matt.baseColorTexture = Image.open(io.BytesIO(self.texture.tobytes()))
            visual.uv = self.uvs * (1, -1) + (0, 1)  # trimesh counts upwards
        else:
            srgb = self.colours / 255  # glTF's vertex colours are linear
            linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
            visual.vertex_attributes["color"] = np.rint(255 * np.c_[linear, np.ones(len(linear))]).astype(np.uint8)
        mesh = trimesh.Trimesh(self.vertices, self.faces, vertex_normals=self.normals, visual=visual, process=False)
        return export_glb(trimesh.Scene(mesh), include_normals=True)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors` (n, 3) at unit length. One of no length faces the front."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled = vectors / np.maximum(lengths, 1e-12)
    scaled[lengths[:, 0] < 1e-12] = (0, 0, 1)
    return scaled
