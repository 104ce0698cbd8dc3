"""Turn another program's GLB file into a Mesh: upright, centred, coloured and of a size that can be sent."""

import io
from collections import Counter
from typing import Any

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial import KDTree
from trimesh.visual import ColorVisuals, TextureVisuals, uv_to_color

from ...base.errors import InputError
from ..built_in.projection import project
from ..mesh import MAX_FACES, MAX_VERTICES, Mesh
from ..settings import Axis
from .textures import document_of, with_small_textures

MAX_GIVEN_FACES = 3_000_000
MAX_PARTS = 10_000
TRIANGLES = 4  # glTF's mode for separate triangles; a strip has a face for each corner
SPECK = 0.002  # of the largest piece's area


def import_glb(glb: bytes, cutout: Image.Image, up: Axis = "y", front: Axis = "z", authored: bool = False) -> Mesh:
    """Return the file's surface, in its own colours if it has any, and otherwise in the cut-out's."""
    parts = list(map(_as_authored, _parts(glb))) if authored else _parts(glb)
    # Colour is held by vertices, so a coarse mesh needs more of them.
    while 4 * sum(len(part.faces) for part in parts) <= MAX_FACES:
        parts = [_subdivided(part) for part in parts]
    painted = [_colours(part) for part in parts]
    y, z = _direction(up), _direction(front)
    given = np.vstack([part.vertices for part in parts]) @ np.stack([np.cross(y, z), y, z], axis=1)
    given = (given - given.min(axis=0)) / np.ptp(given, axis=0).max()  # welding's tolerance is absolute
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = np.vstack([part.faces + start for part, start in zip(parts, starts, strict=False)])
    surface = _simplified(trimesh.Trimesh(given, faces))
    if surface.is_watertight and surface.volume < 0:
        surface.invert()

    vertices, normals = np.asarray(surface.vertices), np.asarray(surface.vertex_normals)
    down_across = vertices[:, 1::-1] * (-1, 1)
    places = (down_across - down_across.min(axis=0)) / np.maximum(np.ptp(down_across, axis=0), 1e-9)
    colours = project(cutout.crop(cutout.getbbox()), places, normals)
    own = np.vstack(painted)[KDTree(given).query(vertices)[1]]
    return Mesh.fitted(vertices, surface.faces, normals, np.where(np.isnan(own), colours, own))


def _parts(glb: bytes) -> list[trimesh.Trimesh]:
    """Return the file's triangle meshes, each where its node puts it."""
    cure = "Look at the back end's log, and check that it writes binary glTF."
    try:
        _check_size(document_of(glb))
        geometry = trimesh.load_scene(io.BytesIO(with_small_textures(glb)), "glb", process=False).dump()
        parts = [part for part in geometry if isinstance(part, trimesh.Trimesh) and len(part.faces)]
        usable = all(np.isfinite(part.vertices).all() for part in parts) and sum(part.area for part in parts) > 0
    except InputError:
        raise
    except Exception:  # trimesh raises whatever the damage leads to
        raise InputError(f"The back end's {len(glb):,} bytes are not a whole GLB file. {cure}") from None
    if not usable:
        raise InputError(f"The back end's GLB file holds no usable surface. {cure}")
    return parts


def _as_authored(part: trimesh.Trimesh) -> trimesh.Trimesh:
    """A modelling program keeps to glTF: with no texture, a colour is the material's times the vertex's, linear."""
    visual = part.visual
    if isinstance(visual, TextureVisuals) and _texture(visual) is not None:
        return part
    own, factor = _colours(part) / 255, getattr(getattr(visual, "material", None), "baseColorFactor", None)
    if factor is None and np.isnan(own).all():
        return part
    linear = np.nan_to_num(own, nan=1) * (1 if factor is None else factor[:3] / 255)
    srgb = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return trimesh.Trimesh(part.vertices, part.faces, vertex_colors=np.rint(255 * srgb).astype(np.uint8), process=False)


