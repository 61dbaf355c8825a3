"""Direct Blender's rigid bodies with manyworlds."""

import bpy

from . import operators, panels, settings

CLASSES = (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.manyworlds = bpy.props.PointerProperty(type=settings.SceneSettings)
    bpy.types.Object.manyworlds = bpy.props.PointerProperty(type=settings.ObjectSettings)


def unregister() -> None:
    operators.Solve.stop()
    del bpy.types.Object.manyworlds
    del bpy.types.Scene.manyworlds
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
