"""A stand-in for the editor's `unreal` module, with what its sources and Python reference say of the parts in use.

As in the editor, an unknown property raises, while a connection to an unknown pin only returns False.
"""

from enum import Enum
from types import SimpleNamespace

ENUMS = {
    "BlendMode": "BLEND_OPAQUE BLEND_MASKED BLEND_TRANSLUCENT BLEND_ADDITIVE BLEND_ALPHA_COMPOSITE",
    "MaterialShadingModel": "MSM_UNLIT MSM_DEFAULT_LIT",
    "MaterialFloatPrecisionMode": "MFPM_DEFAULT MFPM_FULL MFPM_HALF",
    "CustomMaterialOutputType": "CMOT_FLOAT1 CMOT_FLOAT2 CMOT_FLOAT3 CMOT_FLOAT4",
    "MaterialProperty": "MP_EMISSIVE_COLOR MP_OPACITY MP_OPACITY_MASK MP_WORLD_POSITION_OFFSET",
    "MaterialVectorCoordTransformSource": "TRANSFORMSOURCE_TANGENT TRANSFORMSOURCE_LOCAL TRANSFORMSOURCE_WORLD",
    "MaterialVectorCoordTransform": "TRANSFORM_TANGENT TRANSFORM_LOCAL TRANSFORM_WORLD",
    "InputActionValueType": "BOOLEAN AXIS1D AXIS2D",
    "NiagaraSimTarget": "CPU_SIM GPU_COMPUTE_SIM",
    "NiagaraScriptInputType": "INT FLOAT",
    "ScriptExecutionCategory": "EMITTER_SPAWN EMITTER_UPDATE PARTICLE_SPAWN PARTICLE_UPDATE",
}
PROPERTIES = {
    "Material": "blend_mode shading_model two_sided float_precision_mode used_with_niagara_sprites",
    "InputAction": "value_type action_description consume_input",
    "InputMappingContext": "context_description",
    "Key": "key_name",
    "CustomInput": "input_name",
    "NiagaraSpriteRendererProperties": "material",
    "MaterialExpressionCustom": "code output_type include_file_paths inputs",
    "MaterialExpressionVectorParameter": "parameter_name",
    "MaterialExpressionTextureObjectParameter": "parameter_name",
    "MaterialExpressionComponentMask": "r g b a",
    "MaterialExpressionTransform": "transform_source_type transform_type",
}
PLAIN = """MaterialFactoryNew InputAction_Factory InputMappingContext_Factory NiagaraSystem NiagaraSystemFactoryNew
    PlayerStart DreamWalkingStage LevelEditorSubsystem EditorActorSubsystem MaterialExpressionVertexInterpolator
    MaterialExpressionPreSkinnedPosition MaterialExpressionPreSkinnedNormal MaterialExpressionVertexColor
    MaterialExpressionParticleColor MaterialExpressionTextureCoordinate"""
ONE_INPUT = ("ComponentMask", "Transform", "VertexInterpolator")
MODULES = {
    "EmitterState": ("Life Cycle Mode", "Loop Behavior", "Loop Duration"),
    "SpawnBurst_Instantaneous": ("Spawn Count", "Spawn Time"),
}


class Object:
    def __init__(self):
        self.kind = type(self).__name__.removeprefix("MaterialExpression")
        self.name, self.values, self.sources, self.mappings = self.kind, {}, {}, []

    def get_name(self):
        return self.name

    def set_editor_property(self, name, value):
        if name not in PROPERTIES.get(type(self).__name__, "").split():
            raise Exception(f"Failed to find property '{name}'")
        self.values[name] = value

    def map_key(self, action, key):
        self.mappings.append((action, key.values["key_name"]))


