"""A coloured triangle mesh, in the one frame that every client expects."""

from dataclasses import dataclass

import numpy as np

# With 28 bytes a vertex and 12 a face, a mesh stays within a megabyte.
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

    def to_glb(self) -> bytes:
        """Return a binary glTF file, with a matt material."""
        import trimesh
        from trimesh.exchange.gltf import export_glb
        from trimesh.visual import TextureVisuals
        from trimesh.visual.material import PBRMaterial

        # glTF's vertex colours are linear, and without a material it would be metal.
        srgb = self.colours / 255
        linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        visual = TextureVisuals(material=PBRMaterial(metallicFactor=0, roughnessFactor=0.7))
        visual.vertex_attributes["color"] = np.rint(255 * np.c_[linear, np.ones(len(linear))]).astype(np.uint8)
        mesh = trimesh.Trimesh(self.vertices, self.faces, vertex_normals=self.normals, visual=visual, process=False)
        return export_glb(trimesh.Scene(mesh), include_normals=True)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors` (n, 3) at unit length. One of no length faces the front."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    scaled = vectors / np.maximum(lengths, 1e-12)
    scaled[lengths[:, 0] < 1e-12] = (0, 0, 1)
    return scaled
