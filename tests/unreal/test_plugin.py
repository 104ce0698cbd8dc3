import json
import re

from dreamwalking.cli.unreal import PLUGIN


def test_the_command_copies_a_plugin_whose_core_also_builds_as_cpp20(cli, compile_cpp, tmp_path):
    project = tmp_path / "My Lab [è]" / "Lab.uproject"
    project.parent.mkdir()
    project.touch()
    cli("unreal", project)
    plugin = project.parent / "Plugins/DreamWalking"
    assert {path.name for path in project.parent.iterdir()} == {"Lab.uproject", "Plugins"}
    for module in json.loads((plugin / "DreamWalking.uplugin").read_text(encoding="utf-8"))["Modules"]:
        assert (plugin / "Source" / module["Name"] / f"{module['Name']}.Build.cs").is_file()
    first, *others = plugin.rglob("dw_*.cpp")
    compile_cpp("-std=c++20", "-fsyntax-only", *(f"-include{path}" for path in others), first)

    (plugin / "DreamWalking.uplugin").write_text("changed", encoding="utf-8")
    assert "Move it out" in cli("unreal", project.parent, fails=True).stderr
    assert (plugin / "DreamWalking.uplugin").read_text(encoding="utf-8") == "changed"


def test_the_command_refuses_a_folder_that_is_no_project(cli, tmp_path):
    assert "not an Unreal project" in cli("unreal", tmp_path, fails=True).stderr
    assert not (tmp_path / "Plugins").exists()


def test_the_recipes_name_exactly_the_parameters_that_the_stage_sets():
    """Niagara ignores a wrong name in silence."""
    code = (PLUGIN / "Source/DreamWalking/Private/DreamWalkingShapes.cpp").read_text(encoding="utf-8")
    recipes = (PLUGIN.parent / "docs/unreal.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`User\.(\w+)`", recipes)) == set(re.findall(r'FName\(TEXT\("(\w+)"', code)) != set()