class Editor:
    """`saved` is what is on disk. An asset that is made and not saved exists only until the editor restarts."""

    def __init__(self):
        self.assets, self.saved, self.actors, self.ticks, self.loading, self.emitter = {}, {}, [], [], True, None
        names = {name: Enum(name, members) for name, members in ENUMS.items()}
        names |= {name: type(name, (Object,), {}) for name in [*PROPERTIES, *PLAIN.split()]}
        levels = SimpleNamespace(new_level=self._new_level, save_current_level=self._save_level)
        actors = SimpleNamespace(spawn_actor_from_class=lambda kind, place: self.actors.append(kind.__name__))
        self.module = SimpleNamespace(
            **names,
            Vector=lambda x, y, z: (x, y, z),
            register_slate_post_tick_callback=lambda call: self.ticks.append(call) or call,
            unregister_slate_post_tick_callback=self.ticks.remove,
            get_editor_subsystem=lambda kind: levels if kind.__name__ == "LevelEditorSubsystem" else actors,
            AssetRegistryHelpers=SimpleNamespace(
                get_asset_registry=lambda: SimpleNamespace(is_loading_assets=lambda: self.loading)
            ),
            AssetToolsHelpers=SimpleNamespace(get_asset_tools=lambda: SimpleNamespace(create_asset=self._create)),
            EditorAssetLibrary=SimpleNamespace(
                does_asset_exist=lambda path: not self.loading and path in self.assets,
                load_asset=self.assets.get,
                save_loaded_asset=self._save,
            ),
            MaterialEditingLibrary=SimpleNamespace(
                create_material_expression=lambda material, kind: self._node(material, kind()),
                connect_material_expressions=self._connect,
                connect_material_property=self._output,
                layout_material_expressions=lambda material: None,
                recompile_material=lambda material: None,
            ),
        )

    def tick(self):
        for call in list(self.ticks):
            call(0.01)

    def turn_on_converter(self):
        def add_module(name, path, category):
            inputs = self.emitter.modules[name] = {}
            known = MODULES[path.rpartition(".")[2]]
            return SimpleNamespace(set_parameter=lambda key, value: key in known and not inputs.update({key: value}))

        self.emitter = SimpleNamespace(modules={}, find_or_add_module_script=add_module)
        self.emitter.set_sim_target = lambda target: setattr(self.emitter, "target", target.name)
        self.emitter.set_local_space = lambda local: setattr(self.emitter, "local", local)
        self.emitter.add_renderer = lambda name, renderer: setattr(self.emitter, "renderer", renderer)
        builder = SimpleNamespace(add_empty_emitter=lambda name: self.emitter, finalize=list, cleanup=list)
        self.module.CreateScriptContextArgs = str
        self.module.FXConverterUtilitiesLibrary = SimpleNamespace(
            create_system_conversion_context=lambda system: builder,
            create_asset_data=str,
            create_script_input_enum=lambda enum, value: value,
            create_script_input_float=float,
            create_script_input_linked_parameter=lambda name, kind: name,
        )

    def _create(self, name, folder, kind, factory):
        if (path := f"{folder}/{name}") in self.assets:
            return None
        asset = self.assets[path] = kind()
        asset.name, asset.path = name, path
        return asset

    def _save(self, asset, only_if_is_dirty=True):
        self.saved[asset.path] = asset
        return True

    def _new_level(self, path):
        self.assets[path] = self.saved[path] = self.level = []
        self.actors.clear()
        return True

    def _save_level(self):
        self.level[:] = self.actors
        return True

    @staticmethod
    def _node(material, node):
        node.material = material
        return node

    @staticmethod
    def _connect(source, output, node, pin):
        pins = [each.values["input_name"] for each in node.values.get("inputs", ())] or [""] * (node.kind in ONE_INPUT)
        if not pins or pin not in ("", *pins) or (output and source.kind not in ("ParticleColor", "VertexColor")):
            return False
        node.sources[pin or pins[0]] = source, output
        return True

    @staticmethod
    def _output(source, output, wanted):
        source.material.sources[wanted.name] = source, output
        return True
