import io

import numpy as np
import pytest
import trimesh
from PIL import Image

from dreamwalking.base.errors import InputError
from dreamwalking.generation.backends import glb as module
from dreamwalking.generation.backends.glb import import_glb
from dreamwalking.generation.backends.textures import ALL_PIXELS, with_small_textures
from dreamwalking.generation.mesh import MAX_FACES


def glb(geometry):
    return geometry.export(file_type="glb")


def test_a_bare_mesh_is_centred_simplified_and_given_the_photos_colours(ball):
    speck = trimesh.creation.box([0.001] * 3).apply_translation((9, 9, 9))
    mesh = import_glb(glb(trimesh.creation.icosphere(6, 0.2).apply_translation((3, 2, 1)) + speck), ball)
    assert MAX_FACES / 2 < len(mesh.faces) <= MAX_FACES and len(mesh.to_glb()) < 1_000_000
    assert np.linalg.norm(mesh.vertices, axis=1) == pytest.approx(1, abs=0.01)
    assert (mesh.colours[mesh.vertices[:, 1] > 0.2] == (255, 0, 0)).all()
    assert (mesh.colours[mesh.vertices[:, 1] < -0.2] == (0, 0, 255)).all()


def test_a_coarse_inside_out_mesh_gains_vertices_and_faces_outwards(ball):
    box = trimesh.creation.box()
    box.invert()
    mesh = import_glb(glb(box), ball)
    assert len(mesh.faces) > MAX_FACES / 4
    assert np.sum(mesh.vertices * mesh.normals, axis=1).min() > 0.9


def test_other_axes_and_vertex_colours_are_honoured(ball):
    box = trimesh.creation.box((1, 2, 4))
    box.visual.vertex_colors = np.c_[200 * (box.vertices > 0), [255] * 8].astype(np.uint8)
    mesh = import_glb(glb(box), ball, "z", "x")
    assert np.ptp(mesh.vertices, axis=0) == pytest.approx((1, 2, 0.5))
    assert mesh.colours[mesh.vertices.sum(axis=1).argmax()].tolist() == [200, 200, 200]
    assert mesh.colours[(mesh.vertices @ (-1, -1, 1)).argmax()].tolist() == [200, 0, 0]


def test_each_part_of_a_scene_is_placed_by_its_node(ball):
    scene = trimesh.Scene(trimesh.creation.box())
    scene.add_geometry(trimesh.creation.box(), transform=trimesh.transformations.translation_matrix((3, 0, 0)))
    assert np.ptp(import_glb(glb(scene), ball).vertices, axis=0) == pytest.approx((2, 0.5, 0.5))


def test_a_coarse_textured_mesh_shows_its_texture(ball):
    texture = Image.new("RGB", (64, 64), "black")
    texture.paste("yellow", (16, 16, 48, 48))
    visual = trimesh.visual.TextureVisuals([(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99)], image=texture)
    square = trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)], visual=visual)
    mesh = import_glb(glb(square), ball)
    reach = np.abs(mesh.vertices).max(axis=1)
    assert (mesh.colours[reach < 0.4] == (255, 255, 0)).all() and not mesh.colours[reach > 0.6].any()


def test_a_real_scan_keeps_its_texture(ball, shared):
    red, green, blue = np.median(
        import_glb((shared / "data/meshes/mustard_bottle.glb").read_bytes(), ball).colours, axis=0
    )
    assert min(red, green) > blue + 60


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"<html>Sign in</html>",
        glb(trimesh.creation.box())[:-50],
        glb(trimesh.PointCloud(np.eye(3))),
        glb(trimesh.Trimesh(np.zeros((3, 3)), [(0, 1, 2)], process=False)),
    ],
    ids=["nothing", "a web page", "cut short", "points", "no area"],
)
def test_a_file_without_a_surface_is_refused(ball, data):
    with pytest.raises(InputError, match="GLB file"):
        import_glb(data, ball)


def test_a_mesh_past_the_limit_is_refused(ball, monkeypatch):
    monkeypatch.setattr(module, "MAX_GIVEN_FACES", 11)
    with pytest.raises(InputError, match="Lower its resolution"):
        import_glb(glb(trimesh.creation.box()), ball)


def test_a_small_file_of_many_instances_is_refused_before_it_is_loaded(ball, monkeypatch):
    scene = trimesh.Scene({"part": trimesh.creation.icosphere(5)})
    for node in range(200):
        scene.graph.update(f"copy {node}", geometry="part")
    data = glb(scene)
    monkeypatch.delattr(trimesh, "load_scene")
    with pytest.raises(InputError, match="over 3,000,000 faces"):
        import_glb(data, ball)


def textured(texture):
    visual = trimesh.visual.TextureVisuals([(0, 0), (1, 0), (1, 1)], image=texture)
    return trimesh.Trimesh([(0, 0, 0), (1, 0, 0), (1, 1, 0)], [(0, 1, 2)], visual=visual)


def test_a_texture_that_would_fill_the_memory_is_refused(ball):
    with pytest.raises(InputError, match=r"texture.*too large"):
        import_glb(glb(textured(Image.new("1", (7200, 7200)))), ball)


def test_a_texture_is_shrunk_by_how_many_nodes_will_copy_it():
    scene = trimesh.Scene({"part": textured(Image.new("RGB", (1024, 1024), "yellow"))})
    for node in range(63):
        scene.graph.update(f"copy {node}", geometry="part")
    parts = trimesh.load_scene(io.BytesIO(with_small_textures(glb(scene))), "glb").dump()
    textures = [part.visual.material.baseColorTexture for part in parts]
    assert sum(each.width * each.height for each in textures) == ALL_PIXELS
    assert textures[-1].getpixel((9, 9)) == (255, 255, 0)
