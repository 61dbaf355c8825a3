"""The commands that the package installs."""

import importlib.util
import signal
import sys

from . import _native


def main() -> int:
    # Python would only take note of Ctrl-C until the command is over. The command keeps its work in its own way.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["manyworlds", *sys.argv[1:]])


def main_of_dask() -> int:
    """`manyworlds-dask` is installed whether or not its extra is."""
    if importlib.util.find_spec("distributed") is None:
        print("error: Dask is not installed\nhelp: install this package as manyworlds[dask]", file=sys.stderr)
        return 2
    status: int = importlib.import_module("manyworlds_dask.cli").main()
    return status


if __name__ == "__main__":
    sys.exit(main())
