"""How time and memory grow from the largest size to ten times it, for whole commands under a memory cap."""

from dataclasses import replace

from benchmarks.harness import Bench, Cost
from sample_data.simulator import plant

CAP = 8000  # megabytes: an office PC


def run(bench: Bench) -> None:
    rows, capped = max(bench.sizes), replace(bench, cap=CAP)
    small, large = (_costs(capped, size) for size in (rows, 10 * rows))
    for name, cost in large.items():
        bench.spent(f"{name}, {10 * rows:,} x 50", cost, f"under {CAP:,} MB")
        bench.record(f"its time over that on {rows:,} rows", cost.seconds / small[name].seconds, "x", "12 or less")


def _costs(bench: Bench, rows: int) -> dict[str, Cost]:
    table, out = bench.folder / "growth.parquet", bench.folder / "growth"
    plant(rows, 50, bench.seed, consequences=0).frame.write_parquet(table, compression="snappy")
    task = table, "--target", "y"
    commands = {
        "rank": ("rank", *task, "--json"),
        "compare, linear and GBDT": ("compare", *task, "--models", "linear,gbdt", "--out", out),
        "compare, Auto in 60 s": ("compare", *task, "--budget", 60, "--out", out),
        "predict with Auto": ("predict", out / "model.zip", table, "--out", out / "predicted.csv"),
        "quality": ("quality", table, "--column", "y", "--usl", 100, "--out", out),
        "multivariate": ("multivariate", table, "--out", out),
        "network": ("network", table, "--bootstrap", 0, "--out", out),
    }
    costs = {name: bench.command(*command) for name, command in commands.items()}
    table.unlink()
    return costs
