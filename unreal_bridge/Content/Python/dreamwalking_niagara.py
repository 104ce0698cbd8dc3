"""Make a Niagara system for the cloud, as far as the editor's API reaches. docs/unreal.md has the rest.

Turn on the plugin Cascade To Niagara Converter, which holds that API, and enter `py dreamwalking_niagara.py`.
"""

from typing import Any

import unreal
from dreamwalking_assets import FOLDER, Graph, create, exists, having, require, save

NAME = "NS_Cloud"


def make_system() -> None:
    require(not exists(NAME), f"make {NAME}, because it exists")
    if not hasattr(unreal, "FXConverterUtilitiesLibrary"):
        raise RuntimeError("Turn on the plugin Cascade To Niagara Converter, and restart the editor.")
    tools = unreal.FXConverterUtilitiesLibrary
    system = create(NAME, unreal.NiagaraSystem, unreal.NiagaraSystemFactoryNew())
    builder = tools.create_system_conversion_context(system)
    emitter = builder.add_empty_emitter("Cloud")
    emitter.set_sim_target(unreal.NiagaraSimTarget.GPU_COMPUTE_SIM)
    emitter.set_local_space(True)

    def add(module: str, inputs: dict[str, Any]) -> None:
        asset = tools.create_asset_data(f"/Niagara/Modules/Emitter/{module}.{module}")
        script = emitter.find_or_add_module_script(
            module, unreal.CreateScriptContextArgs(asset), unreal.ScriptExecutionCategory.EMITTER_UPDATE
        )
        for name, value in inputs.items():
            require(script.set_parameter(name, value), f"set {name}")

    def choice(enum: str, value: str) -> Any:
        return tools.create_script_input_enum(f"/Niagara/Enums/{enum}.{enum}", value)

    # One loop that outlasts any session. With no Particle State module, no particle ever dies.
    life = {
        "Life Cycle Mode": choice("ENiagaraEmitterLifeCycleMode", "Self"),
        "Loop Behavior": choice("ENiagara_EmitterStateOptions", "Once"),
        "Loop Duration": tools.create_script_input_float(1e6),
    }
    add("EmitterState", life)
    count = tools.create_script_input_linked_parameter("User.Count", unreal.NiagaraScriptInputType.INT)
    add("SpawnBurst_Instantaneous", {"Spawn Count": count})
    emitter.add_renderer("Sprites", having(unreal.NiagaraSpriteRendererProperties(), material=_sprite()))
    builder.finalize()
    builder.cleanup()
    save(system)


def _sprite() -> Any:
    if exists("M_Sprite"):
        return unreal.EditorAssetLibrary.load_asset(f"{FOLDER}/M_Sprite")
    graph = Graph("M_Sprite", unreal.BlendMode.BLEND_TRANSLUCENT, used_with_niagara_sprites=True)
    colour = graph.node("ParticleColor")
    soft = "return Alpha * (1.0f - smoothstep(0.0f, 0.52f, length(Place - 0.5f)));"
    graph.output("EMISSIVE_COLOR", colour)
    graph.output("OPACITY", graph.code(soft, 1, {"Alpha": (colour, "A"), "Place": graph.node("TextureCoordinate")}))
    return graph.finish()


if __name__ == "__main__":
    make_system()
