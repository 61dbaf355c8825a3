"""`manyworlds-dask`, whose flags, streams and exit statuses are those of `manyworlds`."""

import argparse
import json
import logging
import math
import re
import signal
import sys
import time
import traceback
import warnings

from distributed import Client
from manyworlds import Error

from .cluster import connect
from .sampling import Progress, extend, sample
from .solving import solve

DONE, UNMET, FAILED = 0, 1, 2

EXAMPLES = """\
Examples:
  manyworlds-dask sample heap.toml -n 1000 -o heap.worlds        on this machine's cores
  manyworlds-dask sample dice.toml -n 100,000,000 --only-matches -o sixes.worlds --scheduler tcp://head:8786
  manyworlds-dask extend again.worlds -n 50000 --scheduler-file cluster.json
  manyworlds-dask solve dice.toml -o take.glb --scheduler tcp://head:8786

A Dask cluster runs any code that is sent to it: keep it on a trusted network, or behind TLS."""
EXPORT_FLAGS = {"fps": str, "start_frame": int, "subframes": int, "units": str, "up": str, "impacts": str}


def number(text: str) -> int:
    if not re.fullmatch(r"[0-9]+([,_][0-9]{3})*", text.strip()):
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number")
    return int(re.sub("[,_]", "", text))


def _parser() -> argparse.ArgumentParser:
    raw = argparse.RawDescriptionHelpFormatter
    about = "Sample and solve on a Dask cluster."
    parser = argparse.ArgumentParser(
        "manyworlds-dask", description=about, epilog=EXAMPLES, formatter_class=raw
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, does: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=does, description=does, epilog=EXAMPLES, formatter_class=raw)
        add = parser.add_argument_group("cluster").add_mutually_exclusive_group().add_argument
        add("--scheduler", metavar="ADDRESS", help="such as tcp://head:8786 [default: start one on loopback]")
        add("--scheduler-file", metavar="FILE", help="what `dask scheduler --scheduler-file` wrote")
        add("--threads", metavar="T", type=number, help="with no scheduler [default: one for each core]")
        return parser

    add = command(
        "sample", "Fill a store with worlds. Run again, it goes on from what is there."
    ).add_argument
    add("shot", help="a .toml shot, or a glTF scene that carries physics")
    add("-n", "--count", metavar="N", type=number, required=True, help="how many worlds, numbered from 0")
    add("--seed", metavar="S", type=number, default=0, help="another seed gives other worlds")
    add("--only-matches", action="store_true", help="send and keep only the worlds that meet the criteria")
    add("--criteria", metavar="FILE", help="the criteria for --only-matches, in place of the shot's own")
    add("-o", "--output", dest="store", required=True, help="the .worlds file to make, or to go on with")

    add = command("extend", "Make more worlds of a store that `sample` or `refine` has begun.").add_argument
    add("store", help="a .worlds file, perhaps made with --empty")
    add("-n", "--count", metavar="N", type=number, required=True, help="how many worlds, numbered from 0")

    add = command(
        "solve", "Search with many seeds, and write the first world that meets the goals."
    ).add_argument
    add("shot", help="a .toml shot, or a glTF scene that carries physics")
    add("--seed", metavar="S", type=number, default=0, help="the first seed")
    add("--searches", metavar="K", type=number, help="how many seeds [default: one for each thread]")
    add("--seconds", metavar="T", type=float, help="give up each search after this long")
    add("--like", metavar="STORE", help="stay as close to a world of this store as the goals allow")
    add("--world", metavar="ID", type=number, help="which world of that store, if it holds several")
    add("--json", action="store_true", help="print what `manyworlds solve --json` does, and the seed")
    add("-o", "--output", metavar="OUT", required=True, help="where to write; the extension picks the format")
    for flag, kind in EXPORT_FLAGS.items():
        add("--" + flag.replace("_", "-"), type=kind, help="as for `manyworlds export`")
    return parser


class _Line:
    """Progress on standard error: a line that is drawn over on a terminal, and in a log, one now and then."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self._shown, self._width = -math.inf, 0

    def show(self, text: str) -> None:
        if time.monotonic() - self._shown >= (0.2 if sys.stderr.isatty() else 5):
            self._shown = time.monotonic()
            if sys.stderr.isatty():
                self._draw(text)
            else:
                print(text, file=sys.stderr)

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(text.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(text)


def _fill(client: Client, given: argparse.Namespace, line: _Line) -> int:
    def show(done: Progress) -> None:
        standing = f"threads: {done.threads:,}" if done.threads else "waiting for a worker"
        if done.tried and done.threads:
            left = (time.monotonic() - line.began) * (done.planned / done.tried - 1)
            standing += f", {left / 60:,.0f} min left" if left > 120 else f", {left:.0f} s left"
        line.show(f"{done.tried:,}/{done.planned:,} tried, {done.worlds:,} in the store; {standing}")

    if given.command == "extend":
        done = extend(client, given.store, given.count, report=show)
    else:
        chosen = {key: getattr(given, key) for key in ("seed", "only_matches", "criteria")}
        done = sample(client, given.shot, given.count, given.store, report=show, **chosen)
    line.clear()
    seconds = time.monotonic() - line.began
    print(f"sampled {done.tried:,} in {seconds:.2f} s; {given.store} holds {done.worlds:,}", file=sys.stderr)
    return DONE if done.worlds else UNMET


def _solve(client: Client, given: argparse.Namespace, line: _Line) -> int:
    def show(running: int, ended: int) -> None:
        line.show(f"{running:,} searching, {ended:,} given up" if running else "waiting for a worker")

    chosen = {
        key: getattr(given, key) for key in ("seed", "searches", "seconds", "like", "world", *EXPORT_FLAGS)
    }
    found = solve(client, given.shot, given.output, report=show, **chosen)
    line.clear()
    if given.json:
        print(json.dumps(found.report | {"seed": found.seed}))
    else:
        print(f"met with seed {found.seed}" if found.met else f"not met; seed {found.seed} comes closest")
        for goal in found.report["worlds"][0]["goals"]:
            if not goal["met"]:
                print(f"  missed  {goal['goal']}\n          {goal['description']}")
    return DONE if found.met else UNMET


def main() -> int:
    given, line = _parser().parse_args(), _Line()
    warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
    # Whatever ends the run is reported below, once and without Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # A farm manager ends a job with this, which should keep its work as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with connect(given.scheduler, scheduler_file=given.scheduler_file, threads=given.threads) as client:
            return (_solve if given.command == "solve" else _fill)(client, given, line)
    except (Error, OSError) as failure:
        cause = str(failure)
    except KeyboardInterrupt:
        cause = "interrupted" + (
            "" if given.command == "solve" else "\nhelp: the same command goes on from there"
        )
    except Exception:  # noqa: BLE001
        # Python's own status for this is 1, which a script would take for goals that are not met.
        cause = traceback.format_exc()
    line.clear()
    print(f"error: {cause}", file=sys.stderr)
    return FAILED
