"""The cloud's shader, run as C++, and compiled as HLSL."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from dreamwalking.cli.unreal import PLUGIN
from dreamwalking.protocol.binary import Cloud, Group, cloud_frame
from dreamwalking.tests.protocol.fixtures.messages import BINARY, SERVER

RIGHT_UP_FRONT = np.array([0.9, 0.6, 0.3])
IN_UNREAL_CM = 66 * np.array([-0.3, 0.9, 0.6])


def send_cloud(probe, coherence=1.0, groups=((400, 1.0),), place=RIGHT_UP_FRONT, trial=3):
    groups = tuple(Group(particles=count, probability=probability, picture="") for count, probability in groups)
    header = Cloud(trial=trial, confidence=groups[0].probability, coherence=coherence, groups=groups)
    points = np.tile(place, (sum(group.particles for group in groups), 1))
    probe.do("binary", cloud_frame(header, points, points, 100 + points).to_bytes().hex())


def distances_cm(probe, goal=IN_UNREAL_CM):
    return np.linalg.norm(np.array(probe.ask("sprites"))[:, :3] - goal, axis=1)


def test_the_share_of_particles_on_the_shape_grows_with_coherence(probe):
    probe.join("cloud")
    shares = []
    for coherence in (0, 0.25, 0.5, 0.75, 1):
        send_cloud(probe, coherence)
        probe.play(4)
        shares.append(np.mean(distances_cm(probe) < 12))
    assert shares[0] < 0.02 and shares[-1] > 0.9
    assert min(np.diff(shares)) > 0.1
    assert np.median(distances_cm(probe)) < 1


def test_hypotheses_keep_their_shares_within_the_budget_and_stand_apart(probe):
    probe.join("cloud")
    send_cloud(probe, groups=((1200, 0.6), (500, 0.25), (300, 0.15)), place=np.zeros(3))
    probe.play(4)
    across_cm = np.array(probe.ask("sprites"))[:, 1]
    leader, second, third = map(np.median, np.split(across_cm, [600, 850]))
    assert len(across_cm) == 1000
    assert second < -66 < leader < 66 < third


def test_a_better_shape_is_morphed_to_without_a_jump(probe):
    probe.join("cloud")
    send_cloud(probe)
    probe.play(4)
    for place in (-RIGHT_UP_FRONT, RIGHT_UP_FRONT * [1, -1, 1]):
        before = np.array(probe.ask("sprites"))[:, :3]
        send_cloud(probe, place=place)
        probe.play(0.001)
        assert np.median(distances_cm(probe, before)) < 12
        probe.play(1.5)
    probe.play(1)
    assert np.median(distances_cm(probe, IN_UNREAL_CM * [1, 1, -1])) < 1


@pytest.mark.parametrize(("outcome", "triangles"), [("dissolve", 0), ("given", 2)])
def test_a_wrong_guess_dissolves(probe, outcome, triangles):
    verdict = SERVER["verdict"]["verdict"] | {"outcome": outcome, "picture": "dog-1" if triangles else None}
    probe.join("verdict", verdict=verdict)
    send_cloud(probe)
    probe.do("binary", BINARY["solid"]["hex"])
    probe.play(3)
    assert (probe.view["particles"], probe.view["triangles"]) == (0, triangles)
    assert ("Given, not decoded" in probe.view["card"]) == (outcome == "given")


def test_the_right_kind_flows_into_the_given_object_before_that_turns_solid(probe):
    probe.join("kind")
    send_cloud(probe, 0.4)
    probe.play(4)
    probe.get("verdict", verdict=SERVER["verdict"]["verdict"] | {"outcome": "given", "right_kind": True})
    send_cloud(probe, 0.4, place=-RIGHT_UP_FRONT)
    probe.do("binary", BINARY["solid"]["hex"])
    probe.play(1.7)
    assert (probe.view["particles"], probe.view["triangles"]) == (400, 0)
    assert np.median(distances_cm(probe, -IN_UNREAL_CM)) < 1
    probe.play(2)
    assert probe.view["triangles"] == 2
    assert (probe.view["main"][0], "Given, not decoded" in probe.view["card"]) == ("Right kind", True)


def test_a_cloud_is_shown_for_its_own_trial_only(probe):
    probe.join("cloud")
    send_cloud(probe)
    for trial in range(10, 16):
        send_cloud(probe, groups=((trial, 1.0),), trial=trial)
    shown = []
    for trial in (3, 4, 15):
        probe.get("cloud", guess=SERVER["cloud"]["guess"] | {"trial": trial})
        probe.play(0.1)
        shown.append(probe.view["particles"])
    assert shown == [400, 0, 15]


def test_the_flow_has_curl_and_no_divergence(probe):
    for place in np.random.default_rng(0).uniform(-2, 2, (5, 3)):
        ahead, behind = ([probe.ask("flow", *(place + way * step)) for step in np.eye(3)] for way in (0.005, -0.005))
        jacobian = np.subtract(ahead, behind) / 0.01
        assert abs(np.trace(jacobian)) < 0.01
        assert np.abs(jacobian - jacobian.T).max() > 0.3


def test_the_shader_and_the_node_compile_as_hlsl_with_the_pins_that_the_recipe_lists(tmp_path):
    if not shutil.which("glslangValidator"):
        pytest.skip("needs Debian's glslang-tools")
    kinds = {"int32": "int", "float": "float", "Vector 2D": "float2", "Vector": "float3", "Linear Color": "float4"}
    recipe = (PLUGIN.parent / "docs/unreal.md").read_text(encoding="utf-8")
    pins = re.findall(r"\| (In|Out) \| `(\w+)` \| ([\w ]+) \|", recipe)
    inputs, outputs = (
        "".join(f"{kinds[kind]} {name};" for way, name, kind in pins if way == wanted) for wanted in ("In", "Out")
    )
    shader, node = (
        (PLUGIN / "Shaders" / name).read_text(encoding="utf-8") for name in ("DreamWalkingCloud.ush", "CustomNode.hlsl")
    )
    source = f"""{shader}
        cbuffer Inputs {{ {inputs} }};
        RWBuffer<float4> Result;
        [numthreads(1, 1, 1)] void main() {{ {outputs} {node} Result[0] = Colour + float4(Position, Size.x); }}"""
    (tmp_path / "cloud.hlsl").write_text(source, encoding="utf-8")
    command = ["glslangValidator", "-D", "-V", "-S", "comp", "-e", "main", "cloud.hlsl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout
