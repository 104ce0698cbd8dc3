import json
import re

import pytest

from dreamwalking.cli.unreal import PLUGIN, unreal


def test_the_command_copies_a_plugin_whose_core_also_builds_as_cpp20(cli, compile_cpp, tmp_path):
    project = tmp_path / "My Lab [è]" / "Lab.uproject"
    project.parent.mkdir()
    project.touch()
    cli("unreal", project)
    plugin = project.parent / "Plugins/DreamWalking"
    assert {path.name for path in project.parent.iterdir()} == {"Lab.uproject", "Plugins", "Config"}
    assert {path.name for path in plugin.iterdir()} == {"DreamWalking.uplugin", "Content", "Shaders", "Source"}
    for module in json.loads((plugin / "DreamWalking.uplugin").read_text(encoding="utf-8"))["Modules"]:
        assert (plugin / "Source" / module["Name"] / f"{module['Name']}.Build.cs").is_file()
    first, *others = plugin.rglob("dw_*.cpp")
    compile_cpp("-std=c++20", "-fsyntax-only", *(f"-include{path}" for path in others), first)

    (plugin / "DreamWalking.uplugin").write_text("changed", encoding="utf-8")
    assert "Move it out" in cli("unreal", project.parent, fails=True).stderr
    assert (plugin / "DreamWalking.uplugin").read_text(encoding="utf-8") == "changed"


def test_a_new_project_names_only_modules_and_classes_that_it_holds_and_is_never_overwritten(cli, tmp_path):
    folder = tmp_path / "Unreal Projects" / "lab è"
    cli("unreal", "--new", folder)
    (file,) = folder.glob("*.uproject")
    project = json.loads(file.read_text(encoding="utf-8"))
    (module,) = (each["Name"] for each in project["Modules"])
    for name in (f"{module}.Target.cs", f"{module}Editor.Target.cs", f"{module}/{module}.Build.cs"):
        assert module in (folder / "Source" / name).read_text(encoding="utf-8")
    assert {each["Name"] for each in project["Plugins"]} == {"DreamWalking", "OpenXR"}
    settings = "".join(path.read_text(encoding="utf-8") for path in (folder / "Config").iterdir())
    headers = "".join(path.read_text(encoding="utf-8") for path in folder.glob("Plugins/*/Source/*/Public/*.h"))
    (game_mode,) = re.findall(r"=/Script/DreamWalking\.(\w+)", settings)
    assert f"A{game_mode} : public AGameModeBase" in headers
    for line in ("bPackageForMetaQuest=True", "ThreadTargetFrameTime", "AlwaysCook", "+DefaultMappingContexts"):
        assert settings.count(line) == 1

    file.write_text("changed", encoding="utf-8")
    assert "not an empty folder" in cli("unreal", "--new", folder, fails=True).stderr
    assert file.read_text(encoding="utf-8") == "changed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("own", ["", '+DefaultMappingContexts=(InputMappingContext="/Game/Città.Città")\r\n'])
def test_a_project_keeps_its_settings_and_gets_a_default_context_only_if_it_has_one(tmp_path, encoding, own):
    (tmp_path / "Config").mkdir()
    (tmp_path / "Lab.uproject").touch()
    before = {
        "DefaultInput.ini": f"[/Script/EnhancedInput.EnhancedInputDeveloperSettings]\r\n{own}; no newline, è",
        "DefaultEngine.ini": "[WebSockets.LibWebSockets]\r\nThreadTargetFrameTimeInSeconds=0.001\r\n",
        "DefaultGame.ini": '+DirectoriesToAlwaysCook=(Path="/Game/DreamWalkingOld")\r\n',
    }
    for name, text in before.items():
        (tmp_path / "Config" / name).write_bytes(text.encode(encoding))
    for time in range(2):
        unreal(tmp_path)
        (tmp_path / "Plugins").rename(tmp_path / f"moved out {time}")
    after = {name: (tmp_path / "Config" / name).read_bytes().decode(encoding) for name in before}
    assert all(after[name].startswith(text) for name, text in before.items())
    assert after["DefaultEngine.ini"] == before["DefaultEngine.ini"]
    assert after["DefaultGame.ini"].count('"/Game/DreamWalking")\r\n') == 1
    assert after["DefaultInput.ini"].count("IMC_DreamWalking.") == bool(own)


def test_the_command_refuses_a_folder_that_is_no_project(cli, tmp_path):
    assert "not an Unreal project" in cli("unreal", tmp_path, fails=True).stderr
    assert not (tmp_path / "Plugins").exists()


def test_the_recipe_names_exactly_the_parameters_that_the_stage_sets():
    """Niagara ignores a wrong name in silence."""
    code = (PLUGIN / "Source/DreamWalking/Private/DreamWalkingShapes.cpp").read_text(encoding="utf-8")
    recipe = (PLUGIN.parent / "docs/unreal.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`User\.(\w+)`", recipe)) == set(re.findall(r'FName\(TEXT\("(\w+)"', code)) != set()
