import io

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from dreamwalking.base.errors import InputError
from dreamwalking.generation.built_in.forms import FORMS, USUAL, form_of
from dreamwalking.generation.built_in.inflate import inflate
from dreamwalking.generation.cutout import cut_out, is_cut_out
from dreamwalking.generation.mesh import Mesh
from dreamwalking.generation.particles import fog, scatter, share


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def drawn(draw):
    """An antialiased white drawing on clear black."""
    alpha = Image.new("L", (512, 512))
    draw(ImageDraw.Draw(alpha))
    alpha = alpha.reduce(4)
    return Image.merge("RGBA", [alpha.point(lambda value: min(255, 2 * value))] * 3 + [alpha])


@pytest.fixture(scope="module")
def sphere(ball):
    return inflate(cut_out(ball), FORMS["round"])


def test_a_disc_becomes_a_ball_with_outward_normals(sphere):
    assert solid(sphere).is_watertight
    assert solid(sphere).volume == pytest.approx(4 / 3 * np.pi, rel=0.05)
    assert np.linalg.norm(sphere.vertices, axis=1) == pytest.approx(1, abs=0.04)
    assert np.sum(sphere.vertices * sphere.normals, axis=1).min() > 0.85


def test_the_top_of_the_picture_is_up_and_its_left_is_left(ball, sphere):
    assert (sphere.colours[sphere.vertices[:, 1] > 0.2] == (255, 0, 0)).all()
    turned = inflate(cut_out(ball.rotate(90)))
    assert (turned.colours[turned.vertices[:, 0] < -0.2] == (255, 0, 0)).all()


def test_a_bar_becomes_a_round_rod():
    mesh = inflate(cut_out(drawn(lambda draw: draw.rectangle((20, 220, 490, 290), 255))), FORMS["round"])
    _, height, depth = np.ptp(mesh.vertices, axis=0)
    assert depth == pytest.approx(height, rel=0.1)


def test_a_hole_and_a_line_one_pixel_wide_are_kept_without_a_dark_fringe():
    def ring_on_a_stalk(draw):
        draw.ellipse((130, 10, 380, 260), outline=255, width=50)
        draw.line((255, 250, 300, 500), 255, width=5)

    mesh = inflate(cut_out(drawn(ring_on_a_stalk)))
    assert (solid(mesh).body_count, solid(mesh).euler_number) == (1, 0)
    assert np.ptp(mesh.vertices[:, 0]) == pytest.approx(2 * 250 / 490, abs=0.05)
    assert mesh.colours.min() > 240


def test_the_background_that_an_outline_takes_in_does_not_colour_the_flank():
    picture = Image.new("RGBA", (128, 128))
    ImageDraw.Draw(picture).ellipse((8, 8, 120, 120), fill="white")
    rim = np.asarray(picture.getchannel("A").filter(ImageFilter.MinFilter(3))) == 0
    pixels = np.array(picture)
    pixels[rim, :3] = 0
    assert inflate(cut_out(Image.fromarray(pixels))).colours.min() > 200


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.floats(0.05, 0.95), st.sampled_from([3, 255]))
def test_any_silhouette_gives_a_closed_body_inside_the_cube(seed, rows, columns, density, opacity):
    form = list(FORMS.values())[seed % len(FORMS)]
    pixels = np.zeros((rows + 1, columns, 4), np.uint8)
    pixels[1:, :, 3] = opacity * (np.random.default_rng(seed).random((rows, columns)) < density)
    pixels[1, 0, 3] = opacity
    mesh = inflate(cut_out(Image.fromarray(pixels)), form, 900)
    assert solid(mesh).is_watertight and solid(mesh).is_winding_consistent and solid(mesh).volume > 0
    assert np.abs(mesh.vertices).max() == pytest.approx(1)
    assert np.linalg.norm(mesh.normals, axis=1) == pytest.approx(1, abs=1e-5)


def test_even_lace_stays_near_a_megabyte():
    pixels = np.zeros((200, 200, 4), np.uint8)
    pixels[::6] = pixels[:, ::6] = 255
    assert len(inflate(cut_out(Image.fromarray(pixels))).to_glb()) < 1_200_000


