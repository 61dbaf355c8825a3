"""The scene as a shot on disk, and the takes beside it."""

import hashlib
import json
import os
import re
import time
import tomllib
from contextlib import suppress
from itertools import count
from pathlib import Path

import bpy

from . import (
    buildup,
    document,
    formations,
    fractures,
    ids,
    materials,
    paints,
    shapes,
    space,
    staging,
    state,
    take,
    targets,
)
from .bodies import Reader
from .cameras import Cameras
from .document import Table
from .forces import Forces
from .joints import Joints
from .program import Failure, Run
from .ragdolls import Ragdolls

HEADER = "# Sent from Blender. Sending again keeps what has been edited here, unless the scene has changed it too.\n"
# The studio's name for the world that was in view when it saved, and how long a save may take.
IN_VIEW = "_in-view"
SAVE_SECONDS = 2
# Windows replaces no file while the studio reads it, so that is tried this often, with this many seconds between.
TRIES, PAUSE = 20, 0.05


def path_of(scene: bpy.types.Scene) -> Path:
    """Each scene has a folder of its own. That of an unsaved file lasts until Blender closes."""
    folder = scene.manyworlds.folder
    if folder.startswith("//") and not bpy.data.filepath:
        folder = os.path.join(bpy.app.tempdir, folder[2:])
    name = f"{Path(bpy.data.filepath).stem or 'untitled'}-{ids.of(bpy.data.scenes)[scene]}"
    safe = bpy.path.clean_name(name)
    # Two names may be made safe in the same way, as all Chinese ones of one length are.
    own = safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return Path(bpy.path.abspath(folder)).absolute() / own / f"{safe}.toml"


def takes_folder(scene: bpy.types.Scene) -> Path:
    """Where the studio keeps a shot's takes too."""
    return path_of(scene).with_suffix(".takes")


def takes(scene: bpy.types.Scene) -> list[Path]:
    """The newest first. Of those that the studio saves together, the one in view counts as the newest."""
    stores = takes_folder(scene).glob("*.worlds")
    return sorted(stores, key=lambda it: -it.stat().st_mtime - (SAVE_SECONDS if it.stem == IN_VIEW else 0))


def starred(scene: bpy.types.Scene) -> list[Path]:
    """The takes that the studio has saved by name, in the order of their names."""
    return sorted(
        it for it in takes(scene) if not re.fullmatch(rf"{IN_VIEW}|(Solve|Carry|Plain) \d+", it.stem)
    )


def new_take(scene: bpy.types.Scene, word: str) -> Path:
    """A place beside the shot, where the studio finds it too."""
    folder = takes_folder(scene)
    folder.mkdir(exist_ok=True)
    return next(it for number in count(1) if not (it := folder / f"{word} {number}.worlds").exists())


def lasting(store: Path) -> Path:
    """The store, or a copy of it if the studio's next save would replace it."""
    if store.stem != IN_VIEW:
        return store
    contents = store.read_bytes()
    copy = store.parent / "brought" / f"In view {hashlib.sha256(contents).hexdigest()[:8]}.worlds"
    _write_whole(copy, contents)
    return copy


def write(scene: bpy.types.Scene) -> tuple[Path, list[str]]:
    """Returns the shot's path, and warnings."""
    ids.keep(ids.of(bpy.data.scenes))
    path, meshes = path_of(scene), shapes.MeshFiles()
    fresh, names, warnings = _read(scene, meshes)
    record = path.with_name("sent.json")
    shot = fresh
    if path.exists():
        try:
            sent = json.loads(record.read_bytes()) if record.exists() else {}
            edited = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            renames = {old: names[known] for known, old in sent.pop("names", {}).items() if known in names}
            shot = document.merge(document.renamed(sent, renames), document.renamed(edited, renames), fresh)
        except ValueError as error:
            raise Failure(
                f"{path} cannot be read, so its edits would be lost: mend it or delete it. {error}"
            ) from error
    text = HEADER + document.to_toml(shot)
    for name, contents in meshes.items():
        _write_whole(path.parent / name, contents)
    _write_whole(path, text.encode())
    _write_whole(record, json.dumps(fresh | {"names": names}).encode())
    # Takes carry their own meshes, so nothing needs those of earlier shapes.
    for folder in (shapes.MESH_FOLDER, buildup.FOLDER):
        for file in path.with_name(folder).glob("[0-9a-f]" * 16 + "*"):
            if file.name not in text:
                file.unlink()
    return path, warnings


def has_goals(path: Path) -> bool:
    """Those set in the studio count too."""
    return bool(Run("inspect", path).result()["has_goals"])


def avoids(path: Path) -> set[str]:
    """The names of its goals that must not happen."""
    return {it.get("name", "") for it in tomllib.loads(path.read_text(encoding="utf-8")).get("avoid", [])}


def _read(scene: bpy.types.Scene, meshes: shapes.MeshFiles) -> tuple[Table, dict[str, str], list[str]]:
    """The shot, the name that goes with each id, and warnings."""
    if scene.frame_end <= scene.frame_start:
        raise Failure("The scene's frame range needs at least two frames")
    with space.scrubbing(scene), take.set_aside(scene):
        reader, layer = Reader(scene, meshes), buildup.Layer(scene) if scene.manyworlds.layer else None
        forces, joints, cameras = Forces(reader), Joints(reader), Cameras(reader)
        ragdolls = Ragdolls(reader)
        # Blender does not pose what is disabled in viewports.
        with space.switched(reader.ragdolls, "hide_viewport", False):
            reader.playback.play()
            figures = ragdolls.tables()
        (fields, resistance), apart = forces.field_tables(), joints.apart()
        bodies = [
            table
            | materials.keys(reader, it, resistance)
            | staging.keys(reader, it, apart)
            | fractures.keys(reader, it)
            for it, table in reader.bodies.items()
        ]
        shot: Table = {
            "duration": space.time_of(reader.frames[-1]),
            "fps": space.frame_rate(scene),
            "start_frame": reader.frames[0],
            **forces.settings(),
            **staging.variation(scene),
            "body": [{key: value for key, value in it.items() if value is not None} for it in bodies],
            "ragdoll": figures,
            "joint": joints.tables(),
            "glue": fractures.glue_tables(reader),
            "field": fields,
            "camera": cameras.tables(),
            # Last, since they leave the first frame.
            **targets.tables(reader),
            "formation": formations.tables(reader),
        }
        shot["paint"], projectors = paints.tables(reader, layer)
        shot["camera"] += projectors
        shot = layer.under(shot, meshes) if layer else shot
    for it in reader.directed():
        state.check_unlocked(it)
    ids.keep(reader.ids)
    names = {reader.id_of(it): it.name for it in (*reader.objects, *reader.bodies)}
    return {key: value for key, value in shot.items() if value != []}, names, reader.warnings


def _write_whole(path: Path, contents: bytes) -> None:
    """The studio reloads a file that changes, so it must never see half of one, or be woken for nothing."""
    if path.exists() and path.read_bytes() == contents:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(contents)
    for _ in range(TRIES - 1):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(PAUSE)
    draft.replace(path)
