"""Make what the stage needs and text cannot hold: its materials, its input assets and a level.

This runs in Unreal's editor. An asset that exists is left alone, so it may be edited, or deleted to have it made anew.
"""

from collections.abc import Callable
from typing import Any

import unreal

FOLDER = "/Game/DreamWalking"
LEVEL = f"{FOLDER}/Dream"
SHADER = "/Plugin/DreamWalking/DreamWalkingWorld.ush"
NOW = ("Eye", "Centre", "Lamp", "Glow", "Form", "Change", "Display", "Pose")
"""The fields of DwNow."""
SURFACES = {
    "Sky": unreal.BlendMode.BLEND_OPAQUE,
    "Columns": unreal.BlendMode.BLEND_OPAQUE,
    "Patch": unreal.BlendMode.BLEND_OPAQUE,
    "Solid": unreal.BlendMode.BLEND_MASKED,
    "Stars": unreal.BlendMode.BLEND_ALPHA_COMPOSITE,
    "Lamp": unreal.BlendMode.BLEND_ALPHA_COMPOSITE,
    "Floor": unreal.BlendMode.BLEND_ALPHA_COMPOSITE,
    "Cloud": unreal.BlendMode.BLEND_ALPHA_COMPOSITE,
}
ACTIONS = {
    "Press": ("Right_A_Click", "Left_X_Click"),
    "Speak": ("Right_B_Click", "Left_Y_Click"),
    "Undo": ("Right_Thumbstick_Click", "Left_Thumbstick_Click"),
    "Drop": ("Right_Grip_Click", "Left_Grip_Click"),
    "Stick": ("Right_Thumbstick_X", "Left_Thumbstick_X"),
}


def when_ready(work: Callable[[], None]) -> None:
    """Call `work` once the editor is up and knows its assets. A commandlet, such as the cook, never gets there."""

    def tick(_: float) -> None:
        if not unreal.AssetRegistryHelpers.get_asset_registry().is_loading_assets():
            unreal.unregister_slate_post_tick_callback(handle)
            work()

    handle = unreal.register_slate_post_tick_callback(tick)


def make_missing() -> None:
    if not exists("IMC_DreamWalking"):
        _make_context()
    for surface in SURFACES:
        if not exists(f"M_{surface}"):
            _make_surface(surface)


def make_level() -> None:
    """Make and open a level that holds the stage. The level that is open is closed without being saved."""
    if exists("Dream"):
        return
    levels = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    require(levels.new_level(LEVEL), f"make {LEVEL}")
    actors.spawn_actor_from_class(unreal.PlayerStart, unreal.Vector(0, 0, 0))
    actors.spawn_actor_from_class(unreal.DreamWalkingStage, unreal.Vector(210, 0, 140))
    require(levels.save_current_level(), f"save {LEVEL}")


def exists(name: str) -> bool:
    return unreal.EditorAssetLibrary.does_asset_exist(f"{FOLDER}/{name}")


def create(name: str, kind: Any, factory: Any, **properties: Any) -> Any:
    asset = unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, FOLDER, kind, factory)
    return having(require(asset, f"make {name}"), **properties)


def save(asset: Any) -> None:
    require(unreal.EditorAssetLibrary.save_loaded_asset(asset, False), f"save {asset.get_name()}")


def having(target: Any, **properties: Any) -> Any:
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


def require(result: Any, deed: str) -> Any:
    """The editor's functions report a failure only by what they return."""
    if not result:
        raise RuntimeError(f"DreamWalking could not {deed}. Restart the editor without saving to try again.")
    return result


