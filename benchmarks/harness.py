"""What every benchmark shares: options, clocks and the table of figures."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident memory of the process and its children
    output: str


@dataclass
class Bench:
    folder: Path  # scratch space, shared by all areas
    sizes: list[int]
    seed: int
    public_data: Path | None = None
    peers: dict[str, str] = field(default_factory=dict)  # a peer's name -> the Python or Rscript that has it

    def record(self, what: str, value: float, unit: str = "s", target: str = "") -> None:
        print(f"| {what} | {value:,.3g} {unit} | {target} |".replace("e+0", "e"), flush=True)

    def skip(self, what: str, why: str) -> None:
        print(f"| {what} | not run: {why} | |", flush=True)

    def timed(self, work: Callable[[], object], repeat: int = 1) -> float:
        """The shortest of `repeat` calls, in seconds."""
        times = []
        for _ in range(repeat):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
        return min(times)

    def process(self, *command: object) -> Cost:
        """Run a whole process."""
        log = self.folder / "output.txt"
        start, peak = time.perf_counter(), 0
        with log.open("wb") as output:
            child = psutil.Popen([str(part) for part in command], stdout=output, stderr=subprocess.DEVNULL)
            family, listed = [child], start
            while child.poll() is None:
                with suppress(psutil.Error):
                    if time.perf_counter() - listed > 0.5:  # listing children is dear enough to slow what is timed
                        family, listed = [child, *child.children(recursive=True)], time.perf_counter()
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.02)
        if child.returncode:
            raise RuntimeError(f"{command} ended with {child.returncode}")
        return Cost(time.perf_counter() - start, peak / 1e6, log.read_text(encoding="utf-8"))

    def command(self, *arguments: object) -> Cost:
        """Run `steadyline ...` as a whole process."""
        return self.process(sys.executable, "-m", "steadyline", *arguments)

    def peer(self, name: str, script: str, *arguments: object) -> Any:
        """Run `benchmarks/peers/<script>` where `name` is installed. Returns the JSON on its last line, or None."""
        program = self.peers.get(name) or self.peers.get("default")
        if program is None or not os.access(program, os.X_OK):
            self.skip(name, f"give --peer {name}=PROGRAM")
            return None
        cost = self.process(program, Path(__file__).parent / "peers" / script, *arguments)
        return json.loads(cost.output.splitlines()[-1])
