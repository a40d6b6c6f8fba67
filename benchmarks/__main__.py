"""Run the benchmarks. Each module here with a function `run(bench)` is an area."""

import argparse
import os
import pkgutil
import secrets
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import benchmarks
from benchmarks.harness import WAYS, Bench

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("areas", nargs="*", help="default: all")
parser.add_argument("--rows", type=int, nargs="+", default=[500, 50_000, 480_000])
parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh data each time")
parser.add_argument("--public-data", type=Path, help="the folder of public data sets")
parser.add_argument("--peer", action="append", default=[], metavar="NAME=PROGRAM", help="NAME may be 'default'")
parser.add_argument("--ways", nargs="*", choices=WAYS, default=WAYS, help="what to time beside the API; default: both")
options = parser.parse_args()

failed = []
with tempfile.TemporaryDirectory() as folder:
    os.environ["STEADYLINE_HOME"] = str(Path(folder) / "home")
    peers = dict(peer.split("=", 1) for peer in options.peer)
    bench = Bench(Path(folder), options.rows, options.seed, options.public_data, peers, options.ways)
    print(f"Seed {options.seed}, {os.cpu_count()} cores")
    for area in options.areas or [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name[0] != "_"]:
        if run := getattr(import_module(f"benchmarks.{area}"), "run", None):
            print(f"\n## {area}\n\n| What | Measured | Target |\n|---|---|---|", flush=True)
            started = time.perf_counter()
            try:
                run(bench)
            except Exception:  # the other areas still count
                traceback.print_exc()
                failed.append(area)
            print(f"\nThis area took {time.perf_counter() - started:.0f} s.", flush=True)
if failed:
    sys.exit(f"These areas failed: {', '.join(failed)}")
