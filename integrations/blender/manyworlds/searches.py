"""The runs of the program that take long enough to go on in the background."""

import tempfile
from pathlib import Path

import bpy

from . import actions, document, report, shot, take
from .bodies import limbs_of
from .program import Failure, Run

# Unlike worlds are picked from this many for each that is wanted, and from at least the second number.
SAMPLES = (25, 200)


def locked(scene: bpy.types.Scene) -> list[str]:
    """The names of the bodies whose motion is locked. That of an object with copies stands for them all."""
    own = (
        it
        for it in scene.objects
        if it.manyworlds.is_ragdoll or (it.rigid_body and not it.manyworlds.copy_name)
    )
    return [limbs_of(it) if it.manyworlds.is_ragdoll else it.name for it in own if it.manyworlds.locks_motion]


def _locks(scene: bpy.types.Scene) -> list[str]:
    settings = scene.manyworlds
    frames = [f"--lock-before={settings.last_locked}f"] if settings.locks_frames else []
    return frames + [f"--lock={name}" for name in locked(scene)]


class Search:
    """`finish` waits for it, changes the scene, and returns warnings."""

    run: Run

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.path, self.warnings = shot.write(scene)
        # By name, since an undo during the search replaces the scene.
        self.scene_name, self.seconds = scene.name, scene.manyworlds.seconds
        self.cancelled = False

    def solve(self, scene: bpy.types.Scene, store: Path, *flags: object) -> Run:
        limits = ("--seed", scene.manyworlds.seed, "--seconds", self.seconds)
        return Run("solve", self.path, "-o", store, *limits, *flags)

    def progress(self) -> tuple[float, str]:
        """The share of its time that it has used, or of a crowd that it has placed, and how near it has come."""
        latest = [{"text": "Searching"}, *self.run.messages("progress")][-1]
        placed = latest["done"] / max(latest["total"], 1) if latest.get("task") == "placing" else 0
        return min(max(self.run.seconds() / self.seconds, placed), 1.0), latest["text"]

    def cancel(self) -> None:
        self.cancelled = True
        self.run.cancel()

    def scene(self) -> bpy.types.Scene:
        if self.scene_name not in bpy.data.scenes:
            raise Failure(f'The scene "{self.scene_name}" is gone, so nothing is keyed')
        return bpy.data.scenes[self.scene_name]

    def finish(self) -> list[str]:
        raise NotImplementedError


class Solving(Search):
    """For one world that meets the goals, and that stays close to the take `like` if there is one."""

    def __init__(self, scene: bpy.types.Scene, like: Path | None = None) -> None:
        super().__init__(scene)
        if not like and not shot.has_goals(self.path):
            raise Failure(
                "There is nothing to solve for: select a body, and press Add Target. "
                "To key the scene with nothing varied, press Show Copies or Show Pieces"
            )
        self.store, self.avoids = shot.new_take(scene, "Carry" if like else "Solve"), shot.avoids(self.path)
        self.run = self.solve(scene, self.store, *(("--like", like, *_locks(scene)) if like else ()))

    def finish(self) -> list[str]:
        """Keys the objects with the closest world, whether or not that meets the goals."""
        world, scene = self.run.result()["worlds"][0], self.scene()
        warnings = self.warnings + self.run.warnings() + take.apply(scene, self.store)
        report.add_solution(scene, world, self.avoids)
        misses = [f"{goal['goal']}: {goal['description']}" for goal in world["goals"] if not goal["met"]]
        return [*warnings, f"This is the closest that was found. {'; '.join(misses)}"] if misses else warnings


class Varying(Search):
    """For worlds that look unlike each other. They meet the goals, or if there are none, end at rest."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        settings = scene.manyworlds
        self.name, self.count = settings.action_name.strip(), settings.action_count
        if not self.name:
            raise Failure("Give the actions a name")
        super().__init__(scene)
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.store, self.is_solved = Path(self.folder.name, "all.worlds"), shot.has_goals(self.path)
        if self.is_solved:
            self.run = self.solve(scene, self.store, "-n", self.count)
        else:
            total = max(SAMPLES[0] * self.count, SAMPLES[1])
            self.run = Run("sample", self.path, "-o", self.store, "-n", total, "--seed", settings.seed)

    def finish(self) -> list[str]:
        worlds = self._solutions() if self.is_solved else self._at_rest()
        warnings = self.warnings + self.run.warnings()
        if len(worlds) < self.count and not self.is_solved:
            warnings.append(f"Only {len(worlds)} of the worlds come to rest: lengthen the frame range")
        return warnings + actions.make(
            self.scene(), self.name, actions.numbered(self.name, self.store, worlds)
        )

    def _solutions(self) -> list[int]:
        result = self.run.result()
        if not result["met"]:
            raise Failure("No world was found that meets the targets: press Solve to see how near one comes")
        return list(range(len(result["worlds"])))

    def _at_rest(self) -> list[int]:
        self.run.result()
        facts = Run("inspect", self.store).result()["shot"]
        if not facts["varies"]:
            raise Failure("Nothing varies, so every action would be the same: choose a preset under Vary")
        bodies = [body["name"] for body in facts["bodies"] if body["mass"] is not None]
        criteria = self.store.with_suffix(".toml")
        want = {"body": bodies, "all": True, "at": "end", "resting": True}
        criteria.write_text(document.to_toml({"want": [want]}), encoding="utf-8")
        found = Run("find", self.store, "--criteria", criteria, "--diverse", self.count).result()
        if not found["worlds"]:
            raise Failure("No world comes to rest by the last frame: lengthen the frame range")
        return found["worlds"]
