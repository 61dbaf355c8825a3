"""Sample and solve manyworlds shots on a Dask cluster.

    with manyworlds_dask.connect("tcp://head:8786") as client:
        manyworlds_dask.sample(client, "heap.toml", 100_000, "heap.worlds")

Any `distributed.Client` will do. Every machine needs the same version of `manyworlds[dask]`, and none needs another's
disk. A Dask cluster runs any code that is sent to it: keep it on a trusted network, or behind TLS.
"""

from manyworlds import Error as Failure

from .cluster import connect
from .sampling import Progress, extend, sample
from .solving import Solution, solve

__all__ = ["Failure", "Progress", "Solution", "connect", "extend", "sample", "solve"]
