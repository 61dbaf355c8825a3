"""Direct Blender's rigid bodies with manyworlds."""

import bpy

from . import formation_ui, fracture_settings, fracture_ui, operators, panels, ragdoll_ui, settings, tools

CLASSES = (
    *settings.CLASSES,
    *operators.CLASSES,
    *tools.CLASSES,
    *panels.CLASSES,
    *formation_ui.CLASSES,
    *fracture_ui.CLASSES,
    *ragdoll_ui.CLASSES,
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.manyworlds = bpy.props.PointerProperty(type=settings.SceneSettings)
    bpy.types.Collection.manyworlds = bpy.props.PointerProperty(type=fracture_settings.Glue)
    bpy.types.Object.manyworlds = bpy.props.PointerProperty(
        type=settings.ObjectSettings, override=settings.OVERRIDABLE
    )


def unregister() -> None:
    operators.InBackground.stop()
    del bpy.types.Object.manyworlds
    del bpy.types.Collection.manyworlds
    del bpy.types.Scene.manyworlds
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
