"""Samples throws of a die, sees where they stop, then finds one that stops on a circle and exports it.

python examples/throw.py
"""

import manyworlds
import numpy as np

CENTRE, RADIUS = np.array([1.0, 0.0]), 0.2

shot = manyworlds.Shot.example("die").edit(key=[], want=[{"body": "die", "at": "end", "up": "+y"}])

worlds = shot.sample(1000)
sixes = worlds.find()
stops = worlds.states("die", "end", sixes).position
print(
    f"{len(sixes)} of {len(worlds)} throws show the face, and stop {stops[:, 0].mean():.2f} m out on average"
)


def off_the_circle(take: manyworlds.Take) -> float:
    x, _, z = take.states("die", "end").position
    return float(abs(np.linalg.norm([x, z] - CENTRE) - RADIUS))


solution = shot.solve(score=off_the_circle, enough=1e-5)
print(f"the solved throw stops {1000 * off_the_circle(solution.take):.3f} mm from the circle")
solution.export("throw.glb")