def _check_size(document: dict[str, Any]) -> None:
    """Count from the file's header alone. A small file can name one array many times, and each use becomes a copy."""
    accessors, nodes = document.get("accessors", []), document.get("nodes", [])
    uses = Counter(node["mesh"] for node in nodes if "mesh" in node)
    faces = vertices = parts = 0
    for number, mesh in enumerate(document.get("meshes", [])):
        for primitive in mesh["primitives"]:
            copies = max(uses[number], 1)
            points = max(accessors[each]["count"] for each in primitive["attributes"].values())
            corners = accessors[primitive["indices"]]["count"] if "indices" in primitive else points
            faces += copies * (corners // 3 if primitive.get("mode", TRIANGLES) == TRIANGLES else corners)
            vertices, parts = vertices + copies * points, parts + copies
    # An array with no data behind it is read as zeros, whether or not anything uses it.
    numbers = sum(abs(accessor["count"]) for accessor in accessors)
    if faces > MAX_GIVEN_FACES or vertices > 3 * MAX_GIVEN_FACES or numbers > 12 * MAX_GIVEN_FACES:
        raise InputError(f"The back end's mesh has over {MAX_GIVEN_FACES:,} faces. Lower its resolution.")
    if max(parts, len(nodes)) > MAX_PARTS:
        raise InputError(f"The back end's mesh has over {MAX_PARTS:,} parts. Join them.")


def _subdivided(part: trimesh.Trimesh) -> trimesh.Trimesh:
    """Split each face in four, keeping the colours."""
    visual = part.visual
    if isinstance(visual, TextureVisuals) and _texture(visual) is not None:
        return part.subdivide()
    both, faces = trimesh.remesh.subdivide(np.hstack([part.vertices, _colours(part)]), part.faces)[:2]
    colours = None if np.isnan(both).any() else both[:, 3:].round().astype(np.uint8)
    return trimesh.Trimesh(both[:, :3], faces, vertex_colors=colours, process=False)


def _texture(visual: TextureVisuals) -> Image.Image | None:
    return None if visual.uv is None else getattr(visual.material, "baseColorTexture", None)


def _colours(part: trimesh.Trimesh) -> np.ndarray:
    """Return the part's own colours (n_vertices, 3), or NaN if it has none.

    Vertex colours are taken as sRGB. glTF says linear, but generators write their pictures' values unchanged.
    """
    visual = part.visual
    if isinstance(visual, ColorVisuals) and visual.defined:
        return np.asarray(visual.vertex_colors, float)[:, :3]
    if isinstance(visual, TextureVisuals):
        if (texture := _texture(visual)) is not None:
            return np.asarray(uv_to_color(visual.uv, texture), float)[:, :3]
        if (colours := visual.vertex_attributes.get("color")) is not None:
            full = np.iinfo(colours.dtype).max if colours.dtype.kind == "u" else 1
            return np.asarray(colours, float)[:, :3] * (255 / full)
    return np.full((len(part.vertices), 3), np.nan)


def _simplified(surface: trimesh.Trimesh) -> trimesh.Trimesh:
    """Return the surface within the limits, and without the floating specks that would throw off its centre."""
    pieces = trimesh.graph.connected_component_labels(surface.edges, len(surface.vertices))[surface.faces[:, 0]]
    areas = np.bincount(pieces, surface.area_faces)
    surface.update_faces(areas[pieces] >= SPECK * areas.max())
    surface.remove_unreferenced_vertices()
    for _ in range(4):
        excess = max(len(surface.faces) / MAX_FACES, len(surface.vertices) / MAX_VERTICES)
        if excess <= 1:
            return surface
        surface = surface.simplify_quadric_decimation(face_count=int(0.97 * len(surface.faces) / excess))
    raise InputError(f"The back end's mesh cannot be simplified to {MAX_FACES:,} faces. Lower its resolution.")


def _direction(axis: Axis) -> np.ndarray:
    return np.eye(3)["xyz".index(axis[-1])] * (-1 if axis.startswith("-") else 1)
