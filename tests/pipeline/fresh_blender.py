"""Installs the add-on in a Blender that has no settings and no `manyworlds` on its path, and solves a scene.

`python fresh_blender.py ZIP` fails unless the crate ends on its mark.
"""

import os
import sys
import tempfile
import traceback
from pathlib import Path


def solve(archive):
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    scene = bpy.context.scene
    for size, height, kind in ((4, -2, "PASSIVE"), (0.2, 0.5, "ACTIVE")):
        bpy.ops.mesh.primitive_cube_add(size=size, location=(0, 0, height))
        bpy.ops.rigidbody.object_add(type=kind)
    crate = bpy.context.object
    scene.frame_end, crate.manyworlds.vary, scene.cursor.location = 40, "CUSTOM", (0.1, 0, 0)
    bpy.ops.manyworlds.add_target()
    bpy.ops.manyworlds.solve()
    scene.frame_set(40)
    x, y, z = crate.matrix_world.translation
    assert max(abs(x - 0.1), abs(y), abs(z - 0.1)) < 1.01e-3, (x, y, z)
    print("The crate is on its mark.")


if __name__ == "__main__":
    status = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(dict.fromkeys(("BLENDER_USER_RESOURCES", "HOME", "USERPROFILE", "PATH"), home))
        try:
            solve(str(Path(sys.argv[1]).resolve()))
        except (AssertionError, AttributeError, RuntimeError):
            traceback.print_exc()
            status = 1
    # Blender as a module may hang or crash as it shuts down, which says nothing of the add-on.
    sys.stdout.flush()
    os._exit(status)
