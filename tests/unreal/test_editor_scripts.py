"""The scripts of a new project, run in a stand-in for the editor. glslang then compiles their materials."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest

from dreamwalking.cli.unreal import PLUGIN, PROJECT
from dreamwalking.tests.unreal.fake_editor import Editor

PRIVATE = PLUGIN / "Source/DreamWalking/Private"
VERTEX_ONLY = ("PreSkinnedPosition", "PreSkinnedNormal")


def start(editor):
    editor.loading = True
    for folder in (PROJECT, PLUGIN):
        runpy.run_path(folder / "Content/Python/init_unreal.py")
    editor.tick()
    editor.loading = False
    editor.tick()


@pytest.fixture
def editor(monkeypatch):
    editor = Editor()
    monkeypatch.setitem(sys.modules, "unreal", editor.module)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(PLUGIN / "Content/Python")
    start(editor)
    yield editor
    del sys.modules["dreamwalking_assets"]


def source_of(name):
    return (PRIVATE / name).read_text(encoding="utf-8")


def floats(count):
    return f"float{count}" if count > 1 else "float"


class Translation:
    """A material as HLSL, with each Custom node made a function of its pins, as the engine does."""

    def __init__(self):
        self.parts, self.parameters = {}, set()

    def of(self, node, output, stage):
        """Return the type and the expression of one output."""
        inner = {pin: self.of(*source, "vertex" if node.kind == "VertexInterpolator" else stage)
                 for pin, source in node.sources.items()}  # fmt: skip
        if node.kind == "Custom":
            assert list(inner) == [pin.values["input_name"] for pin in node.values["inputs"]]
            kind, name = floats(int(node.values["output_type"].name[-1])), f"Custom{id(node)}"
            includes = [
                f'#include "{path.removeprefix("/Plugin/DreamWalking/")}"' for path in node.values["include_file_paths"]
            ]
            pins = ", ".join(f"{pin_kind} {pin}" for pin, (pin_kind, _) in inner.items())
            self.parts[name] = "\n".join([*includes, f"{kind} {name}({pins}) {{ {node.values['code']} }}"])
            return kind, f"{name}({', '.join(code for _, code in inner.values())})"
        if node.kind == "ComponentMask":
            mask = "".join(channel for channel in "rgba" if node.values[channel])
            return floats(len(mask)), f"{inner[''][1]}.{mask}"
        if node.kind in ("Transform", "VertexInterpolator"):
            return inner[""]
        assert stage == "vertex" or node.kind not in VERTEX_ONLY
        self.parameters.add(node.values.get("parameter_name"))
        if node.kind == "TextureObjectParameter":
            return "Texture2D", "AnyTexture"
        return ("float", "Any.a") if output else ("float2", "Any.xy") if "Coord" in node.kind else ("float3", "Any.rgb")

    def compile(self, material, folder):
        if not shutil.which("glslangValidator"):
            pytest.skip("needs Debian's glslang-tools")
        widths = {"MP_OPACITY": "float", "MP_OPACITY_MASK": "float"}
        total = []
        for wanted, source in material.sources.items():
            kind, code = self.of(*source, "vertex" if wanted == "MP_WORLD_POSITION_OFFSET" else "pixel")
            assert kind == widths.get(wanted, "float3")
            total.append(code)
        head = "Texture2D AnyTexture; cbuffer Inputs { float4 Any; };"
        tail = f"float4 main() : SV_Target {{ return float4({' + '.join(total)}, 1); }}"
        (folder / "material.hlsl").write_text("\n".join([head, *self.parts.values(), tail]), encoding="utf-8")
        command = ["glslangValidator", "-D", "-V", "-Od", "-S", "frag", "-e", "main", f"-I{PLUGIN / 'Shaders'}"]
        done = subprocess.run([*command, "material.hlsl"], cwd=folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0 and "WARNING" not in done.stdout, done.stdout


def test_the_first_start_saves_all_that_the_plugin_and_the_project_name_and_the_second_changes_nothing(editor):
    surfaces = re.findall(r'add\("(\w+)"', source_of("Core/dw_world.cpp"))
    inputs = re.findall(r'DreamWalkingAsset\(TEXT\("(\w+)"', source_of("DreamWalkingStage.cpp"))
    (level,) = set(re.findall(r"Map=(.+)\.", (PROJECT / "Config/DefaultEngine.ini").read_text(encoding="utf-8")))
    named = {f"/Game/DreamWalking/{name}" for name in [*inputs, *(f"M_{surface}" for surface in surfaces)]}
    assert set(editor.saved) == named | {level}
    assert editor.saved[level] == ["PlayerStart", "DreamWalkingStage"]
    before = dict(editor.saved)
    editor.saved.clear()
    start(editor)
    assert (editor.saved, editor.assets, editor.ticks) == ({}, before, [])


def test_the_context_maps_the_buttons_that_the_stage_reads_as_keys_in_other_projects(editor):
    mappings = editor.saved["/Game/DreamWalking/IMC_DreamWalking"].mappings
    reading = source_of("DreamWalkingStage.cpp").partition("dw::Buttons Buttons;")[2]
    parts = re.split(r"ValueOf\((\w+)Action\)", reading)[1:]
    keys = {
        (f"IA_DreamWalking{name}", key)
        for name, code in zip(parts[::2], parts[1::2], strict=True)
        for key in re.findall(r"OculusTouch_\w+", code)
    }
    assert {(action.name, key) for action, key in mappings} == keys
    assert len({action.values["action_description"] for action, _ in mappings}) == 5


def test_every_material_compiles_and_has_the_parameters_that_the_stage_sets(editor, tmp_path):
    set_by_stage = set(
        re.findall(r'(?:Set|SetTextureParameterValue)\(TEXT\("(\w+)"', source_of("DreamWalkingShapes.cpp"))
    )
    for material in (asset for path, asset in editor.saved.items() if "/M_" in path):
        (translation := Translation()).compile(material, tmp_path)
        assert translation.parameters - {None} == set_by_stage


def test_the_niagara_script_asks_for_its_plugin_and_then_makes_a_gpu_emitter_with_soft_sprites(editor, tmp_path):
    script = PLUGIN / "Content/Python/dreamwalking_niagara.py"
    with pytest.raises(RuntimeError, match="Cascade To Niagara Converter"):
        runpy.run_path(script, run_name="__main__")
    editor.turn_on_converter()
    runpy.run_path(script, run_name="__main__")
    emitter = editor.emitter
    assert (emitter.target, emitter.local) == ("GPU_COMPUTE_SIM", True)
    assert emitter.modules["SpawnBurst_Instantaneous"] == {"Spawn Count": "User.Count"}
    assert "/Game/DreamWalking/NS_Cloud" in editor.saved
    Translation().compile(emitter.renderer.values["material"], tmp_path)
