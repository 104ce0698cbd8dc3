"""The core's world, drawn from the participant's eye by render.cpp. Each picture is left in the test's folder."""

import numpy as np
import pytest
from PIL import Image

from dreamwalking.protocol.binary import Cloud, Group, cloud_frame
from dreamwalking.tests.protocol.fixtures.messages import SERVER

WIDTH, HEIGHT, FIELD_OF_VIEW_RAD = 360, 300, 1.9
EYE, CLOUD = np.array([0, 1.5, 2.1]), np.array([0, 1.4, 0])
HEADINGS, RING_M = (-0.72, -0.47, 0.47, 0.72), 6.6


@pytest.fixture
def see(probe, tmp_path):
    """Return `see(seconds)`: the picture that much later, looking straight ahead."""
    probe.do("stage", *EYE, 0, EYE[1], 0, FIELD_OF_VIEW_RAD, WIDTH, HEIGHT, CLOUD[1])

    def after(seconds):
        probe.play(seconds)
        pixels = np.frombuffer(bytes.fromhex(probe.ask("render")), np.uint8).reshape(HEIGHT, WIDTH, 3)
        Image.fromarray(pixels).save(tmp_path / f"{probe.now_s:05.1f}.png")
        return pixels.astype(int)

    return after


def around(picture, place, reach=1):
    """Return the pixels round a place in the world."""
    across, up, _ = np.subtract(place, EYE) * HEIGHT / 2 / np.tan(FIELD_OF_VIEW_RAD / 2) / (EYE[2] - place[2])
    row, column = int(HEIGHT / 2 - up), int(WIDTH / 2 + across)
    return picture[row - reach : row + reach + 1, column - reach : column + reach + 1]


def send_red_ball(probe, coherence):
    """A ball of half the cloud's reach, to the right of its middle."""
    outward = np.random.default_rng(0).normal(size=(30_000, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    header = Cloud(
        trial=3, confidence=1, coherence=coherence, groups=(Group(particles=30_000, probability=1, picture=""),)
    )
    frame = cloud_frame(header, outward / 2 + [0.5, 0, 0], outward, np.tile([230, 20, 20], (30_000, 1)))
    probe.do("binary", frame.to_bytes().hex())


def redness(pixels):
    return np.mean(pixels[..., 0] - pixels[..., 2])


def test_stars_shine_the_lamp_drifts_and_four_columns_rise_with_a_guess_and_fall_in_the_blackout(probe, see):
    def standing(picture):
        """Stone is less blue than the sky behind it."""
        tops = [around(picture, (RING_M * np.sin(h), 2.55, -RING_M * np.cos(h)), 0) for h in HEADINGS]
        return [bool(top[..., 0].sum() > 0.62 * top[..., 2].sum()) for top in tops]

    def lamp(picture):
        return np.unravel_index((picture[..., 0] - picture[..., 2])[: HEIGHT // 2].argmax(), (HEIGHT // 2, WIDTH))[1]

    probe.join()
    broken = see(1)
    sky = broken[: HEIGHT // 3].sum(axis=2)
    assert np.sum(sky > np.median(sky) + 30) > 50 and np.median(sky) < 90
    probe.get("cloud")
    whole = see(4)
    assert lamp(whole) > lamp(broken) + 5
    assert (standing(broken), standing(whole)) == ([False] * 4, [True] * 4)
    probe.get("imagine")
    assert not see(0.01).any()
    probe.get("ready", step=9)
    assert standing(see(1)) == [False] * 4
    probe.get("ready", step=10, phase="rest-open")
    assert not see(1).any()


def test_the_cloud_is_fog_or_its_shape_on_the_right_side_and_the_floor_reflects_it(probe, see):
    ball = CLOUD + np.array([0.33, 0, 0])
    probe.join("cloud")
    send_red_ball(probe, 0)
    fog = see(4)
    send_red_ball(probe, 1)
    firm = see(4)
    assert probe.view["particles"] == 30_000
    assert redness(around(fog, ball, 8)) < 0 and around(fog, CLOUD, 25)[..., 2].mean() > 55
    assert redness(around(firm, ball, 8)) > 100 > 0 > redness(around(firm, ball * [-1, 1, 1], 8))
    assert 10 < redness(around(firm, ball * [1, -0.85, 1], 4)) < redness(around(firm, ball, 8)) / 1.5
    probe.get("verdict", verdict=SERVER["verdict"]["verdict"] | {"outcome": "dissolve", "picture": None})
    assert redness(around(see(4), ball, 8)) < 0


def test_while_lag_is_measured_there_is_black_or_a_white_patch_and_nothing_else(probe, see):
    probe.join(phase="waiting", patch=False)
    assert not see(0.1).any()
    probe.get("ready", step=5, phase="waiting", patch=True)
    assert [(order["type"], order["step"]) for order in probe.play()] == [("shown", 5)]
    lit = see(0)
    assert set(np.unique(lit)) == {0, 255} and lit[HEIGHT // 2, WIDTH // 2].all() and 0.05 < lit.mean() / 255 < 0.5
    assert probe.view["main"] + probe.view["mark"] == []
