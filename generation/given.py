"""Solids that a lab gives for its own stimuli: a model from a GLB file, or a card that bears the picture unchanged."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from ..base.errors import InputError
from .cutout import shrunk
from .mesh import Mesh

VIEWS_DEG, PITCH_DEG, VIEW_SIDE = (0, -35, 35), 20, 320
CARD_SIDE = 96
"""Vertices along each edge. Front and back together just fit a mesh's limit."""
CARD_DEPTH = 0.03
CARD_TEXTURE_SIDE = 1024


def rendered(glb: bytes) -> tuple[bytes, list[bytes]]:
    """Return a model as a file for `stored_mesh`, and PNG pictures of it from the front and from either side."""
    from .backends.glb import MAX_GIVEN_FACES, import_glb
    from .render import dense, draw

    try:
        mesh = import_glb(glb, Image.new("RGBA", (8, 8), "silver"), authored=True)
    except InputError:
        raise InputError(
            f"is not a whole GLB file with a surface of up to {MAX_GIVEN_FACES:,} faces. "
            "Export it again as binary glTF, without compression."
        ) from None
    files, points = [io.BytesIO() for _ in VIEWS_DEG], dense(mesh, VIEW_SIDE)
    span = 1.05 * float(np.linalg.norm(mesh.vertices, axis=1).max())
    for file, yaw_deg in zip(files, VIEWS_DEG, strict=True):
        draw(points, VIEW_SIDE, yaw_deg, span=span, pitch_deg=PITCH_DEG).save(file, "PNG")
    return mesh.to_bytes(), [file.getvalue() for file in files]


def stored_mesh(path: Path) -> Mesh:
    if mesh := path.is_file() and Mesh.from_bytes(path.read_bytes()):
        return mesh
    raise InputError(f"The model {path} is missing or damaged. Copy or build the catalogue again.")


def card(picture: Image.Image) -> Mesh:
    """Return a thin, closed slab. Its back bears the picture too, the right way round."""
    page = Image.new("RGBA", picture.size, "white")
    page.alpha_composite(picture.convert("RGBA"))
    colours = np.asarray(page.convert("RGB").resize((CARD_SIDE, CARD_SIDE), Image.Resampling.LANCZOS)).reshape(-1, 3)
    down, across = np.mgrid[1 : -1 : CARD_SIDE * 1j, -1 : 1 : CARD_SIDE * 1j].reshape(2, -1)
    depth = np.full(len(down), CARD_DEPTH * max(picture.size))
    front, turn = np.column_stack([across * picture.width, down * picture.height, depth]), np.array([-1, 1, -1])
    grid = np.arange(len(front)).reshape(CARD_SIDE, CARD_SIDE)
    rim, behind = (
        np.concatenate([each[0, :-1], each[:-1, -1], each[-1, :0:-1], each[:0:-1, 0], each[0, :1]])
        for each in (grid, grid[:, ::-1] + len(front))
    )
    faces = np.vstack([_faces(grid), _faces(grid + len(front)), _faces(np.stack([behind, rim]))])
    normals = np.repeat([[0.0, 0, 1], [0, 0, -1]], len(front), axis=0)
    mesh = Mesh.fitted(np.vstack([front, front * turn]), faces, normals, np.vstack([colours, colours]))
    uvs = np.column_stack([1 + across, 1 - down]) / 2
    return mesh.textured(shrunk(page.convert("RGB"), CARD_TEXTURE_SIDE), np.vstack([uvs, uvs]))


def _faces(grid: np.ndarray) -> np.ndarray:
    """Return triangles (n_faces, 3) over vertex numbers (n_rows, n_columns), as seen with the first row on top."""
    corners = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)
    return np.vstack([corners[:, [0, 1, 2]], corners[:, [0, 2, 3]]])