class Graph:
    """An unlit, two-sided material under construction."""

    def __init__(self, name: str, blend: Any, **properties: Any) -> None:
        self._material = create(
            name,
            unreal.Material,
            unreal.MaterialFactoryNew(),
            blend_mode=blend,
            shading_model=unreal.MaterialShadingModel.MSM_UNLIT,
            two_sided=True,
            # On a Quest, pixels would be worked out in half precision, which breaks the noise.
            float_precision_mode=unreal.MaterialFloatPrecisionMode.MFPM_FULL,
            **properties,
        )

    def node(self, kind: str, source: Any = None, **properties: Any) -> Any:
        expression = getattr(unreal, f"MaterialExpression{kind}")
        node = having(
            unreal.MaterialEditingLibrary.create_material_expression(self._material, expression), **properties
        )
        if source is not None:
            self._join(source, node, "")
        return node

    def code(self, code: str, width: int, inputs: dict[str, Any]) -> Any:
        node = self.node(
            "Custom",
            code=code,
            output_type=getattr(unreal.CustomMaterialOutputType, f"CMOT_FLOAT{width}"),
            include_file_paths=[SHADER],
            inputs=[having(unreal.CustomInput(), input_name=name) for name in inputs],
        )
        for name, source in inputs.items():
            self._join(source, node, name)
        return node

    def output(self, name: str, source: Any) -> None:
        wanted = getattr(unreal.MaterialProperty, f"MP_{name}")
        require(unreal.MaterialEditingLibrary.connect_material_property(source, "", wanted), f"connect {name}")

    def finish(self) -> Any:
        unreal.MaterialEditingLibrary.layout_material_expressions(self._material)
        unreal.MaterialEditingLibrary.recompile_material(self._material)
        save(self._material)
        return self._material

    def _join(self, source: Any, node: Any, pin: str) -> None:
        """`source` is a node, for its first output, or a node and the name of another."""
        source, output = source if isinstance(source, tuple) else (source, "")
        joined = unreal.MaterialEditingLibrary.connect_material_expressions(source, output, node, pin)
        require(joined, f"connect {source.get_name()} to {node.get_name()}")


def _make_surface(surface: str) -> None:
    """Every material is the same graph round the shader's two functions for that surface."""
    graph = Graph(f"M_{surface}", SURFACES[surface])
    now = {name: graph.node("VectorParameter", parameter_name=name) for name in NOW}
    gather = "DwNow Now;\n" + "".join(f"Now.{name} = {name};\n" for name in NOW)
    mesh = {
        "Position": graph.node("PreSkinnedPosition"),
        "Normal": graph.node("PreSkinnedNormal"),
        "Colour": graph.node("VertexColor"),
        "Table": graph.node("TextureObjectParameter", parameter_name="Table"),
    }
    vertex = f"{gather}DwSource From;\nFrom.Position = Position;\nFrom.Normal = Normal;\nFrom.Colour = Colour;\n"
    vertex += f"DwVertex Result = Dw{surface}Vertex(From, Table, Now);\n"

    offset = graph.node(
        "Transform",
        graph.code(f"{vertex}return Result.Place - Position;", 3, mesh | now),
        transform_source_type=unreal.MaterialVectorCoordTransformSource.TRANSFORMSOURCE_LOCAL,
        transform_type=unreal.MaterialVectorCoordTransform.TRANSFORM_WORLD,
    )
    graph.output("WORLD_POSITION_OFFSET", offset)
    passed = {
        name: graph.node("VertexInterpolator", graph.code(f"{vertex}return Result.{name};", 3, mesh | now))
        for name in "ABC"
    }
    pixel = graph.code(f"{gather}return Dw{surface}Pixel(A, B, C, Now);", 4, passed | now)
    graph.output("EMISSIVE_COLOR", graph.node("ComponentMask", pixel, r=True, g=True, b=True, a=False))
    if SURFACES[surface] != unreal.BlendMode.BLEND_OPAQUE:
        cover = "OPACITY_MASK" if SURFACES[surface] == unreal.BlendMode.BLEND_MASKED else "OPACITY"
        graph.output(cover, graph.node("ComponentMask", pixel, r=False, g=False, b=False, a=True))
    graph.finish()


def _make_context() -> None:
    """OpenXR needs each action, and the context, to have a description of its own."""
    context = create(
        "IMC_DreamWalking",
        unreal.InputMappingContext,
        unreal.InputMappingContext_Factory(),
        context_description="DreamWalking",
    )
    for name, buttons in ACTIONS.items():
        for button in buttons:
            context.map_key(_action(name), having(unreal.Key(), key_name=f"OculusTouch_{button}"))
    save(context)


def _action(name: str) -> Any:
    asset = f"IA_DreamWalking{name}"
    if exists(asset):
        return unreal.EditorAssetLibrary.load_asset(f"{FOLDER}/{asset}")
    action = create(
        asset,
        unreal.InputAction,
        unreal.InputAction_Factory(),
        value_type=unreal.InputActionValueType.AXIS1D if name == "Stick" else unreal.InputActionValueType.BOOLEAN,
        action_description=f"DreamWalking {name}",
        consume_input=False,
    )
    save(action)
    return action