def test_an_opaque_alpha_channel_is_no_cut_out(ball):
    assert is_cut_out(ball)
    assert not is_cut_out(ball.convert("RGB").convert("RGBA"))


def test_a_transparent_picture_is_refused():
    with pytest.raises(InputError, match="wholly transparent"):
        cut_out(Image.new("RGBA", (9, 9)))


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK", "P"])
def test_any_photo_has_a_fog_that_lies_on_no_surface(mode, size):
    positions = fog(Image.new(mode, size), 5000).positions
    near, far = np.percentile(np.linalg.norm(positions, axis=1), [10, 90])
    assert far > 2.5 * near and np.abs(positions).max() <= 1


def test_thickness_follows_the_kind_of_thing(ball):
    pizza, guitar, horse, orange = (form_of(wnid) for wnid in ("n07873807", "n03467517", "n02374451", "n07747607"))
    depths = [np.ptp(inflate(cut_out(ball), form, 900).vertices[:, 2]) / 2 for form in (pizza, guitar, horse, orange)]
    assert depths == sorted(set(depths)) and depths[0] < 0.15 and depths[-1] > 0.95
    assert form_of("a lab's own") == USUAL


def test_a_can_is_as_square_from_the_side_as_from_the_front():
    mesh = inflate(cut_out(drawn(lambda draw: draw.rectangle((100, 40, 400, 470), 255))), FORMS["turned"])
    shoulders = mesh.vertices[mesh.vertices[:, 1] > 0.75]
    assert np.ptp(shoulders[:, 2]) > 0.85 * np.ptp(shoulders[:, 0])


def test_a_pattern_runs_round_the_flank_unsmeared():
    rows, columns = np.indices((256, 256))
    squares, disc = 255 * ((rows // 16 + columns // 16) % 2), 255 * (np.hypot(rows - 128, columns - 128) < 120)
    mesh = inflate(cut_out(Image.fromarray(np.dstack([squares] * 3 + [disc]).astype(np.uint8))), FORMS["round"])
    for across, towards in [(0, 2), (2, 0)]:
        band = (mesh.vertices[:, towards] > 0.85) & (np.abs(mesh.vertices[:, 1] - 0.07) < 0.025)
        dark = mesh.colours[band, 0][np.argsort(mesh.vertices[band, across])] < 128
        assert np.count_nonzero(np.diff(dark)) >= 4 and mesh.colours[band].std() > 90


def test_a_glb_holds_the_surface_with_its_texture_or_linear_colours_and_a_matt_material(sphere):
    def read(mesh):
        (part,) = trimesh.load_scene(io.BytesIO(mesh.to_glb()), "glb", process=False).geometry.values()
        assert np.array_equal(part.vertices, mesh.vertices) and np.array_equal(part.faces, mesh.faces)
        assert part.visual.material.metallicFactor == 0
        return part.visual

    assert np.abs(read(sphere).to_color().vertex_colors[:, :3].astype(int) - sphere.colours).mean() < 3
    plain = Mesh.fitted(sphere.vertices, sphere.faces, sphere.normals, np.full(sphere.colours.shape, (128, 0, 255)))
    assert (read(plain).vertex_attributes["color"] == (55, 0, 255, 255)).all()


def test_any_prefix_of_the_particles_is_even_over_the_surface(sphere):
    particles = scatter(sphere, 30_000)
    assert [(part.shape, part.dtype) for part in vars(particles).values()] == [
        ((30_000, 3), kind) for kind in (np.float32, np.float32, np.uint8)
    ]
    assert np.linalg.norm(particles.positions, axis=1) == pytest.approx(1, abs=0.04)
    for axis in range(3):  # equal slices of a sphere have equal areas
        assert np.histogram(particles.positions[:2000, axis], 5, (-1, 1))[0] == pytest.approx(400, abs=70)
    assert (particles.colours[particles.positions[:, 1] < -0.2] == (0, 0, 255)).all()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.integers(0, 30_000))
def test_shares_add_up_and_follow_the_probabilities(probabilities, total):
    counts = share(probabilities, total)
    assert sum(counts) == total
    if any(probabilities):
        assert counts == pytest.approx(np.divide(probabilities, sum(probabilities)) * total, abs=1)
